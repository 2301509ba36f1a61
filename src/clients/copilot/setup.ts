// Copilot CLI's servers and settings, as recorded from 1.0.102.

import { join, normalize, resolve } from 'pathe';
import { asObject, asText } from '../../base/values.js';
import { serverTable } from '../../catalog/config.js';
import { ancestorsOf, type Host, type SetupFiles } from '../../catalog/host.js';
import {
  type ConfigLayer,
  isInFolder,
  layeredSetup,
  memoryIn,
  modelIn,
  switchedOff,
  textsAt,
  valuesAt,
} from '../layered-setup.js';

const DEFERRING_MODELS = /claude|opus|sonnet|haiku|grok|kimi|gpt-(5\.[4-9]|[6-9])/i;

const copilotHome = ({ home, variables }: Host): string => variables.COPILOT_HOME || join(home, '.copilot');
const rootOf = (files: SetupFiles): string => files.foldersToRoot().at(-1) as string;

/** The repository's settings, and last the user's. */
function settingsFiles(files: SetupFiles): string[] {
  const own = ['settings.local.json', 'settings.json'].map((name) => join(rootOf(files), '.github/copilot', name));
  return [...own, join(copilotHome(files.host), 'settings.json')];
}

function memoryFiles(files: SetupFiles): string[] {
  const root = rootOf(files);
  return [
    ...[copilotHome(files.host), join(root, '.github')].flatMap((folder) => [
      join(folder, 'copilot-instructions.md'),
      ...files.markdownUnder(join(folder, 'instructions')).filter((file) => file.endsWith('.instructions.md')),
    ]),
    ...['AGENTS.md', 'CLAUDE.md', 'GEMINI.md'].map((name) => join(root, name)),
    ...files.markdownUnder(join(root, '.claude/rules')),
    join(files.host.cwd, 'AGENTS.md'),
  ];
}

export const COPILOT_SETUP = layeredSetup({
  id: 'copilot',
  owns: ({ file }) =>
    isInFolder(file, '.copilot') || /\/(mcp-config\.json|\.github\/(mcp\.json|copilot\/[^/]+))$/.test(file),
  files(host, files) {
    const [nearest = '', ...outer] = files
      .foldersToRoot()
      .map((folder) => join(folder, host.exists(join(folder, '.mcp.json')) ? '.mcp.json' : '.github/mcp.json'));
    return {
      project: [nearest],
      user: [join(copilotHome(host), 'mcp-config.json')],
      outer,
      settings: settingsFiles(files),
    };
  },
  honours: ['tools', 'excludeTools', 'disabled'],
  pins: ({ deferTools }) => deferTools === 'never',
  trusts(files) {
    const { host } = files;
    const trusted = textsAt([files.sideDocument(join(copilotHome(host), 'config.json'))], 'trustedFolders').map(
      (folder) => resolve(folder),
    );
    // Where the client has never run, the project is priced as it will be once it is trusted.
    const hasRun = ['config.json', 'mcp-config.json'].some((name) => host.exists(join(copilotHome(host), name)));
    return !hasRun || ancestorsOf(normalize(host.cwd)).some((folder) => trusted.includes(folder));
  },
  refine(found, layers, files) {
    const settings = settingsFiles(files).map((file) => files.document(file));
    const off = textsAt(settings, 'disabledMcpServers');
    const refused = found.entries
      .filter(({ name, origin }) => {
        const { document } = layers.find((layer) => layer.origin === origin) as ConfigLayer;
        const { tools = [] } = asObject(serverTable(document)?.[name]);
        return !Array.isArray(tools);
      })
      .map(({ name }) => name);
    const model = asText(files.host.variables.COPILOT_MODEL || valuesAt(settings, 'model')[0]);
    const isNamed = model !== undefined && model !== 'auto';
    const isEager = isNamed && !DEFERRING_MODELS.test(model);
    return {
      ...found,
      entries: switchedOff(found, (name) => off.includes(name) || refused.includes(name)),
      warnings: refused.map(
        (name) => `Copilot CLI does not load ${name}, since its "tools" is not a list. Write ["*"] for all of them.`,
      ),
      setup: {
        ...found.setup,
        ...(settings.at(-1)?.toolSearch === false && {
          policy: 'eager',
          reason: 'toolSearch is false in your settings',
        }),
        ...(isNamed && modelIn(model)),
        ...(isEager && { policy: 'eager', reason: 'Copilot CLI does not defer on this model', forced: true }),
        overhead: memoryIn(files, memoryFiles(files)),
        unseen: [...(isNamed ? [] : ['your model']), "GitHub's own server", 'any plugins, skills and custom agents'],
      },
    };
  },
});
