import { type Command, Option } from 'commander';
import { InputError, quote, unknownName } from '../base/error.js';
import { findNamed } from '../base/values.js';
import { bundledServer, bundledServers } from '../catalog/bundled.js';
import type { Catalog, Server } from '../catalog/catalog.js';
import { identifyServers } from '../catalog/match.js';
import { removeFromCatalog } from '../catalog/references.js';
import { CONFIG_CLIENTS } from '../clients/setups.js';
import { loadCatalog, loadProject } from '../files/catalogs.js';
import { Inputs } from '../files/inputs.js';
import { loadQueries, loadRankings } from '../files/queries.js';
import { readWorkload } from '../files/workloads.js';
import { DEFAULT_POLICIES } from '../policies/policies.js';
import { decimal, integer, names } from '../settings/kinds.js';
import { PRESETS } from '../settings/presets.js';
import { expandList } from '../settings/ranges.js';
import {
  flagOf,
  formatSetting,
  parseOptions,
  SETTING_NAMES,
  SETTINGS,
  type SettingName,
} from '../settings/settings.js';
import type { StudyOptions } from '../studies/shared/question.js';
import { parseScript } from '../workload/script.js';
import { warn } from './terminal.js';

export const CATALOG_HELP = 'names, files or folders (default: your setup)';
export const POLICIES_HELP = `default: ${DEFAULT_POLICIES.join(',')}`;

/** Every command that reads a catalog accepts these, so that a script can pass one set of flags to all. */
const SHARED: readonly SettingName[] = [
  'client',
  'model',
  'tokenizer',
  'alwaysLoad',
  'search',
  'limit',
  'cache',
  'window',
  'seed',
  'trials',
];

/** The settings that most people need. A command's help shows these, and `toolsim help settings` shows all. */
const COMMON: readonly SettingName[] = ['client', 'model', 'search', 'turns', 'toolsNeeded', 'sessionsPerMonth'];
const MORE_HELP = '\nMore flags: toolsim help settings';

export type SharedFlags = { readonly [Name in SettingName]?: string | boolean | readonly string[] } & {
  readonly json?: boolean;
  readonly force?: boolean;
  readonly verbose?: boolean;
  readonly markdown?: boolean;
  readonly as?: readonly string[];
  readonly from?: string;
  readonly without?: readonly string[];
  readonly workload?: string;
  readonly queries?: string;
  readonly rankings?: string;
  readonly script?: string;
};

export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** A parser for a flag that is a number but not a setting. */
export function numberFlag(
  flag: string,
  kind: 'whole' | 'decimal',
  minimum = 0,
  maximum = 1e12,
): (text: string) => number {
  return (text) =>
    (kind === 'whole' ? integer(minimum, maximum) : decimal(minimum, maximum, '%')).parse(
      text.replace(/^\$/, ''),
      flag,
    );
}

export function policiesFlag(command: Command): Command {
  return command.option('--policies <LIST>', POLICIES_HELP, (text) => expandList(text, '--policies'));
}

export function describe(command: Command, description: string, ...examples: readonly string[]): Command {
  const help = `\n${examples.length > 1 ? 'Examples' : 'Example'}:\n${examples.map((example) => `  toolsim ${example}`).join('\n')}`;
  return command.description(description).addHelpText('after', help);
}

export function jsonFlag(command: Command): Command {
  return command.option('--json', 'print the result as JSON').option('--verbose', 'print every remark and assumption');
}

export function forceFlag(command: Command): Command {
  return command.option('--force', 'replace a file that toolsim did not write');
}

export function markdownFlag(command: Command): Command {
  return command.addOption(new Option('--markdown', 'print Markdown, as for a pull request').conflicts('json'));
}

export function clientNamed(name: string): string {
  const id = findNamed(CONFIG_CLIENTS, name, String);
  if (!id) throw unknownName('--from', 'client', name, CONFIG_CLIENTS);
  return id;
}

/** The flags that say which setup to find, and what its unknown servers are. */
export function setupFlags(command: Command): Command {
  return command
    .option('--as <NAME=WHAT>', 'say what a server is: a name, a dump or N tools', collect)
    .option('--from <CLIENT>', "find this client's setup", clientNamed);
}

/** The flag of a setting and, where a preset turns it on, the one that turns it off. */
function optionsFor(name: SettingName): Option[] {
  const { kind, help, default: fallback } = SETTINGS[name];
  const shown = fallback === undefined || fallback === false ? '' : formatSetting(fallback);
  const option = new Option(
    flagOf(name) + (kind.placeholder ? ` <${kind.placeholder}>` : ''),
    help + (shown && ` (default: ${shown})`),
  );
  return [
    kind.shape === 'list' ? option.argParser(collect) : option,
    ...(PRESETS.chat[name] === true
      ? [new Option(flagOf(name).replace('--', '--no-'), 'turn that off in the chat preset')]
      : []),
  ];
}

function ownSearchOptions(): Option[] {
  return [
    new Option('--rankings <FILE>', "your own search's answers to the queries of search --export-queries"),
    new Option('--queries <FILE>', 'labelled queries to search with, in place of generated ones'),
  ];
}

/** Adds flags that the command's help leaves out. They are hidden only then, so that a slip in a name gets a suggestion. */
function addUnlisted(command: Command, options: readonly Option[]): void {
  for (const option of options) command.addOption(option);
  command.addHelpText('before', () => {
    for (const option of options) option.hideHelp();
    return '';
  });
}

