import type { Command } from 'commander';
import { groups } from 'd3-array';
import { at, unique } from '../../base/collections.js';
import { InputError } from '../../base/error.js';
import { listAll, plural } from '../../base/format.js';
import { asArray } from '../../base/values.js';
import type { CapturedServer } from '../../capture/capture.js';
import { prepareLaunch } from '../../capture/launch.js';
import { type TypedServer, typedServer } from '../../capture/typed-server.js';
import type { Catalog } from '../../catalog/catalog.js';
import { type ConfigEntry, type FoundServers, firstOfEachName } from '../../catalog/config.js';
import type { Host } from '../../catalog/host.js';
import { shownPath } from '../../catalog/host.js';
import { parseCatalog } from '../../catalog/parse.js';
import { formatProfile } from '../../catalog/profile-format.js';
import { launchHashOf, storeOf } from '../../catalog/remembered.js';
import { DEFAULT_CLIENT } from '../../clients/products.js';
import { PROFILE_NOTICE, profileCatalog } from '../../clients/profile.js';
import { isWhollyDenied } from '../../clients/sent-tools.js';
import { configuredClients, hasServers, readClient, readConfig, tryClient } from '../../clients/setups.js';
import { hostOf } from '../../files/host.js';
import { Inputs, statOf } from '../../files/inputs.js';
import { checkOutput, type OutputFile, writeOutputs } from '../../files/outputs.js';
import { storesWith } from '../../files/remember.js';
import { safeJson, shellWord } from '../../report/safe-text.js';
import { BLANK, bullets, paragraph, sections, table } from '../../report/text/layout.js';
import { approve } from '../approval.js';
import { clientNamed, collect, describe, forceFlag, jsonFlag, numberFlag } from '../flags.js';
import { report, tell, warn } from '../terminal.js';

interface Flags extends TypedServer {
  readonly out?: string;
  readonly from?: string;
  readonly client: string;
  readonly profile?: boolean;
  readonly yes?: boolean;
  readonly force?: boolean;
  readonly timeout: number;
  readonly signInTimeout: number;
  readonly json?: boolean;
}

const SIGNAL_EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

export function define(command: Command): void {
  describe(
    command,
    'start your real servers, and remember their sizes',
    'capture',
    'capture .mcp.json --out profile.json --profile --yes',
    'capture --out mine.json -- node build/server.js',
  )
    .usage('[CONFIG...] [options] [-- COMMAND...]')
    .argument('[CONFIG...]', 'MCP config files (default: those that your clients use here)')
    .option('--out <FILE>', 'write a catalog here, and remember nothing in .toolsim/')
    .option('--url <URL>', 'capture one remote server')
    .option('--header <NAME:VALUE>', 'a header for --url; repeatable', collect)
    .option('--name <NAME>', 'the name of the server from --url or COMMAND')
    .option('--from <CLIENT>', "find only this client's servers", clientNamed)
    .option('--client <NAME>', 'your version of Claude Code, for working out its policy', DEFAULT_CLIENT)
    .option('--profile', 'write figures only, with no sentences')
    .option('--yes', 'start the servers without asking')
    .option('--timeout <SECONDS>', 'for each server', numberFlag('--timeout', 'decimal', 0.1, 3600), 30)
    .option(
      '--sign-in-timeout <SECONDS>',
      'how long to wait for a sign-in, or 0 to skip servers that need one',
      numberFlag('--sign-in-timeout', 'decimal', 0, 3600),
      120,
    );
  jsonFlag(forceFlag(command)).action(run);
}

