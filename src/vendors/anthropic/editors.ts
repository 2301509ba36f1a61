import type { Setup } from '../../catalog/setup.js';
import type { Edit, Editor } from '../vendor.js';

const USER_SETTINGS = '~/.claude/settings.json';
const LOCAL_SETTINGS = '.claude/settings.local.json';

/** JSON to merge into a file: on one line where that fits. */
function merging(file: string, keys: readonly string[], value: unknown): Edit {
  const patch = keys.reduceRight((inner, key) => ({ [key]: inner }), value);
  const lines = JSON.stringify(patch, null, 2).split('\n');
  const single = lines.map((line) => line.trim()).join(' ');
  return { file, lines: single.length <= 76 ? [single] : lines };
}

function cacheEdit(lifetime: string, { cache = USER_SETTINGS, cacheVariable }: Setup['edits'] = {}): Edit {
  if (!cacheVariable) return merging(cache, ['promptCacheTtl'], lifetime);
  if (cacheVariable.endsWith('_TTL')) return merging(cache, ['env', cacheVariable], lifetime);
  return merging(cache, [], { env: { [cacheVariable]: '0' }, promptCacheTtl: lifetime });
}

export const CLAUDE_CODE_EDITOR: Editor = {
  policy(setting, setup) {
    const [variable = '', value] = setting.split('=');
    return merging(setup?.edits?.policy ?? USER_SETTINGS, ['env', variable], value);
  },
  pin: ({ name, place }, isPinned) =>
    merging(place?.file ?? '.mcp.json', [...(place?.keys ?? ['mcpServers', name]), 'alwaysLoad'], isPinned),
  removeServers: (servers, setup) =>
    merging(
      setup?.edits?.deny ?? LOCAL_SETTINGS,
      ['deniedMcpServers'],
      servers.map(({ name }) => ({ serverName: name })),
    ),
  denyTools: (tools, setup) =>
    merging(
      setup?.edits?.deny ?? LOCAL_SETTINGS,
      ['permissions', 'deny'],
      tools.map(({ sentName }) => sentName),
    ),
  cache: (lifetime, setup) => cacheEdit(lifetime, setup?.edits),
};

const inCode = (...lines: readonly string[]): Edit => ({ file: null, lines });

/** On the API, every change is to the user's own request. */
export const API_EDITOR: Editor = {
  policy: (setting) => inCode(setting),
  pin: ({ name }, isPinned) => inCode(`"defer_loading": ${!isPinned} on the tools of ${name}`),
  pinTools: (tools, isPinned) => inCode(...tools.map(({ sentName }) => `"defer_loading": ${!isPinned} on ${sentName}`)),
  removeServers: (servers) => inCode(...servers.map(({ name }) => `leave the tools of ${name} out of "tools"`)),
  cache: (lifetime) => inCode(`"cache_control": { "type": "ephemeral", "ttl": "${lifetime}" }`),
};
