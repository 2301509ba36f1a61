// Clients whose configs are read, and whose loading of tools is not modelled.

import { basename, join } from 'pathe';
import type { Host } from '../../catalog/host.js';
import { settingsFolder } from '../../catalog/host.js';
import { isInFolder, type LayeredClient, layeredSetup } from '../layered-setup.js';
import type { Product } from '../product.js';

function appsFolder(host: Host): string {
  const { home, platform, variables } = host;
  if (platform === 'darwin') return join(home, 'Library', 'Application Support');
  return platform === 'win32' ? (variables.APPDATA ?? join(home, 'AppData', 'Roaming')) : settingsFolder(host);
}

/** Claude Desktop from the Microsoft Store keeps its own copy of the folder for apps. */
function desktopFiles(host: Host): string[] {
  const store = join(host.variables.LOCALAPPDATA ?? join(host.home, 'AppData', 'Local'), 'Packages');
  const copies = host
    .list(store)
    .flatMap((name) => (name.startsWith('Claude_') ? join(store, name, 'LocalCache', 'Roaming') : []));
  return [appsFolder(host), ...copies].map((folder) => join(folder, 'Claude', 'claude_desktop_config.json'));
}

/** @param keys The key under which the client reads servers, and the one that people write by mistake. */
function unmodelled(
  title: string,
  client: Omit<LayeredClient, 'honours'>,
  [right, wrong]: readonly string[] = [],
): Product {
  const refine: LayeredClient['refine'] = (found, layers, files) => ({
    ...found,
    warnings: layers
      .filter(
        ({ document, origin: { file } }) =>
          right && wrong && document[wrong] && !document[right] && client.owns({ file, document }),
      )
      .map(
        ({ origin }) =>
          `${title} ignores the servers in ${files.shown(origin.file)}, since they are under "${wrong}" and not "${right}".`,
      ),
    setup: { ...found.setup, reason: `how ${title} loads tools is not modelled` },
  });
  return {
    id: client.id,
    title,
    records: [],
    setup: layeredSetup({ honours: ['disabled', 'enabled'], ...client, refine }),
  };
}

export const UNMODELLED: readonly Product[] = [
  unmodelled(
    'Cursor',
    {
      id: 'cursor',
      owns: ({ file }) => isInFolder(file, '.cursor'),
      files: ({ cwd, home }) => ({ project: [join(cwd, '.cursor/mcp.json')], user: [join(home, '.cursor/mcp.json')] }),
    },
    ['mcpServers', 'servers'],
  ),
  unmodelled(
    'VS Code',
    {
      id: 'vscode',
      owns: ({ file }) => isInFolder(file, '.vscode') || file.endsWith('/Code/User/mcp.json'),
      files: (host) => ({
        project: [join(host.cwd, '.vscode/mcp.json'), join(host.cwd, '.mcp.json')],
        user: [join(appsFolder(host), 'Code/User/mcp.json'), join(host.home, '.copilot/mcp-config.json')],
      }),
    },
    ['servers', 'mcpServers'],
  ),
  unmodelled('Zed', {
    id: 'zed',
    owns: ({ file, document }) => /\/\.?zed\/settings\.json$/i.test(file) || document.context_servers !== undefined,
    files: (host) => ({
      project: [join(host.cwd, '.zed/settings.json')],
      user: [join(host.platform === 'win32' ? appsFolder(host) : settingsFolder(host), 'zed/settings.json')],
    }),
  }),
  unmodelled('Claude Desktop', {
    id: 'claude-desktop',
    owns: ({ file }) => basename(file) === 'claude_desktop_config.json',
    files: (host) => ({ project: [], user: desktopFiles(host) }),
  }),
];
