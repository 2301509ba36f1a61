import { join } from 'pathe';
import { listSome, plural } from '../../../base/format.js';
import { asObject, type JsonObject, textOf } from '../../../base/values.js';
import type { FoundServers } from '../../../catalog/config.js';
import type { SetupFiles } from '../../../catalog/host.js';
import { matcherOf, type Setup } from '../../../catalog/setup.js';
import { DEFAULT_MODEL } from '../../../providers/anthropic/models.js';
import type { Model } from '../../../providers/model-record.js';
import { findModel, lookUpModel, windowAskedBy } from '../../../providers/providers.js';
import { measureLazily } from '../../../tokens/size.js';
import { baselineFor } from '../../baseline.js';
import type { Client } from '../../records.js';
import { clientTextChanges } from './client-text.js';
import { memoryOf } from './memory.js';
import { cacheOf, chosenModel, isSubscriber, paysByToken } from './model.js';
import { hasStartHook, type Plugin, pluginsOf } from './plugins.js';
import { POLICY_VARIABLE, policyOf } from './policy.js';
import { ClaudeServers } from './servers.js';
import { ClaudeSettings } from './settings.js';
import { agentLines, skillLines } from './skills.js';

/** The client's own rule, by which it budgets the list of skills. */
const CHARS_PER_TOKEN = { new: 3, old: 4, o200k: 4 };

/**
 * Claude Code's servers and setup in the host's working folder.
 * @param named A config that the user names. Its servers then take the place of all others.
 */
export function readClaudeCode(
  files: SetupFiles,
  client: Client,
  named?: { document: JsonObject; file: string },
): FoundServers & { setup: Setup } {
  const settings = new ClaudeSettings(files);
  const plugins = pluginsOf(settings);
  const servers = new ClaudeServers(settings);
  const entries = named ? servers.named(named.document, named.file) : servers.all(plugins);
  const setup = setupOf(settings, plugins, client);
  const listsServers = (path: string): boolean => /mcp\.json$|\.claude\.json$|installed_plugins\.json$/.test(path);
  // The shell's variables are as of now, and so newer than any transcript.
  const isSetInShell = [POLICY_VARIABLE, 'ANTHROPIC_MODEL'].some((name) => files.host.variables[name]);
  return {
    entries,
    warnings: servers.warnings,
    setup,
    changedAt: {
      servers: files.lastChange(listsServers),
      settings: isSetInShell ? Number.POSITIVE_INFINITY : files.lastChange((path) => !listsServers(path)),
    },
    variables: settings.variables,
  };
}

/** The folder of this project's transcripts. Those of the user's other projects are beside it. */
export function transcriptsFolder(settings: ClaudeSettings): string {
  return join(settings.userFolder, 'projects', settings.cwd.replace(/[^a-zA-Z0-9]/g, '-'));
}

/** A rule with an argument, such as `Bash(rm *)`, removes nothing from the context. */
function deniedNames(settings: ClaudeSettings): string[] {
  const rules = settings.joined(
    (document) => asObject(document.permissions).deny,
    settings.layersUnless('allowManagedPermissionRulesOnly'),
  );
  const names = rules
    .map((rule) =>
      textOf(rule)
        .trim()
        .replace(/\(\*\)$/, ''),
    )
    .filter((rule) => !rule.includes('('));
  return [
    ...names.map((name) => (name === 'Task' ? 'Agent' : /^mcp__(?!.*__)[^*]+$/.test(name) ? `${name}__*` : name)),
    ...(settings.value('disableWorkflows') === true ? ['Workflow'] : []),
  ];
}

