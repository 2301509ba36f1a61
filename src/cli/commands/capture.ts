import { type Command, Option } from 'commander';
import { InputError } from '../../base/error.js';
import { plural } from '../../base/format.js';
import type { CapturedServer } from '../../capture/capture.js';
import { prepareLaunch } from '../../capture/launch.js';
import { type TypedServer, typedServer } from '../../capture/typed-server.js';
import { CONFIG_CLIENTS, type ConfigClient, type FoundServers, firstOfEachName } from '../../catalog/config.js';
import { parseCatalog } from '../../catalog/parse.js';
import { formatProfile } from '../../catalog/profile-format.js';
import { ClaudeCodeConfig } from '../../files/claude-code-config.js';
import { discoverServers, serversInConfig } from '../../files/configs.js';
import { type Host, thisHost } from '../../files/host.js';
import { Inputs, statOf } from '../../files/inputs.js';
import { checkOutput, writeOutputs } from '../../files/outputs.js';
import { safeJson, shellWord } from '../../report/safe-text.js';
import { BLANK, bullets, paragraph, sections, table } from '../../report/text/layout.js';
import { setupOf } from '../../vendors/anthropic/setup.js';
import { DEFAULT_CLIENT, findClient } from '../../vendors/clients.js';
import { PROFILE_NOTICE, profileCatalog } from '../../vendors/profile.js';
import { approve } from '../approval.js';
import { collect, describe, jsonFlag, numberFlag } from '../flags.js';
import { report, tell, warn } from '../terminal.js';

interface Flags extends TypedServer {
  readonly out: string;
  readonly from?: ConfigClient;
  readonly client: string;
  readonly profile?: boolean;
  readonly yes?: boolean;
  readonly timeout: number;
  readonly json?: boolean;
}

const SIGNAL_EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

export function define(command: Command): void {
  describe(
    command,
    'list the tools of your real servers into a catalog',
    'capture --out catalog.json',
    'capture .mcp.json --out profile.json --profile --yes',
    'capture --out mine.json -- node build/server.js',
  )
    .usage('[CONFIG...] --out FILE [options] [-- COMMAND...]')
    .argument('[CONFIG...]', 'MCP config files (default: those that your clients use here)')
    .requiredOption('--out <FILE>', 'the catalog to write')
    .option('--url <URL>', 'capture one remote server')
    .option('--header <NAME:VALUE>', 'a header for --url; repeatable', collect)
    .option('--name <NAME>', 'the name of the server from --url or COMMAND')
    .addOption(new Option('--from <CLIENT>', "find only this client's servers").choices(CONFIG_CLIENTS))
    .option('--client <NAME>', 'your version of Claude Code, for working out its policy', DEFAULT_CLIENT)
    .option('--profile', 'write figures only, with no sentences')
    .option('--yes', 'start the servers without asking')
    .option('--timeout <SECONDS>', 'for each server', numberFlag('--timeout', 'decimal', 0.1, 3600), 30);
  jsonFlag(command).action(run);
}

async function run(operands: readonly string[], flags: Flags): Promise<void> {
  const [host, inputs] = [thisHost(), new Inputs()];
  const words = process.argv.includes('--') ? process.argv.slice(process.argv.indexOf('--') + 1) : [];
  const configs = operands.slice(0, operands.length - words.length);
  if ([configs.length, words.length, flags.url, flags.from].filter(Boolean).length > 1)
    throw new InputError(
      'capture',
      'has more than one source of servers',
      'Give config files, --from, --url or a command, and only one of them.',
    );
  const isTyped = words.length > 0 || flags.url !== undefined;
  const found = isTyped ? typedServer(words, flags, host) : configuredServers(configs, flags, host, inputs);
  const setup = setupOf(new ClaudeCodeConfig(host, inputs).environment(), findClient(flags.client));
  const launches = found.entries
    .filter(({ isDisabled }) => !isDisabled)
    .map((entry) => prepareLaunch(entry, host, inputs));
  warn(found.warnings);
  if (launches.length === 0)
    throw new InputError(
      configs.join(', ') || 'capture',
      'no MCP server is configured and switched on',
      'Name a config file, a --url, or a command after "--".',
    );
  checkOutput(flags.out, inputs);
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
  });

  const isSaved = captured.some(({ status }) => status === 'ok');
  if (isSaved)
    writeOutputs(
      [
        {
          path: flags.out,
          content: flags.profile ? formatProfile(profileCatalog(parseCatalog(document))) : safeJson(document),
        },
      ],
      inputs,
    );
  const disabled = found.entries
    .filter(({ isDisabled }) => isDisabled)
    .map(({ name }): CapturedServer => ({ name, status: 'disabled', tools: null }));
  const servers = [...captured, ...disabled];
  const incomplete = captured.some(({ status }) => status === 'failed');
  const warnings = captured.flatMap(({ name, warning }) => (warning ? `${name}: ${warning}.` : []));
  report({ out: isSaved ? flags.out : null, servers, setup, incomplete, warnings }, flags, () =>
    sections(
      table({
        headings: ['Server', 'Status', 'Tools'],
        textColumns: 2,
        rows: servers.map(({ name, status, tools }) => [name, status, String(tools ?? BLANK)]),
      }),
      bullets([
        ...servers.map(({ name, error }) => error && `${name}: ${error}.`),
        `Claude Code's policy here is ${setup.policy}: ${setup.reason}.`,
        isSaved && flags.profile && PROFILE_NOTICE,
      ]),
      paragraph(
        isSaved
          ? `Saved${incomplete ? ', marked incomplete' : ''}. Next: toolsim compare ${shellWord(flags.out)}`
          : 'No server answered, so nothing was saved.',
      ),
    ),
  );
}

function configuredServers(configs: readonly string[], { from }: Flags, host: Host, inputs: Inputs): FoundServers {
  if (configs.length === 0) return discoverServers(host, inputs, from && [from]);
  const absent = configs.find((file) => !statOf(file));
  if (absent !== undefined)
    throw new InputError(absent, 'no such file', 'Name an MCP config, or put "--" before a command.');
  const found = configs.map((file) => serversInConfig(inputs.document(file), file, host, inputs));
  return {
    entries: firstOfEachName(found.flatMap(({ entries }) => entries)),
    warnings: found.flatMap(({ warnings }) => warnings),
  };
}
