import { Command, CommanderError } from 'commander';
import { InputError, messageOf } from '../base/error.js';
import { packageVersion } from '../files/package.js';
import { safeText } from '../report/safe-text.js';
import { SearchError } from '../search/ranker.js';
import { defineSettingsPage, NoSetupError } from './flags.js';
import { EXIT } from './terminal.js';

/** By name, what loads each command. Only the one that is run is loaded. */
const COMMANDS: Readonly<Record<string, () => Promise<{ define(command: Command): void }>>> = {
  compare: () => import('./commands/compare.js'),
  count: () => import('./commands/count.js'),
  search: () => import('./commands/search.js'),
  simulate: () => import('./commands/simulate.js'),
  sweep: () => import('./commands/sweep.js'),
  whatif: () => import('./commands/whatif.js'),
  advise: () => import('./commands/advise.js'),
  lint: () => import('./commands/lint.js'),
  explore: () => import('./commands/explore.js'),
  capture: () => import('./commands/capture.js'),
  listen: () => import('./commands/listen.js'),
  replay: () => import('./commands/replay.js'),
  list: () => import('./commands/list.js'),
};

const HOW_TO_BEGIN = `No setup of an MCP client was found in this folder. To begin, run toolsim in a project, or try:

  toolsim compare github slack       what some bundled servers cost
  toolsim compare path/to/mcp.json   a config or a dump of your own
  toolsim list                       all of the bundled servers
  toolsim --help                     every command
`;

/** With no command, it is `compare` on the working folder's setup. */
async function runDefault(args: readonly string[]): Promise<void> {
  const isPlain =
    args.length === 0 || (/^-/.test(args[0] as string) && !/^(-h|--help|-V|--version)$/.test(args[0] as string));
  await run(isPlain ? ['compare', ...args] : args).catch((error: unknown) => {
    if (args.length > 0 || !(error instanceof NoSetupError)) throw error;
    process.stdout.write(HOW_TO_BEGIN);
  });
}

async function run(args: readonly string[]): Promise<void> {
  const program = new Command('toolsim')
    .description('What do your tools cost under each way of loading them, and what should you set?')
    .version(packageVersion())
    .addHelpText(
      'after',
      "\nExamples:\n  toolsim   (compare, on this folder's setup)\n  toolsim compare github slack sentry grafana\n  toolsim help settings",
    )
    .configureOutput({
      outputError: (text) =>
        printError(
          `${text
            .replace(/^error: /, '')
            .trim()
            .replaceAll('\n', ' ')}. See --help.`,
        ),
    })
    .configureHelp({ minWidthToWrap: 30 })
    .exitOverride();
  const [chosen = ''] = args;
  for (const [name, load] of Object.entries(COMMANDS)) {
    if (name === chosen || !Object.hasOwn(COMMANDS, chosen)) (await load()).define(program.command(name));
  }
  if (!Object.hasOwn(COMMANDS, chosen)) defineSettingsPage(program.command('settings', { hidden: true }));
  await program.parseAsync(args, { from: 'user' });
}

function printError(message: string): void {
  process.stderr.write(`error: ${safeText(message)}\n`);
}

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  if (error instanceof SearchError) printError(`--queries: ${error.code}: ${error.message}.`);
  else
    printError(
      error instanceof InputError
        ? error.message
        : `${messageOf(error)}. This is a fault in toolsim; please report it with the command that you ran.`,
    );
  return error instanceof InputError || error instanceof SearchError ? EXIT.badInput : EXIT.failed;
}

/** A reader that has seen enough, such as head, is not a failure. */
function onOutputError({ code }: NodeJS.ErrnoException): void {
  if (code !== 'EPIPE')
    process.exitCode = exitCodeOf(new InputError('standard output', `cannot be written (${code})`, 'Check the disk.'));
  process.exit();
}

/** Runs a command line, and sets the exit code. */
export async function main(args: readonly string[]): Promise<void> {
  process.stderr.on('error', () => {});
  process.stdout.on('error', onOutputError);
  await runDefault(args).catch((error: unknown) => {
    process.exitCode = exitCodeOf(error);
  });
}
