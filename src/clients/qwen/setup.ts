// Qwen Code's servers and settings, as recorded from 0.35.1.

import { sum } from 'd3-array';
import { join } from 'pathe';
import { leavesOut } from '../../catalog/config.js';
import type { Host } from '../../catalog/host.js';
import { findModel } from '../../providers/providers.js';
import { isInFolder, layeredSetup, memoryIn, modelIn, switchedOff, textsAt, valuesAt } from '../layered-setup.js';
import record from './records/qwen-0.35.1.json' with { type: 'json' };

const QWEN_WINDOW_TOKENS = 262_144;
const DEFERRABLE = (record.baselines[0]?.builtinTools ?? []).filter(({ role }) => role === 'deferrable');

const qwenHome = ({ home, variables }: Host): string => variables.QWEN_HOME || join(home, '.qwen');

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
    const settings = layers.map(({ document }) => document);
    const value = (...keys: string[]): unknown => valuesAt(settings, ...keys)[0];
    const named = modelIn(
      variables.OPENAI_MODEL || variables.ANTHROPIC_MODEL || variables.QWEN_MODEL || value('model', 'name'),
    );
    // The threshold is judged before any server has answered, so it brings in only the built-ins.
    const windowTokens =
      named.model && !named.model.startsWith('qwen') ? findModel(named.model).windowTokens : QWEN_WINDOW_TOKENS;
    const fits =
      (Number(value('tools', 'toolSearch', 'threshold')) / 100) * windowTokens >=
      sum(DEFERRABLE, ({ loadedTokens }) => loadedTokens?.o200k);
    const folders = files.foldersToRoot();
    const names =
      value('context', 'fileName') === undefined
        ? ['QWEN.md', 'AGENTS.md']
        : [value('context', 'fileName')].flat().map(String);
    const own = join(folders.at(-1) as string, '.qwen');
    return {
      ...found,
      entries: switchedOff(found, (name) => settings.some((document) => leavesOut(document, name))),
      setup: {
        ...found.setup,
        ...named,
        ...(value('tools', 'toolSearch', 'enabled') === false && {
          policy: 'eager',
          reason: 'tools.toolSearch.enabled is false',
        }),
        denied: textsAt(settings, 'tools', 'disabled'),
        pinned: [...textsAt(settings, 'tools', 'visible'), ...(fits ? DEFERRABLE.map(({ name }) => name) : [])],
        compactPercent: Math.round(100 * Number(value('context', 'autoCompactThreshold'))) || undefined,
        overhead: memoryIn(files, [
          ...[qwenHome(files.host), ...folders].flatMap((folder) => names.map((name) => join(folder, name))),
          join(own, 'QWEN.local.md'),
          ...files.markdownUnder(join(own, 'rules')),
        ]),
        unseen: [
          ...(value('tools', 'mode') ? ['tools.mode, whose JavaScript modes are not modelled'] : []),
          "the client's own small requests",
        ],
      },
    };
  },
});
