import type { Server } from '../../catalog/catalog.js';
import type { Edit, Editor, PolicyEdit } from '../editor.js';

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
    ...toolLines(tools),
    '}',
  );
}

/** The same for OpenAI, where only the Responses API can defer. */
function deferringResponse({ pinned }: NonNullable<PolicyEdit['deferral']>, servers: readonly Server[]): Edit {
  const deferred = { type: 'function', name: 'EACH_OTHER_TOOL', defer_loading: true };
  const tools = [
    { type: 'tool_search' },
    ...pinned.map(({ sentName }) => ({ type: 'function', name: sentName })),
    servers.every(({ isUngrouped }) => isUngrouped)
      ? deferred
      : { type: 'namespace', name: 'EACH_SERVER', tools: [deferred] },
  ];
  return { ...inCode('{', ...toolLines(tools), '}'), where: 'your requests to the Responses API' };
}

function toolLines(tools: readonly object[]): string[] {
  return [
    '  "tools": [',
    ...tools.map((tool, index) => `    ${JSON.stringify(tool)}${index < tools.length - 1 ? ',' : ''}`),
    '  ]',
  ];
}

/** On the API, every change is to the user's own request. */
export const API_EDITOR: Editor = {
  choosesSearch: true,
  policy({ setting, deferral, servers }) {
    if (deferral?.search === 'namespace') return deferringResponse(deferral, servers);
    return deferral && ['bm25', 'regex'].includes(deferral.search) ? deferringRequest(deferral) : inCode(setting);
  },
  pin: ({ name }, isPinned) => inCode(`"defer_loading": ${!isPinned} on the tools of ${name}`),
  pinTools: (tools, isPinned) => inCode(...tools.map(({ sentName }) => `"defer_loading": ${!isPinned} on ${sentName}`)),
  removeServers: (servers) => inCode(...servers.map(({ name }) => `leave the tools of ${name} out of "tools"`)),
  cache: (lifetime) => inCode(`"cache_control": { "type": "ephemeral", "ttl": "${lifetime}" }`),
};
