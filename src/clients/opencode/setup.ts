// OpenCode's servers and settings, as recorded from 1.19.6.

import { basename, join, resolve } from 'pathe';
import { loadParsers } from '#runtime';
import { asObject, asText, isObject, type JsonObject } from '../../base/values.js';
import { type Host, type SetupFiles, settingsFolder } from '../../catalog/host.js';
import { parseText } from '../../catalog/syntax.js';
import { layeredSetup, memoryIn, modelIn, textsAt, valuesAt } from '../layered-setup.js';

const INLINE = 'OPENCODE_CONFIG_CONTENT';
/** The permission for editing covers these tools too. */
const EDITING_TOOLS = ['edit', 'write', 'apply_patch'];

const userFolder = (host: Host): string => join(settingsFolder(host), 'opencode');
const filesIn = (folder: string | undefined): string[] =>
  folder ? ['opencode.jsonc', 'opencode.json'].map((name) => join(folder, name)) : [];

/** Patterns for the tools that are off, in the order in which they apply. One with `!` is switched on again. */
function deniedIn(settings: readonly JsonObject[]): string[] {
  const agent = asText(valuesAt(settings, 'default_agent')[0]) ?? 'build';
  return [[], ['agent', agent]]
    .flatMap((keys) => ['tools', 'permission'].flatMap((key) => valuesAt(settings, ...keys, key).reverse()))
    .flatMap((rules) => Object.entries(isObject(rules) ? rules : { '*': rules }))
    .flatMap(([pattern, rule]) => {
      // A tool with any rule besides a refusal of everything is still sent.
      const isOff = rule === false || rule === 'deny' || JSON.stringify(rule) === '{"*":"deny"}';
      return (pattern === 'edit' ? EDITING_TOOLS : [pattern]).map((name) => (isOff ? name : `!${name}`));
    });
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
  owns: ({ file }) => /^opencode\.jsonc?$/.test(basename(file)),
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
      user: [...(OPENCODE_CONFIG ? [resolve(host.cwd, OPENCODE_CONFIG)] : []), ...filesIn(userFolder(host))],
    };
  },
  honours: ['enabled'],
  serversKey: 'mcp',
  mergesByKey: true,
  refine(found, layers, files) {
    const settings = layers.map(({ document }) => document);
    const model = asText(valuesAt(settings, 'model')[0]);
    const { OPENCODE_EXPERIMENTAL_CODE_MODE, OPENCODE_EXPERIMENTAL } = files.host.variables;
    const hasCodeMode = [OPENCODE_EXPERIMENTAL_CODE_MODE, OPENCODE_EXPERIMENTAL].includes('true');
    return {
      ...found,
      setup: {
        ...found.setup,
        ...modelIn(model?.replace(/^.*\//, '')),
        denied: deniedIn(settings),
        overhead: memoryIn(files, memoryFiles(files, textsAt(settings, 'instructions'))),
        unmodelled: hasCodeMode ? "OpenCode's experimental code mode" : undefined,
        unseen: model ? [] : ['your model'],
      },
    };
  },
});
