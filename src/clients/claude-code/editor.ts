import type { Setup } from '../../catalog/setup.js';
import type { Edit, Editor } from '../editor.js';
import { merging } from '../editor.js';

const USER_SETTINGS = '~/.claude/settings.json';
const LOCAL_SETTINGS = '.claude/settings.local.json';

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
