import { join } from 'pathe';
import { asArray, asObject, asText } from '../../base/values.js';
import { type FoundServers, serverTable } from '../../catalog/config.js';
import type { SetupFiles } from '../../catalog/host.js';
import { type ConfigLayer, readOtherClient } from '../../catalog/other-clients.js';
import type { Setup } from '../../catalog/setup.js';
import { measureLazily } from '../../tokens/size.js';
import { lookUpModel } from '../models.js';
import { codexSafe } from './layouts.js';
import { OPENAI_MODELS } from './models.js';
import { CODEX } from './openai.js';

const MOST_MEMORY_CHARS = 32_768;
/** A result's cap in tokens is this much above `tool_output_token_limit`. */
const RESULT_ALLOWANCE = 1.2;

/** Codex's servers and settings. Pinning every server is its eager. */
export function readCodex(files: SetupFiles, layers: readonly ConfigLayer[]): FoundServers & { setup: Setup } {
  const found = readOtherClient(files, CODEX, layers);
  const first = (pick: (document: ConfigLayer['document']) => unknown): unknown =>
    layers.map(({ document }) => pick(document)).find((value) => value !== undefined);
  const count = (key: string, scale = 1): number | undefined =>
    Math.round(scale * Math.max(0, Number(first((document) => document[key])))) || undefined;
  const omitted = (name: string): readonly unknown[] =>
    asArray(first((document) => asObject(serverTable(document)?.[name]).omit_tools_from));
  const direct = asArray(first(({ features }) => asObject(asObject(features).code_mode).direct_only_tool_namespaces));
  const isPinned = (name: string): boolean =>
    direct.includes(`mcp__${codexSafe(name)}`) ||
    omitted(name).some((from) => from === 'deferred' || from === 'code_mode');
  const enabled = found.entries.filter(({ isDisabled }) => !isDisabled);
  const isEager = enabled.length > 0 && enabled.every(({ name }) => isPinned(name));
  const name = asText(first((document) => document.model));
  const model = name === undefined ? undefined : lookUpModel(name, OPENAI_MODELS);
  const isUnknown = name !== undefined && !model;
  const { home, cwd, variables } = files.host;
  const memory = [variables.CODEX_HOME || join(home, '.codex'), cwd].flatMap(
    (folder) => files.host.readText(join(folder, 'AGENTS.md'))?.slice(0, MOST_MEMORY_CHARS) ?? [],
  );
  const lazyReason = isEager ? 'every server is kept loaded' : 'it is the default';
  return {
    ...found,
    entries: found.entries.map((entry) => ({ ...entry, alwaysLoad: (!isEager && isPinned(entry.name)) || undefined })),
    setup: {
      ...found.setup,
      policy: isEager || isUnknown ? 'eager' : 'lazy',
      reason: isUnknown ? 'Codex defers nothing for a model that it does not know' : lazyReason,
      forced: isUnknown || undefined,
      model: model?.id,
      window: count('model_context_window'),
      compactWindow: count('model_auto_compact_token_limit', 1 / 0.9),
      maxResultTokens: count('tool_output_token_limit', RESULT_ALLOWANCE),
      overhead: memory.length > 0 ? { memory: measureLazily(memory) } : undefined,
      unseen: [
        isUnknown && `the model ${name.slice(0, 60)}, so Codex's default stands in`,
        first((document) => document.profile) !== undefined && 'the effect of profile',
        (direct.length > 0 || enabled.some((entry) => omitted(entry.name).includes('code_mode'))) &&
          'the size as JSON of servers outside code mode, which are priced as pins',
        'any plugins, apps and skills',
      ].filter((item) => item !== false),
    },
  };
}