function setupOf(settings: ClaudeSettings, plugins: readonly Plugin[], client: Client): Setup {
  const { files } = settings;
  const denied = deniedNames(settings);
  const isDenied = matcherOf(denied);
  const { name, record, setup: chosen } = chosenModel(settings, client);
  const model = record ?? findModel(DEFAULT_MODEL);
  const baseline = baselineFor(client, model);
  const window = chosen.window ?? windowAskedBy(chosen.model ?? '') ?? baseline?.windowTokens ?? model.windowTokens;
  const { variable: cacheVariable, ...cache } = cacheOf(settings, model.id);
  const memory = memoryOf(settings);
  const skills = isDenied('Skill') ? [] : skillLines(settings, plugins, window * CHARS_PER_TOKEN[model.generation]);
  const agents = isDenied('Agent') ? [] : agentLines(settings, plugins);
  const fileOf = (layer: { file: string } | undefined): string => files.shown(layer?.file ?? settings.userFile);
  const setup = {
    client: client.product,
    ...policyOf(settings, client, name, denied),
    ...chosen,
    ...cache,
    isSubscription: isSubscriber(settings),
    compactWindow: compactWindowOf(settings, model),
    compactPercent: settings.positive('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE'),
    idleCompaction: settings.value('idleCompaction') === false ? false : undefined,
    descriptionCap: settings.positive('CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH'),
    maxResultTokens: settings.positive('MAX_MCP_OUTPUT_TOKENS'),
    denied,
    overhead: {
      memory: memory.size,
      skills: skills.length + agents.length > 0 ? measureLazily([...skills, ...agents]) : undefined,
      ...clientTextChanges(settings, baseline, denied, cache.cache),
    },
    edits: {
      policy: fileOf(settings.layerOfVariable(POLICY_VARIABLE)),
      cache: fileOf(cacheVariable ? settings.layerOfVariable(cacheVariable) : settings.layerOf('promptCacheTtl')),
      cacheVariable,
      deny: files.shown(join(settings.root, '.claude', 'settings.local.json')),
    },
  };
  const counted = [
    [memory.files, 'memory file'],
    [skills.length, 'skill'],
    [agents.length, 'subagent'],
    [plugins.length, 'plugin'],
  ] as const;
  const unseen = unseenIn(settings, plugins);
  return {
    ...setup,
    read: [
      ...files.read.filter((file) => !plugins.some(({ root }) => file.startsWith(files.shown(root)))),
      ...counted.flatMap(([count, noun]) => (count > 0 ? plural(count, noun) : [])),
    ],
    unseen: [!record && `the model ${name.slice(0, 60)}, so ${model.id} is priced`, ...files.skipped, ...unseen].filter(
      (item) => item !== false,
    ),
  };
}

/** The variable is raised to this, and a setting under it is ignored. */
const SMALLEST_COMPACT_WINDOW = 100_000;

/** The variable wins, and then the strongest file, in which a model's own setting wins over the general one. */
function compactWindowOf(settings: ClaudeSettings, model: Model): number | undefined {
  const variable = settings.positive('CLAUDE_CODE_AUTO_COMPACT_WINDOW');
  if (variable) return Math.max(variable, SMALLEST_COMPACT_WINDOW);
  const stated = settings.layers.flatMap(({ document }) => {
    const own = Object.entries(asObject(document.modelSettings)).find(([name]) => lookUpModel(name) === model)?.[1];
    return [document.autoCompactWindow, asObject(own).autoCompactWindow];
  });
  return stated.findLast(
    (tokens): tokens is number => Number.isInteger(tokens) && Number(tokens) >= SMALLEST_COMPACT_WINDOW,
  );
}

function unseenIn(settings: ClaudeSettings, plugins: readonly Plugin[]): (string | false)[] {
  const hasConnectors =
    !paysByToken(settings) &&
    settings.value('disableClaudeAiConnectors') !== true &&
    settings.variable('ENABLE_CLAUDEAI_MCP_SERVERS') !== 'false';
  const lifetime = settings.value('promptCacheTtl');
  const unmodelled = [
    ...(lifetime === undefined || lifetime === '5m' || lifetime === '1h' ? [] : ['promptCacheTtl']),
    ...(settings.value('autoCompactEnabled') === false ? ['autoCompactEnabled'] : []),
    ...(/^(default|explanatory|undefined)$/i.test(textOf(settings.value('outputStyle'))) ? [] : ['outputStyle']),
    ...settings
      .notUnderstood()
      .filter((key) => !['outputStyle', 'language', 'fastMode', 'modelSettings'].includes(key)),
  ];
  return [
    hasConnectors && 'any claude.ai connectors',
    settings.files.host.exists(join(transcriptsFolder(settings), 'memory', 'MEMORY.md')) && 'auto memory',
    (settings.merged('hooks').SessionStart !== undefined || plugins.some((plugin) => hasStartHook(plugin, settings))) &&
      'what SessionStart hooks add',
    unmodelled.length > 0 && `the effect of ${listSome(unmodelled, 8)}`,
  ];
}