/** The help page that has every setting. */
export function defineSettingsPage(command: Command): void {
  command.description(
    'The flags of compare, whatif, advise, simulate, sweep and explore. The other commands take those that matter to them.',
  );
  for (const name of SETTING_NAMES)
    for (const option of optionsFor(name)) command.addOption(option.helpGroup(`${SETTINGS[name].group}:`));
  for (const option of ownSearchOptions()) command.addOption(option.helpGroup('Search:'));
  command.helpOption(false).action(() => command.help());
}

/** Adds the flags of the settings that matter to a command. The other shared ones are accepted, with a warning. */
export function settingFlags(command: Command, relevant: readonly SettingName[], accepted = SHARED): Command {
  const unlisted: Option[] = [];
  for (const name of SETTING_NAMES.filter((own) => relevant.includes(own) || accepted.includes(own)))
    for (const option of optionsFor(name))
      if (relevant.includes(name) && COMMON.includes(name)) command.addOption(option);
      else unlisted.push(option);
  addUnlisted(command, unlisted);
  return command.addHelpText('after', MORE_HELP).hook('preAction', () => {
    const idle = accepted.filter((name) => !relevant.includes(name) && command.getOptionValue(name) !== undefined);
    warn(idle.map((name) => `${flagOf(name)} has no effect on ${command.name()}.`));
  });
}

export function withoutFlag(command: Command): Command {
  return setupFlags(command).option('--without <SERVER[/TOOL]>', 'leave it out; repeatable', collect);
}

/** The flags of a command that simulates sessions. */
export function sessionFlags(command: Command, ...unused: readonly SettingName[]): Command {
  command.option('--workload <FILE>', 'coding, chat, task, or a file of settings');
  addUnlisted(command, ownSearchOptions());
  return settingFlags(
    jsonFlag(command),
    SETTING_NAMES.filter((name) => !unused.includes(name)),
    unused,
  );
}

/** The settings that flags give, still as text. */
export function settingsIn(flags: SharedFlags): Record<string, unknown> {
  return Object.fromEntries(SETTING_NAMES.flatMap((name) => (flags[name] === undefined ? [] : [[name, flags[name]]])));
}

export function readOptions(flags: SharedFlags, inputs: Inputs): StudyOptions {
  const read = (path: string): unknown => inputs.document(path, 'yaml');
  return {
    ...parseOptions(settingsIn(flags), undefined, read),
    ...(flags.rankings === undefined ? {} : { search: loadRankings(flags.rankings, inputs) }),
    workload: flags.workload === undefined ? undefined : readWorkload(flags.workload, inputs),
    queries: flags.queries === undefined ? undefined : loadQueries(flags.queries, inputs),
    script: flags.script === undefined ? undefined : parseScript(read(flags.script), flags.script),
  };
}

export class NoSetupError extends InputError {
  constructor() {
    super(
      'CATALOG',
      'none was given, and no setup of an MCP client was found here',
      'Run it in a project, or name servers, as in: toolsim compare github slack',
    );
  }
}

/** What `--as` says of each server: a bundled one's name, a file, or a number of tools. */
export function identitiesOf({ as = [] }: SharedFlags, inputs: Inputs): (readonly [string, string | Server])[] {
  return names.parse(as, '--as').map((item) => {
    const [, name, identity] = /^(.+)=(.+)$/.exec(item) ?? [];
    if (!name || !identity)
      throw new InputError('--as', `${quote(item)} has no "="`, 'Write it like ours=github or ours=40.');
    if (bundledServer(identity) || !/[\\/.]/.test(identity)) return [name, identity] as const;
    const { servers } = loadCatalog([identity], { inputs });
    const server = servers.length === 1 ? servers[0] : servers.find((own) => own.name === name);
    if (!server)
      throw new InputError(
        '--as',
        `${identity} holds no server called ${name}`,
        'Give a file of one server, or one that has that name.',
      );
    return [name, server] as const;
  });
}

/** The catalog with what `--as` says applied to the servers that it has. */
export function identified(catalog: Catalog, flags: SharedFlags, inputs: Inputs, isWhole = true): Catalog {
  const pairs = identitiesOf(flags, inputs);
  const isThere = ([name]: readonly unknown[]): boolean =>
    isWhole || [...catalog.servers, ...catalog.missing].some((server) => server.name === name);
  return identifyServers(catalog, Object.fromEntries(pairs.filter(isThere)), bundledServers());
}

/**
 * Reads what most commands start from. With no sources, that is the working folder's setup.
 * @param needsServers Whether finding none is an error.
 */
export function readStudy(
  sources: readonly string[],
  flags: SharedFlags,
  needsServers = true,
): { catalog: Catalog; options: StudyOptions; inputs: Inputs } {
  const inputs = new Inputs(flags.force);
  const options = readOptions(flags, inputs);
  const client = options.client ?? options.workload?.client;
  const found = sources.length > 0 ? undefined : loadProject({ inputs, client, from: flags.from });
  if (needsServers && sources.length === 0 && !found) throw new NoSetupError();
  const whole = identified(found?.catalog ?? loadCatalog(sources, { inputs, client }), flags, inputs, needsServers);
  return {
    catalog: flags.without ? removeFromCatalog(whole, names.parse(flags.without, '--without'), '--without') : whole,
    options: { ...options, history: options.script ? undefined : found?.history },
    inputs,
  };
}
