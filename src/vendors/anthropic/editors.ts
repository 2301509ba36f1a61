import type { Setup } from '../../catalog/setup.js';
import type { Edit, Editor, PolicyEdit } from '../vendor.js';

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
  policy({ setting, setup }) {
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

/** The limit is an argument that the model gives, so only an instruction can change it. */
const API_LIMIT = 5;

/** The parts of a request that make it defer. Each `mcp_toolset` or tool of the user's keeps its other fields. */
function deferringRequest({ search, limit, pinned }: NonNullable<PolicyEdit['deferral']>): Edit {
  const searchTool = `tool_search_tool_${search}`;
  const tools = [
    { type: `${searchTool}_20251119`, name: searchTool },
    ...pinned.map(({ sentName }) => ({ name: sentName, defer_loading: false })),
    { name: 'EACH_OTHER_TOOL', defer_loading: true },
  ];
  return inCode(
    '{',
    ...(limit === API_LIMIT ? [] : [`  "system": "When you search for tools, set limit to ${limit}.",`]),
    '  "tools": [',
    ...tools.map((tool, index) => `    ${JSON.stringify(tool)}${index < tools.length - 1 ? ',' : ''}`),
    '  ]',
    '}',
  );
}

/** On the API, every change is to the user's own request. */
export const API_EDITOR: Editor = {
  choosesSearch: true,
  policy: ({ setting, deferral }) =>
    deferral && ['bm25', 'regex'].includes(deferral.search) ? deferringRequest(deferral) : inCode(setting),
  pin: ({ name }, isPinned) => inCode(`"defer_loading": ${!isPinned} on the tools of ${name}`),
  pinTools: (tools, isPinned) => inCode(...tools.map(({ sentName }) => `"defer_loading": ${!isPinned} on ${sentName}`)),
  removeServers: (servers) => inCode(...servers.map(({ name }) => `leave the tools of ${name} out of "tools"`)),
  cache: (lifetime) => inCode(`"cache_control": { "type": "ephemeral", "ttl": "${lifetime}" }`),
};
