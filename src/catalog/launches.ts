// What a config's entry runs, and with which options, as far as its text shows.

import parseCommandLine from 'string-argv';
import type { ConfigEntry } from './config.js';
import { identityOf, launchTarget } from './source.js';
import { expandVariables } from './variables.js';

/** Programs that only carry messages to the server that their arguments name. */
const BRIDGES = /^(mcp-proxy|supergateway|@smithery\/cli|mcp-remote)$/;
const INTERPRETERS = /^((ba|z)?sh|pwsh|powershell|wsl|node|bun|deno|tsx|python[\d.]*|py)$/;
const URL_WORD = /^(https?|wss?):\/\//i;

export interface Launched {
  /** The packages, images or URLs that it may be, the likeliest first. */
  readonly identities: readonly string[];
  /** Its command line with folders and versions left off, and a space around each word. */
  readonly commandLine: string;
  /** It runs a script of the user's own, which could be anything. */
  readonly isScript: boolean;
  /** Each option's name, in lower case and without separators, and its values. */
  readonly options: ReadonlyMap<string, readonly string[]>;
}

function targetOf(words: readonly string[]): { identities: string[]; rest: readonly string[]; isScript?: boolean } {
  const target = launchTarget(words);
  if (!target) return { identities: [], rest: [] };
  const [identity, rest] = [identityOf(target.reference), words.slice(target.index + 1)];
  // A whole command line can be one argument, as after `cmd /c` or `sh -c`.
  if (/\s/.test(target.reference) && target.index > 0)
    return targetOf([...parseCommandLine(target.reference), ...rest]);
  if (BRIDGES.test(identity)) {
    const url = rest.find((word) => URL_WORD.test(word));
    return url ? { identities: [identityOf(url)], rest: [...rest, url] } : targetOf(['npx', ...rest]);
  }
  if (INTERPRETERS.test(identity)) {
    const [flag, next = ''] = rest;
    if (flag === '-m')
      return { identities: [next.split('.')[0] as string, next].map((name) => name.replaceAll('_', '-')), rest };
    if (/^-l?c$/.test(flag ?? '')) return targetOf(parseCommandLine(next.replace(/^.*(&&|;)\s*(exec\s)?/s, '')));
    return identity === 'wsl' ? targetOf(rest) : { identities: [], rest, isScript: true };
  }
  // After `--from SOURCE` or `--package NAME` comes the program's own name.
  const program = /^(--from|--package|-p)$/.test(words[target.index - 1] ?? '')
    ? (launchTarget(['uvx', ...rest])?.reference ?? [])
    : [];
  const identities = [identity, program].flat().map((name) => name.replace(/\[.*/, ''));
  const isScript = /\.(sh|[cm]?[jt]s|py|bat|ps1)$/.test(identity) || /^\.{1,2}[\\/]/.test(words[0] ?? '');
  return { identities, rest: URL_WORD.test(target.reference) ? [target.reference, ...rest] : rest, isScript };
}

export function launchedBy({ transport, command = '', args, env, headers, url }: ConfigEntry): Launched {
  const plain = (text: string): string => expandVariables(text, {}).text;
  const words = [command, ...args].map(plain);
  const {
    identities,
    rest,
    isScript = false,
  } = transport === 'stdio'
    ? targetOf(words)
    : { identities: [identityOf(plain(url ?? ''))], rest: [plain(url ?? '')] };

  const options = new Map<string, string[]>();
  const set = (name: string, value = ''): string[] => {
    const values = plain(value)
      .split(/[,\s]+/)
      .filter(Boolean);
    options.set(name.toLowerCase().replace(/[-_]/g, ''), values);
    return values;
  };
  for (const [name, value] of Object.entries({ ...env, ...headers })) set(name, value);
  for (const word of words) {
    const [, name, value] = /^(?:--env=|-e=?)?([A-Z][\w-]*)[=:](.*)$/s.exec(word) ?? [];
    if (name) set(name, value);
  }
  let values: string[] = [];
  for (const word of rest) {
    const [, flag, value] = /^--?([a-z][\w-]*)(?:=(.*))?$/is.exec(word) ?? [];
    if (flag) values = set(flag, value);
    else if (!URL_WORD.test(word)) values.push(...word.split(','));
    else {
      for (const [name, given] of new URLSearchParams(word.split('?')[1])) set(name, given);
      const toolset = /\/mcp\/x\/([\w-]+)/.exec(word)?.[1];
      if (toolset) set('toolsets', toolset);
      if (/\/readonly\/?$/.test(word)) set('readonly');
    }
  }
  const bare = words
    .flatMap((word) => word.split(/\s+/))
    .map((word) => word.replace(/^.*[\\/]|(@.*|\.(cmd|exe))$/g, ''));
  return { identities, commandLine: ` ${bare.join(' ')} `, isScript, options };
}
