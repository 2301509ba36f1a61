// OpenCode's servers and settings, as recorded from 1.19.6.

import { join, normalize, resolve } from 'pathe';
import { loadParsers } from '#runtime';
import { unique } from '../../base/collections.js';
import { asObject, asText, type JsonObject } from '../../base/values.js';
import { type Host, type SetupFiles, settingsFolder } from '../../catalog/host.js';
import { parseText } from '../../catalog/syntax.js';
import { splitFrontMatter } from '../front-matter.js';
import { layeredSetup, memoryIn, modelIn, textsAt, valuesAt } from '../layered-setup.js';
import { definitionsOf, deniedIn } from './denied.js';

const INLINE = 'OPENCODE_CONFIG_CONTENT';

const userFolder = (host: Host): string => join(settingsFolder(host), 'opencode');
const filesIn = (folder: string | undefined): string[] =>
  folder ? ['opencode.jsonc', 'opencode.json'].map((name) => join(folder, name)) : [];

/** An agent's Markdown files, the weakest first, in an order that is assumed. A file's text is its prompt. */
function agentFiles(files: SetupFiles, agent: string): JsonObject[] {
  const { host } = files;
  const folders = [
    userFolder(host),
    ...[...files.foldersToRoot(), host.home].map((folder) => join(folder, '.opencode')),
  ];
  return unique(folders)
    .flatMap((folder) => ['agent', 'agents'].flatMap((name) => files.text(join(folder, name, `${agent}.md`)) ?? []))
    .map(splitFrontMatter)
    .map(({ fields, body }) => ({ ...fields, prompt: body.trim() }));
}

function memoryFiles(files: SetupFiles, named: readonly string[]): string[] {
  const { host } = files;
  const firstThere = (choices: readonly string[][]): string[] => choices.find((paths) => paths.some(host.exists)) ?? [];
  return [
    ...firstThere([[join(userFolder(host), 'AGENTS.md')], [join(host.home, '.claude/CLAUDE.md')]]),
    ...firstThere(['AGENTS.md', 'CLAUDE.md'].map((name) => files.foldersToRoot().map((folder) => join(folder, name)))),
    ...named.flatMap((given) => {
      const path = resolve(
        host.cwd,
        given.replace(/^~(?=\/)/, () => host.home),
      );
      if (!path.includes('*')) return path;
      const matches = loadParsers().picomatch(path, { dot: true });
      return files.markdownUnder(path.replace(/\/[^/]*\*.*/, '')).filter((file) => matches(file));
    }),
  ];
}

export const OPENCODE_SETUP = layeredSetup({
  id: 'opencode',
  owns: ({ file }) => /(^|\/)opencode(\.jsonc?|\/config\.json)$/.test(normalize(file)),
  files(host, files) {
    const { [INLINE]: inline, OPENCODE_CONFIG, OPENCODE_CONFIG_DIR } = host.variables;
    if (inline) files.adopt(INLINE, asObject(parseText(inline, 'json', INLINE)));
    const folders = files.foldersToRoot();
    return {
      overriding: [
        ...filesIn('/etc/opencode'),
        ...(inline ? [INLINE] : []),
        ...filesIn(OPENCODE_CONFIG_DIR),
        ...filesIn(join(host.home, '.opencode')),
      ],
      project: [...folders.map((folder) => join(folder, '.opencode')).reverse(), ...folders].flatMap(filesIn),
      user: [
        ...(OPENCODE_CONFIG ? [resolve(host.cwd, OPENCODE_CONFIG)] : []),
        ...filesIn(userFolder(host)),
        join(userFolder(host), 'config.json'),
      ],
    };
  },
  honours: ['enabled'],
  serversKey: 'mcp',
  mergesByKey: true,
  refine(found, layers, files) {
    const settings = layers.map(({ document }) => document);
    const model = asText(valuesAt(settings, 'model')[0]);
    const agentName = asText(valuesAt(settings, 'default_agent')[0]) ?? 'build';
    const agent = definitionsOf(agentName, settings, agentFiles(files, agentName));
    const { OPENCODE_EXPERIMENTAL_CODE_MODE, OPENCODE_EXPERIMENTAL } = files.host.variables;
    const hasCodeMode = [OPENCODE_EXPERIMENTAL_CODE_MODE, OPENCODE_EXPERIMENTAL].includes('true');
    return {
      ...found,
      setup: {
        ...found.setup,
        ...modelIn(model?.replace(/^.*\//, '')),
        denied: deniedIn(settings, agent),
        overhead: memoryIn(files, memoryFiles(files, textsAt(settings, 'instructions'))),
        unmodelled: hasCodeMode ? "OpenCode's experimental code mode" : undefined,
        unseen: [
          ...(model ? [] : ['your model']),
          ...(agent.some(({ prompt }) => prompt) ? ["your agent's own prompt"] : []),
        ],
      },
    };
  },
});
