import type { Catalog, MissingServer, Server } from '../catalog/catalog.js';
import { type ConfigEntry, exposesTool } from '../catalog/config.js';
import { identityOf, launchTarget } from '../catalog/source.js';
import { expandVariables } from '../catalog/variables.js';
import type { FoundServers } from './config.js';

/** The other packages, images and URLs under which a bundled server's own makers publish it. */
const ALIASES: Readonly<Record<string, readonly string[]>> = {
  'atlassian-community': ['ghcr.io/sooperset/mcp-atlassian'],
  context7: ['mcp.context7.com/mcp'],
  everything: ['mcp/everything', 'mcp-server-everything'],
  filesystem: ['mcp/filesystem', 'mcp-server-filesystem'],
  github: ['github-mcp-server', 'api.githubcopilot.com/mcp'],
  'github-all': ['api.githubcopilot.com/mcp/x/all'],
  grafana: ['grafana/mcp-grafana', 'mcp-grafana'],
  memory: ['mcp/memory', 'mcp-server-memory'],
  playwright: ['mcr.microsoft.com/playwright/mcp'],
  postgres: ['mcp/postgres'],
  sentry: ['mcp.sentry.dev/mcp'],
  'sequential-thinking': ['mcp/sequentialthinking'],
  slack: ['mcp/slack'],
  supabase: ['mcp.supabase.com/mcp'],
  terraform: ['terraform-mcp-server'],
};

/** Options by which servers commonly choose their own tools, so that a profile of the default set would be wrong. */
const CHOOSES_TOOLS = /(?:^|[-_?&])(tool_?sets|tools|read[-_]?only|features|caps|slim|disable-\w+)(?:=(.*))?$/i;

function toolChoices({ args, env, headers, url }: ConfigEntry): { option: string; value: string }[] {
  const given = [
    ...args.map((arg, index) =>
      arg.includes('=') || arg.startsWith('--') ? (arg.includes('=') ? arg : `${arg}=${args[index + 1] ?? ''}`) : '',
    ),
    ...Object.entries({ ...env, ...headers }).map((pair) => pair.join('=')),
    ...(url?.split(/[?&]/).slice(1) ?? []),
  ];
  return given.flatMap((item) => {
    const [key = '', value = ''] = item.split('=');
    const option = CHOOSES_TOOLS.exec(key)?.[1];
    return option && !/^(false|0|default)$/i.test(value) ? { option: option.toLowerCase(), value } : [];
  });
}

/** The bundled profile for an entry, or the reason that there is none. */
function match(entry: ConfigEntry, bundled: readonly Server[]): Server | string {
  const words = [entry.command ?? '', ...entry.args].map((word) => expandVariables(word, {}).text);
  const reference =
    entry.transport === 'stdio' ? launchTarget(words)?.reference : expandVariables(entry.url ?? '', {}).text;
  const identity = identityOf(reference ?? '');
  const server = bundled.find(({ name, source }) => source?.package === identity || ALIASES[name]?.includes(identity));
  if (!server) return 'no bundled profile matches it';
  const [choice, ...more] = toolChoices(entry);
  if (!choice) return server;
  const isAllOfGithub = server.name === 'github' && choice.value === 'all' && more.length === 0;
  return (
    (isAllOfGithub && bundled.find(({ name }) => name === 'github-all')) ||
    `its ${choice.option} option changes its tools`
  );
}

/** Stands bundled profiles in for a config's servers. Nothing is started. */
export function catalogFromConfig(
  found: FoundServers,
  remedy: string,
  bundled: readonly Server[],
  rename: (server: Server, name: string) => Server,
): Catalog {
  const servers: Server[] = [];
  const missing: MissingServer[] = [];
  const versions: string[] = [];
  for (const entry of found.entries.filter(({ isDisabled }) => !isDisabled)) {
    const profile = entry.problem ?? match(entry, bundled);
    if (typeof profile === 'string') {
      missing.push({
        name: entry.name,
        reason: `${profile}; ${remedy}`,
      });
      continue;
    }
    const { name, alwaysLoad, origin } = entry;
    servers.push(
      rename(
        {
          ...profile,
          alwaysLoad,
          scope: origin.scope,
          tools: profile.tools.filter((tool) => exposesTool(entry, tool.name)),
        },
        name,
      ),
    );
    versions.push(`${name} as ${profile.source?.package ?? profile.name} ${profile.source?.version ?? ''}`.trim());
  }
  const notes =
    versions.length > 0
      ? [`Sized from bundled profiles, which may not be the versions that you run: ${versions.join('; ')}.`]
      : [];
  return { servers, missing, notes, warnings: found.warnings };
}
