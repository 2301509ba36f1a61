import { least } from 'd3-array';
import { compareText } from '../base/collections.js';
import { unknownName } from '../base/error.js';
import type { Fault } from '../catalog/catalog.js';
import { type Grade, lineageOf, lookUpModel, type Model } from './models.js';
import api from './records/api.json' with { type: 'json' };
import claudeCode285 from './records/claude-code-2.1.285.json' with { type: 'json' };
import claudeCode358 from './records/claude-code-2.1.358.json' with { type: 'json' };

export const SEARCHES = ['select', 'keyword', 'bm25', 'regex'] as const;
export type SearchKind = (typeof SEARCHES)[number];

/** What loading a definition does to the cache. */
export const LOAD_EFFECTS = ['append', 'rewrite', 'rewrite-first'] as const;
export type LoadEffect = (typeof LOAD_EFFECTS)[number];

/** The names of the built-ins whose role is `resources`. */
export const RESOURCE_TOOL = /McpResource/;

export interface BuiltinTool {
  readonly name: string;
  /** `resources` tools are deferrable, and present once any server has that capability. */
  readonly role: 'core' | 'deferrable' | 'resources' | 'search';
  readonly tokens: number;
  readonly spacedTokens: number;
  readonly chars: number;
  readonly nameTokens: number;
}

/** What a client sends with no server, on one model, in o200k tokens. */
export interface Baseline {
  readonly model: string;
  readonly systemTokens: number;
  /** The lazy one includes the heading of the list of names, and the deferrable built-ins in it. */
  readonly firstMessageTokens: { readonly eager: number; readonly lazy: number };
  /** Added after each call or search. */
  readonly reminderTokens: number;
  /** Added after each search, besides the reminder. */
  readonly loadNoteTokens: number;
  readonly periodicReminder?: {
    readonly everyRequests: number;
    readonly tokens: number;
    readonly untilRequest?: number;
  };
  /** Where the client holds this model to a smaller window. */
  readonly windowTokens?: number;
  /** Where it compacts earlier than the window requires. */
  readonly compactAtTokens?: number;
  /** Servers whose instructions `firstMessageTokens` already holds, as in a record from `listen`. */
  readonly holdsInstructionsOf?: readonly string[];
  readonly builtinTools: readonly BuiltinTool[];
}

export interface Client {
  readonly id: string;
  readonly asOf?: string;
  readonly source?: string;
  readonly grades: Readonly<Record<string, Grade>>;
  /** `mcp`: `mcp__SERVER__TOOL`, rewritten as Claude Code does. `bare`: as given. */
  readonly naming: 'mcp' | 'bare';
  /** The searches that it ships, the default first. */
  readonly searches: readonly SearchKind[];
  readonly listsNames: boolean;
  readonly load: LoadEffect;
  readonly drops: readonly Fault[];
  /** One tool with any of these faults keeps its whole server from loading. */
  readonly dropsServerFor: readonly Fault[];
  /** A tool whose sent name is longer is dropped. */
  readonly mostNameChars?: number;
  /** In characters. A client without caps sends no server instructions. */
  readonly caps?: { readonly description: number; readonly loadedDescription: number; readonly instructions: number };
  readonly instructionsHeadingTokens?: number;
  readonly auto?: { readonly allowanceTokens: number; readonly fallbackCharsPerToken: number };
  readonly results?: {
    readonly maxChars: number;
    readonly maxTokens: number;
    readonly mostLiftedChars: number;
    readonly keptTokens: number;
  };
  /** Whether `alwaysLoad: false` on a server overrules its tools' own pins. */
  readonly serverCanUnpin: boolean;
  readonly eagerBehindProxy: boolean;
  /** The size of a hosted search tool, in Claude's tokens of the old generation. */
  readonly hostedSearchTokens?: { readonly bm25: number; readonly regex: number };
  readonly baselines: readonly Baseline[];
}

/** Newest first. The tests check these against the schema, so that no run has to. */
const RECORDS = [claudeCode358, claudeCode285, api] as readonly Client[];
export const DEFAULT_CLIENT = 'claude-code';
export const CLIENT_IDS: readonly string[] = [DEFAULT_CLIENT, ...RECORDS.map(({ id }) => id)];

export function findClient(name: string, place = '--client'): Client {
  const id = name.trim().toLowerCase();
  const record = id === DEFAULT_CLIENT ? RECORDS[0] : RECORDS.find((candidate) => candidate.id === id);
  if (!record) throw unknownName(place, 'client', name, CLIENT_IDS);
  return record;
}

/** The bundled record for a version of Claude Code: the newest that is not newer, or else the oldest. */
export function clientForVersion(version: string): Client {
  const versions = RECORDS.map(({ id }) => id).filter((id) => id.startsWith(DEFAULT_CLIENT));
  const known = versions.find((id) => compareVersions(id, `${DEFAULT_CLIENT}-${version}`) <= 0);
  return findClient(known ?? (versions.at(-1) as string));
}

/** In public transcripts of these versions, a session's first load always lost the cache. */
export function loadEffectOfVersion(version: string | undefined): LoadEffect {
  const isAffected =
    version !== undefined && compareVersions(version, '2.1.112') >= 0 && compareVersions(version, '2.1.205') <= 0;
  return isAffected ? 'rewrite-first' : 'append';
}

export function compareVersions(a: string, b: string): number {
  const sortable = (version: string): string => version.replace(/\d+/g, (digits) => digits.padStart(6, '0'));
  return compareText(sortable(a), sortable(b));
}

/** The names of a client's own tools, on any model. */
export function builtinNames({ baselines }: Client): Set<string> {
  return new Set(baselines.flatMap(({ builtinTools }) => builtinTools.map(({ name }) => name)));
}

/** The model's own baseline, or the nearest: by tokenizer generation, then family, then version. */
export function baselineFor(client: Client, model: Model): Baseline | undefined {
  const wanted = lineageOf(model.id);
  const own = client.baselines.find((baseline) => baseline.model === model.id);
  const nearest = least(client.baselines, (baseline) => {
    const { family, version } = lineageOf(baseline.model);
    const otherGeneration = lookUpModel(baseline.model)?.generation !== model.generation;
    return (
      Number(otherGeneration) * 1000 +
      Number(family !== wanted.family) * 100 +
      (Math.abs(version - wanted.version) || 0)
    );
  });
  // A window and a compaction line belong to the model that they were recorded on.
  return own ?? (nearest && { ...nearest, windowTokens: undefined, compactAtTokens: undefined });
}
