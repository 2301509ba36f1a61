// Finds the sessions that the user's own clients have left on this machine.

import { max, sort } from 'd3-array';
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
  const dated = files.flatMap((file) => {
    const start = isSubagent(file) ? '' : readableStart(file);
    if (isSubagent(file) || logs?.isOfProject?.(start, host) === false) return [];
    const stamp = /"timestamp": ?"([^"]+)"/.exec(start)?.[1];
    return { file, seconds: Date.parse(stamp ?? '') / 1000 || (host.changedAt?.(file) ?? 0) };
  });
  const newest = sort(dated, ({ seconds }) => -seconds);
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