async function run(operands: readonly string[], flags: Flags): Promise<void> {
  // The libraries that reach a server print warnings for their own developers, which say nothing to our users.
  process.removeAllListeners('warning');
  console.warn = (): void => {};
  const inputs = new Inputs(flags.force);
  const kind = flags.profile ? 'profile' : 'catalog';
  const host = hostOf(inputs);
  const words = process.argv.includes('--') ? process.argv.slice(process.argv.indexOf('--') + 1) : [];
  const configs = operands.slice(0, operands.length - words.length);
  if ([configs.length, words.length, flags.url, flags.from].filter(Boolean).length > 1)
    throw new InputError(
      'capture',
      'has more than one source of servers',
      'Give config files, --from, --url or a command, and only one of them.',
    );
  const isTyped = words.length > 0 || flags.url !== undefined;
  if (isTyped && flags.out === undefined)
    throw new InputError(
      'capture',
      'remembers only the servers of a config',
      'For a --url or a command, give --out FILE.',
    );
  const found = isTyped
    ? withClaudeCodeSetup(typedServer(words, flags, host), host, flags)
    : configuredServers(configs, flags, host, inputs);
  const { setup } = found;
  const isOff = ({ isDisabled, name }: ConfigEntry): boolean => isDisabled || isWhollyDenied(name, setup);
  const environment = { ...host, variables: found.variables ?? host.variables };
  const launches = found.entries
    .filter((entry) => !isOff(entry))
    // A remembered profile has every tool, so that a later change to the config's filters applies to it.
    .map((entry) => (flags.out === undefined ? { ...entry, includeTools: undefined, excludeTools: [] } : entry))
    .map((entry) => prepareLaunch(entry, environment, inputs));
  warn([...found.warnings, ...launches.flatMap(({ warning }) => warning ?? [])]);
  if (launches.length === 0)
    throw new InputError(
      configs.join(', ') || 'capture',
      'no MCP server is configured and switched on',
      'Name a config file, a --url, or a command after "--".',
    );
  if (flags.out !== undefined) checkOutput(flags.out, kind, inputs);
  // What the user has just typed needs no second approval.
  await approve(launches, isTyped || flags.yes === true);

  // Exiting runs each transport's handler, which stops its server's whole process group.
  for (const [signal, code] of Object.entries(SIGNAL_EXIT_CODES)) process.on(signal, () => process.exit(code));
  const { captureServers } = await import('../../capture/capture.js');
  let done = 0;
  const onServer = ({ name, tools }: CapturedServer): void =>
    tell(`[${++done}/${launches.length}] ${name}: ${tools === null ? 'failed' : plural(tools, 'tool')}`);
  const { servers: captured, document } = await captureServers(launches, {
    timeoutSeconds: flags.timeout,
    setup,
    onServer,
    onSignIn: (name, url) => tell(`${name} asks you to sign in. Open this address in a browser: ${url}`),
    signInSeconds: flags.signInTimeout,
  });

  const isSaved = captured.some(({ status }) => status === 'ok');
  const profileOf = (given: unknown): Catalog => profileCatalog(parseCatalog(given));
  const answered = launches.filter((_, index) => at(captured, index).status === 'ok');
  const outputs = (): OutputFile[] =>
    flags.out === undefined
      ? storesWith(
          answered.map(({ entry }, index) => ({
            entry,
            profile: at(profileOf({ ...document, servers: [asArray(document.servers)[index]] }).servers, 0),
          })),
        )
      : [{ path: flags.out, kind, content: flags.profile ? formatProfile(profileOf(document)) : safeJson(document) }];
  const written = isSaved ? outputs() : [];
  writeOutputs(written, inputs);
  const files = written.map(({ path }) => shownPath(path, host));
  const next =
    flags.out === undefined
      ? `Remembered in ${listAll(files)}, which every command now uses. Commit the project's .toolsim folder to share it.`
      : `Saved. Next: toolsim compare ${shellWord(flags.out)}`;
  const disabled = found.entries
    .filter(isOff)
    .map(({ name }): CapturedServer => ({ name, status: 'disabled', tools: null }));
  const servers = [...captured, ...disabled];
  const incomplete = captured.some(({ status }) => status === 'failed');
  const warnings = captured.flatMap(({ name, warning }) => (warning ? `${name}: ${warning}.` : []));
  report(
    { out: (isSaved && flags.out) || null, files, servers, setup, incomplete, warnings },
    flags,
    () =>
      sections(
        table({
          headings: ['Server', 'Status', 'Tools'],
          textColumns: 2,
          rows: servers.map(({ name, status, tools }) => [name, status, String(tools ?? BLANK)]),
        }),
        bullets([
          ...servers.map(({ name, error }) => error && `${name}: ${error}.`),
          setup?.client === DEFAULT_CLIENT && `Claude Code's policy here is ${setup.policy}: ${setup.reason}.`,
          isSaved && (flags.profile || flags.out === undefined) && PROFILE_NOTICE,
        ]),
        paragraph(isSaved ? next : 'No server answered, so nothing was saved.'),
      ),
    incomplete,
  );
}

/** Servers from no known client's config are taken to be for Claude Code. */
function withClaudeCodeSetup(found: FoundServers, host: Host, { client }: Flags): FoundServers {
  return { ...found, setup: found.setup ?? readClient(host, DEFAULT_CLIENT, client).setup };
}

function configuredServers(configs: readonly string[], flags: Flags, host: Host, inputs: Inputs): FoundServers {
  const absent = configs.find((file) => !statOf(file));
  if (absent !== undefined)
    throw new InputError(absent, 'no such file', 'Name an MCP config, or put "--" before a command.');
  const all: FoundServers[] =
    configs.length > 0
      ? configs.map((file) => readConfig(inputs.document(file), file, host, flags.client))
      : (flags.from ? [flags.from] : configuredClients(host)).map((name) => {
          const found = (flags.from ? readClient : tryClient)(host, name, flags.client);
          return found instanceof InputError ? { entries: [], warnings: [`Not seen: ${found.message}`] } : found;
        });
  const withServers = all.filter(hasServers);
  const owners = unique(withServers.flatMap(({ setup }) => setup?.client ?? []));
  const entries = all.flatMap((found) => found.entries);
  const mixed = `These servers belong to ${listAll(owners)}, and the catalog holds them all. For one client's, add --from ${owners[0]}.`;
  const isRemembered = flags.out === undefined;
  const onFirst = [...entries.filter(({ isDisabled }) => !isDisabled), ...entries];
  const keyOf = (entry: ConfigEntry): string => `${entry.name} ${storeOf(entry, host)} ${launchHashOf(entry, host)}`;
  return withClaudeCodeSetup(
    {
      ...withServers[0],
      // A catalog has one server of each name: that of the first client which has it switched on.
      entries: isRemembered ? groups(onFirst, keyOf).map(([, alike]) => at(alike, 0)) : firstOfEachName(onFirst),
      warnings: [...all.flatMap(({ warnings }) => warnings), ...(owners.length > 1 && !isRemembered ? [mixed] : [])],
    },
    host,
    flags,
  );
}
