// Finds the sessions that the user's own clients have left on this machine.

import { bisector, max, sort } from 'd3-array';
import { at } from '../base/collections.js';
import type { Host } from '../catalog/host.js';
import { productOf } from '../clients/clients.js';
import type { History } from '../clients/history.js';
import { PRODUCTS } from '../clients/products.js';
import type { Inputs } from './inputs.js';
import { readFiles, startOf } from './transcripts.js';

const RECENT_SECONDS = 30 * 24 * 3600;
/** A project's recent history is its last 30 days, but neither fewer nor more sessions than these. */
const RECENT_SESSIONS = { fewest: 20, most: 100 };

/** The folders of all the user's sessions. */
export function userLogFolders(host: Host): string[] {
  return PRODUCTS.flatMap(({ logs }) => logs?.folders?.(host).user ?? []).filter((folder) => host.exists(folder));
}

/** The working folder's recent sessions in one product, and when the latest was last written to. */
export function recentHistory(
  host: Host,
  product: string | undefined,
  inputs: Inputs,
): { history: History; changedAt: number } | undefined {
  const logs = productOf(product)?.logs;
  const folder = logs?.folders?.(host).project;
  if (folder === undefined) return undefined;
  const { files, skipped } = host.walk(folder, '.jsonl');
  const isSubagent = (file: string): boolean => /\/(subagents\/|agent-)/.test(file.slice(folder.length));
  const saved = files.flatMap((file) => (isSubagent(file) ? [] : { file, savedAt: host.changedAt?.(file) ?? 0 }));
  const newest: { file: string; seconds: number }[] = [];
  for (const { file, savedAt } of sort(saved, (own) => -own.savedAt)) {
    // A session began before its file was last saved, so once there are enough later ones, no older file need be opened.
    if (savedAt < (newest[RECENT_SESSIONS.most - 1]?.seconds ?? 0)) break;
    const start = readableStart(file);
    if (logs?.isOfProject?.(start, host) === false) continue;
    const seconds = Date.parse(/"timestamp": ?"([^"]+)"/.exec(start)?.[1] ?? '') / 1000 || savedAt;
    newest.splice(bisector((own: { seconds: number }) => -own.seconds).right(newest, -seconds), 0, { file, seconds });
  }
  const within = newest.filter(({ seconds }) => seconds > at(newest, 0).seconds - RECENT_SECONDS).length;
  const chosen = newest
    .slice(0, Math.min(RECENT_SESSIONS.most, Math.max(RECENT_SESSIONS.fewest, within)))
    .map(({ file }) => file);
  const sessions = new Set(chosen.map((file) => file.replace(/\.jsonl$/i, '')));
  const subagents = files.filter((file) => sessions.has(file.replace(/\/subagents\/.*/, '')));
  const history = readFiles({ files: [...chosen, ...subagents].sort(), skipped }, inputs);
  return history.conversations.length > 0
    ? { history, changedAt: max(chosen, (file) => host.changedAt?.(file)) ?? 0 }
    : undefined;
}

/** A file that cannot be read is named later, when the sessions are read. */
function readableStart(file: string): string {
  try {
    return startOf(file);
  } catch {
    return '';
  }
}
