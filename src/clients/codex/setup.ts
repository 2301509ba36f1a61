// Codex's servers and settings, as recorded from 0.177.4.

import { min } from 'd3-array';
import { basename, join, normalize, resolve } from 'pathe';
import { InputError } from '../../base/error.js';
import { asArray, asObject, asText, type JsonObject, textOf } from '../../base/values.js';
import type { Host, SetupFiles } from '../../catalog/host.js';
import type { Model } from '../../providers/model-record.js';
import { OPENAI, OPENAI_MODELS, PRIORITY } from '../../providers/openai/models.js';
import { lookUpModel } from '../../providers/providers.js';
import { measureLazily } from '../../tokens/size.js';
import { type ConfigLayer, type FoundSetup, isInFolder, layeredSetup } from '../layered-setup.js';
import { codexSafe } from './renderings.js';

const MOST_MEMORY_BYTES = 32_768;
/** A result's cap in tokens is this much above `tool_output_token_limit`. */
const RESULT_ALLOWANCE = 1.2;
const MODES = ['direct', 'deferred', 'code_mode'];

export const codexHome = ({ home, variables }: Host): string => variables.CODEX_HOME || join(home, '.codex');

export const CODEX_SETUP = layeredSetup({
  id: 'codex',
  owns: ({ file, document }) =>
    isInFolder(file, '.codex') || basename(file) === 'config.toml' || document.mcp_servers !== undefined,
  files: (host, files) => ({
    project: files.foldersToRoot().map((folder) => join(folder, '.codex', 'config.toml')),
    user: [join(codexHome(host), 'config.toml')],
  }),
  honours: ['enabled', 'enabledTools', 'disabledTools'],
  serversKey: 'mcp_servers',
  mergesByKey: true,
  trusts(files) {
    const projects = Object.entries(asObject(files.document(join(codexHome(files.host), 'config.toml')).projects));
    const levels = new Map(projects.map(([path, own]) => [normalize(path), asObject(own).trust_level]));
    return (
      [...files.foldersToRoot(), files.repository()?.mainRoot]
        .map((folder) => levels.get(folder ?? ''))
        .find(Boolean) === 'trusted'
    );
  },
  refine: readCodex,
});

/** The user's instructions, and then each folder's from the root down. Those of the folders share one limit in bytes. */
function instructionsIn(files: SetupFiles, fallbacks: readonly unknown[], mostBytes: number): string[] {
  const firstIn = (folder: string, others: readonly unknown[] = []): string[] =>
    ['AGENTS.override.md', 'AGENTS.md', ...others]
      .flatMap((name) => files.text(join(folder, textOf(name))) || [])
      .slice(0, 1);
  let room = mostBytes;
  const own = files
    .foldersToRoot()
    .reverse()
    .flatMap((folder) => firstIn(folder, fallbacks))
    .map((text) => {
      const bytes = new TextEncoder().encode(text).subarray(0, room);
      room -= bytes.length;
      return new TextDecoder().decode(bytes);
    });
  return [...firstIn(codexHome(files.host)), ...own];
}

/** Codex knows a model by its name, by a known name with a suffix, or from the user's own catalog of models. */
function modelNamed(
  name: string,
  catalog: JsonObject,
): { nearest?: Model; isPriced: boolean; defers: boolean; mostTokens?: number } {
  const listed = asArray(catalog.models)
    .map(asObject)
    .find(({ slug }) => slug === name);
  const exact = lookUpModel(name, OPENAI_MODELS);
  const nearest = exact ?? OPENAI_MODELS.find(({ id }) => name.startsWith(`${id}-`));
  return {
    nearest,
    isPriced: exact !== undefined,
    defers: listed ? listed.supports_search_tool === true : nearest !== undefined,
    mostTokens: Number(listed?.context_window) || nearest?.windowTokens,
  };
}

/** Codex has no eager setting. A setup counts as eager where the user pins every server. */
function readCodex(found: FoundSetup, layers: readonly ConfigLayer[], files: SetupFiles): FoundSetup {
  const first = (pick: (document: JsonObject) => unknown): unknown =>
    layers.map(({ document }) => pick(document)).find((value) => value !== undefined);
  const value = (key: string): unknown => first((document) => document[key]);
  const count = (key: string, scale = 1): number | undefined =>
    Math.round(scale * Math.max(0, Number(textOf(value(key))))) || undefined;
  const refused = layers.find(({ document }) => document.profile !== undefined);
  if (refused)
    throw new InputError(
      refused.origin.file,
      'has a top-level "profile", with which Codex does not start',
      'Remove that line, and give Codex --profile.',
    );

  const omitted = (name: string): readonly unknown[] =>
    asArray(first(({ mcp_servers }) => asObject(asObject(mcp_servers)[name]).omit_tools_from));
  const direct = asArray(first(({ features }) => asObject(asObject(features).code_mode).direct_only_tool_namespaces));
  const isPinned = (name: string): boolean =>
    direct.includes(`mcp__${codexSafe(name)}`) ||
    omitted(name).some((from) => from === 'deferred' || from === 'code_mode');
  const entries = found.entries.map((entry) => ({
    ...entry,
    isDisabled: entry.isDisabled || MODES.every((mode) => omitted(entry.name).includes(mode)),
  }));
  const enabled = entries.filter(({ isDisabled }) => !isDisabled);
  const isEager = enabled.length > 0 && enabled.every(({ name }) => isPinned(name));

  const name = asText(value('model'));
  const catalog = asText(value('model_catalog_json'));
  const { nearest, isPriced, defers, mostTokens } = modelNamed(
    name ?? OPENAI.defaultModel,
    catalog ? files.sideDocument(resolve(codexHome(files.host), catalog)) : {},
  );
  const window = min([count('model_context_window'), mostTokens], (tokens) => tokens);
  const memory = [
    ...instructionsIn(
      files,
      asArray(value('project_doc_fallback_filenames')),
      Number(value('project_doc_max_bytes') ?? MOST_MEMORY_BYTES),
    ),
    ...[asText(value('developer_instructions')) ?? []].flat(),
  ];
  const lazyReason = isEager ? 'every server is kept loaded' : 'it is the default';
  return {
    ...found,
    entries: entries.map((entry) => ({ ...entry, alwaysLoad: (!isEager && isPinned(entry.name)) || undefined })),
    setup: {
      ...found.setup,
      policy: isEager || !defers ? 'eager' : 'lazy',
      reason: defers ? lazyReason : 'Codex defers nothing for a model that it does not know',
      forced: !defers || undefined,
      model: name && nearest?.id,
      unpricedModel: isPriced ? undefined : name?.slice(0, 60),
      priceModifiers: ['fast', 'priority'].includes(textOf(value('service_tier'))) ? [PRIORITY] : undefined,
      window: isPriced && window === nearest?.windowTokens ? undefined : window,
      compactWindow: count('model_auto_compact_token_limit', 1 / 0.9),
      maxResultTokens: count('tool_output_token_limit', RESULT_ALLOWANCE),
      overhead: memory.length > 0 ? { memory: measureLazily(memory) } : undefined,
      unseen: [
        (direct.length > 0 || enabled.some((entry) => omitted(entry.name).includes('code_mode'))) &&
          'the size as JSON of servers outside code mode, which are priced as pins',
        'any plugins, apps and skills',
      ].filter((item) => item !== false),
    },
  };
}
