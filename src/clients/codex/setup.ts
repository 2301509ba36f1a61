import { join } from 'pathe';
import { asArray, asObject, asText } from '../../base/values.js';
import { serverTable } from '../../catalog/config.js';
import type { SetupFiles } from '../../catalog/host.js';
import { OPENAI_MODELS } from '../../providers/openai/models.js';
import { lookUpModel } from '../../providers/providers.js';
import { measureLazily } from '../../tokens/size.js';
import { type ConfigLayer, type FoundSetup, isInFolder, layeredSetup } from '../layered-setup.js';
import { codexSafe } from './renderings.js';

const MOST_MEMORY_CHARS = 32_768;
/** A result's cap in tokens is this much above `tool_output_token_limit`. */
const RESULT_ALLOWANCE = 1.2;

export const CODEX_SETUP = layeredSetup({
  id: 'codex',
  owns: ({ file, document }) => isInFolder(file, '.codex') || document.mcp_servers !== undefined,
  files: ({ home, cwd, variables }) => ({
    project: [join(cwd, '.codex', 'config.toml')],
    user: [join(variables.CODEX_HOME || join(home, '.codex'), 'config.toml')],
  }),
  mergesByKey: true,
  refine: readCodex,
});

/** Codex has no eager setting. A setup counts as eager where the user pins every server. */
function readCodex(found: FoundSetup, layers: readonly ConfigLayer[], files: SetupFiles): FoundSetup {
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
        isUnknown && `the model ${name.slice(0, 60)}, so Codex's default is priced`,
        first((document) => document.profile) !== undefined && 'the effect of profile',
        (direct.length > 0 || enabled.some((entry) => omitted(entry.name).includes('code_mode'))) &&
          'the size as JSON of servers outside code mode, which are priced as pins',
        'any plugins, apps and skills',
      ].filter((item) => item !== false),
    },
  };
}
