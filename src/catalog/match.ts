import type { Catalog, MissingServer, Server } from '../catalog/catalog.js';
import { type ConfigEntry, exposesTool } from '../catalog/config.js';
import { identityOf, launchTarget } from '../catalog/source.js';
import { expandVariables } from '../catalog/variables.js';
import { renameServer } from './catalog.js';
import type { FoundServers } from './config.js';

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
  const server = bundled.find(({ answersTo }) => answersTo?.includes(identity));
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
export function catalogFromConfig(found: FoundServers, remedy: string, bundled: readonly Server[]): Catalog {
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
      renameServer(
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
