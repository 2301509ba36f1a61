// Gemini CLI's servers and settings, as recorded from 0.72.0.

import { dirname, join, normalize, resolve } from 'pathe';
import { asObject, asText, field } from '../../base/values.js';
import { leavesOut } from '../../catalog/config.js';
import { ancestorsOf, type Host, type SetupFiles } from '../../catalog/host.js';
import {
  isInFolder,
  layeredSetup,
  memoryIn,
  modelIn,
  strongestTextsAt,
  switchedOff,
  valuesAt,
} from '../layered-setup.js';
import { deniedIn } from './denied.js';

const DEEPEST_IMPORT = 5;
/** The client's short names for models. With `auto` it picks one for each prompt, and the dearer is priced. */
const ALIASES = new Map([
  ['pro', 'gemini-3.1-pro-preview'],
  ['flash', 'gemini-3.8-flash'],
  ['flash-lite', 'gemini-3.5-flash-lite'],
]);

const geminiHome = ({ home, variables }: Host): string => join(variables.GEMINI_CLI_HOME || home, '.gemini');

/** The paths of what a folder of the user's holds. */
function inUserFolder(files: SetupFiles, name: string): string[] {
  const folder = join(geminiHome(files.host), name);
  return files.list(folder).map((entry) => join(folder, entry));
}

/** Memory files, and those that they import with `@`. */
function withImports(files: SetupFiles, paths: readonly string[]): string[] {
  const found = new Set(paths);
  for (let depth = 0; depth < DEEPEST_IMPORT; depth++)
    for (const path of [...found])
      for (const [, name = ''] of files.text(path)?.matchAll(/(?<!\S)@(\S+\.md)\b/g) ?? [])
        found.add(resolve(dirname(path), name));
  return [...found];
}

export const GEMINI_SETUP = layeredSetup({
  id: 'gemini',
  owns: ({ file }) => isInFolder(file, '.gemini') || /\/gemini-(extension\.json|cli\/[^/]+)$/.test(file),
  files: (host, files) => ({
    overriding: ['/etc/gemini-cli/settings.json'],
    project: [join(host.cwd, '.gemini/settings.json')],
    user: [
      join(geminiHome(host), 'settings.json'),
      '/etc/gemini-cli/system-defaults.json',
      ...inUserFolder(files, 'extensions').map((folder) => join(folder, 'gemini-extension.json')),
    ],
  }),
  honours: ['includeTools', 'excludeTools'],
  serversKey: 'mcpServers',
  // The client asks about a folder that it has not seen, so only a refusal counts.
  trusts(files) {
    const levels = files.sideDocument(join(geminiHome(files.host), 'trustedFolders.json'));
    return (
      ancestorsOf(normalize(files.host.cwd))
        .map((folder) => levels[folder])
        .find(Boolean) !== 'DO_NOT_TRUST'
    );
  },
  refine(found, layers, files) {
    const settings = layers.map(({ document }) => document);
    const switches = files.document(join(geminiHome(files.host), 'mcp-server-enablement.json'));
    const isOff = (name: string): boolean =>
      asObject(field(switches, name)).enabled === false || leavesOut(settings, name);
    const policies = inUserFolder(files, 'policies')
      .filter((file) => file.endsWith('.toml'))
      .map((file) => files.sideDocument(file));
    const model =
      asText(
        files.host.variables.GEMINI_MODEL || valuesAt(settings, 'model', 'name')[0] || valuesAt(settings, 'model')[0],
      ) ?? 'auto';
    const isAuto = model.startsWith('auto');
    const names = strongestTextsAt(settings, 'context', 'fileName') ?? ['GEMINI.md'];
    const folders = [geminiHome(files.host), ...inUserFolder(files, 'extensions'), ...files.foldersToRoot()];
    return {
      ...found,
      entries: switchedOff(found, isOff).map((entry) => ({ ...entry, expandsBareVariables: true })),
      setup: {
        ...found.setup,
        ...(!isAuto && modelIn(ALIASES.get(model) ?? model)),
        denied: deniedIn(
          settings,
          policies,
          found.entries.map(({ name }) => name),
        ),
        compactPercent: Math.round(100 * Number(valuesAt(settings, 'model', 'compressionThreshold')[0])) || undefined,
        overhead: memoryIn(
          files,
          withImports(
            files,
            folders.flatMap((folder) => names.map((name) => join(folder, name))),
          ),
        ),
        unseen: [...(isAuto ? ['which model "auto" picks for each prompt'] : []), 'its list of your files'],
      },
    };
  },
});
