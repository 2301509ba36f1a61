// Qwen Code's servers and settings, as recorded from 0.35.1.

import { sum } from 'd3-array';
import { join } from 'pathe';
import { asObject, type JsonObject } from '../../base/values.js';
import type { Host } from '../../catalog/host.js';
import { findModel } from '../../providers/providers.js';
import {
  isInFolder,
  layeredSetup,
  memoryIn,
  modelIn,
  strongestTextsAt,
  switchedOff,
  textsAt,
  valuesAt,
} from '../layered-setup.js';
import { deniedIn, leavesOutServer } from './denied.js';
import record from './records/qwen-0.35.1.json' with { type: 'json' };

export const QWEN_WINDOW_TOKENS = 262_144;
const DEFERRABLE = (record.baselines[0]?.builtinTools ?? []).filter(({ role }) => role === 'deferrable');

const qwenHome = ({ home, variables }: Host): string => variables.QWEN_HOME || join(home, '.qwen');

/** A file with no version can have its settings at the top level, under older names. The client moves them when it starts. */
function upToDate(document: JsonObject): JsonObject {
  if (document.$version !== undefined) return document;
  const { allowMCPServers, excludeMCPServers, coreTools, excludeTools, contextFileName, model } = document;
  return {
    ...document,
    mcp: { allowed: allowMCPServers, excluded: excludeMCPServers, ...asObject(document.mcp) },
    tools: { core: coreTools, exclude: excludeTools, ...asObject(document.tools) },
    context: { fileName: contextFileName, ...asObject(document.context) },
    model: typeof model === 'string' ? { name: model } : model,
  };
}

export const QWEN_SETUP = layeredSetup({
  id: 'qwen',
  owns: ({ file }) => isInFolder(file, '.qwen') || /qwen[^/]*\/settings\.json$/.test(file),
  files: (host) => ({
    overriding: ['/etc/qwen-code/settings.json'],
    project: [join(host.cwd, '.qwen/settings.json'), join(host.cwd, '.mcp.json')],
    user: [join(qwenHome(host), 'settings.json')],
  }),
  honours: ['includeTools', 'excludeTools'],
  serversKey: 'mcpServers',
  pins: ({ alwaysLoadTools }) => alwaysLoadTools === true,
  refine(found, layers, files) {
    const { variables } = files.host;
    const settings = layers.map(({ document }) => upToDate(document));
    const value = (...keys: string[]): unknown => valuesAt(settings, ...keys)[0];
    const variable = value('security', 'auth', 'selectedType') === 'anthropic' ? 'ANTHROPIC_MODEL' : 'OPENAI_MODEL';
    const named = modelIn(variables[variable] || variables.QWEN_MODEL || value('model', 'name'));
    // With a threshold, deferred tools are sent after all if they fit in that share of the window. The client tests this
    // before any server has answered, so only its built-ins are brought in.
    const windowTokens =
      named.model && !named.model.startsWith('qwen') ? findModel(named.model).windowTokens : QWEN_WINDOW_TOKENS;
    const fits =
      (Number(value('tools', 'toolSearch', 'threshold')) / 100) * windowTokens >=
      sum(DEFERRABLE, ({ loadedTokens }) => loadedTokens?.o200k);
    const folders = files.foldersToRoot();
    const names = strongestTextsAt(settings, 'context', 'fileName') ?? ['QWEN.md', 'AGENTS.md'];
    const own = join(folders.at(-1) as string, '.qwen');
    return {
      ...found,
      entries: switchedOff(found, (name) => leavesOutServer(settings, name)),
      setup: {
        ...found.setup,
        ...named,
        ...(fits && { reason: 'it is the default, but tools.toolSearch.threshold keeps every built-in loaded' }),
        ...(value('tools', 'toolSearch', 'enabled') === false && {
          policy: 'eager',
          reason: 'tools.toolSearch.enabled is false',
        }),
        denied: deniedIn(settings),
        pinned: [...textsAt(settings, 'tools', 'visible'), ...(fits ? DEFERRABLE.map(({ name }) => name) : [])],
        compactPercent: Math.round(100 * Number(value('context', 'autoCompactThreshold'))) || undefined,
        overhead: memoryIn(files, [
          ...[qwenHome(files.host), ...folders].flatMap((folder) => names.map((name) => join(folder, name))),
          join(own, 'QWEN.local.md'),
          ...files.markdownUnder(join(own, 'rules')),
        ]),
        unmodelled: /code|script|js/i.test(String(value('tools', 'mode'))) ? "Qwen Code's JavaScript modes" : undefined,
        unseen: ["the client's own small requests"],
      },
    };
  },
});
