import parseCommandLine from 'string-argv';
import { asObject, asText } from '../base/values.js';
import type { Source } from './catalog.js';

const LAUNCHERS = new Set([
  'npx',
  'bunx',
  'pnpx',
  'pnpm',
  'yarn',
  'npm',
  'uvx',
  'pipx',
  'uv',
  'docker',
  'podman',
  'cmd',
  'env',
]);
const LAUNCHER_VERBS = new Set(['/c', 'run', 'dlx', 'exec', 'tool', 'container', 'mcp-remote']);
const FLAGS_WITH_VALUE =
  /^(-w|--(env-file|with|python|registry|directory|project|index|index-url|default-index|spec))$/;

/** A package, image or URL with its version, tag, query and a last `/mcp` or `/sse` left off. */
export function identityOf(reference: string): string {
  if (/^(https?|wss?):\/\//i.test(reference))
    return reference
      .toLowerCase()
      .replace(/^\w+:\/\/([^/]*@)?/, '')
      .replace(/(\/(mcp|sse))?\/*([?#].*)?$/, '');
  return reference
    .toLowerCase()
    .replace(/^docker\.io\//, '')
    .replace(/(?<=.)(@|==|:(?!.*\/)).*$/, '');
}

/** The package, image or URL that a command line runs, and which word names it. */
export function launchTarget(words: readonly string[]): { reference: string; index: number } | undefined {
  for (let index = 0; index < words.length; index++) {
    const word = words[index] as string;
    const program = word
      .replace(/^.*[\\/]/, '')
      .replace(/\.(cmd|exe)$/i, '')
      .toLowerCase();
    if (/^\w+=(?!=)/.test(word) || LAUNCHERS.has(program) || LAUNCHER_VERBS.has(identityOf(word))) continue;
    const isInDocker = words.slice(0, index).some((earlier) => /(^|[\\/])(docker|podman)(\.exe)?$/i.test(earlier));
    if (isInDocker ? takesValue(word) : FLAGS_WITH_VALUE.test(word)) index++;
    else if (!word.startsWith('-')) {
      const installed = words
        .map((item) => /node_modules[\\/]((?:@[^\\/]+[\\/])?[^.\\/][^\\/]*)/.exec(item)?.[1])
        .find(Boolean);
      return { reference: installed?.replace('\\', '/') ?? (index === 0 ? program : word), index };
    }
  }
  return undefined;
}

const FLAGS_WITHOUT_VALUE =
  /^(-[yitqdP]+|--(yes|rm|init|from|package|interactive|tty|detach|quiet|read-only|privileged)?|-[^=]*=.*)$/s;

/** Whether the word after this one may be its value. */
export function takesValue(word: string): boolean {
  return word.startsWith('-') && !FLAGS_WITHOUT_VALUE.test(word);
}

/**
 * Whether a word's place in a command line proves that it is a program or a package. Any other word may be a secret.
 */
export function namesProgram(words: readonly string[], index: number): boolean {
  const word = words[index] ?? '';
  const isName = /^[\w@./\\:-]+(==[\w.]+)?$/.test(word) && !/:\/\/|:.*@(?!sha256:)/.test(word);
  return isName && index <= (launchTarget(words)?.index ?? 0) && !takesValue(words[index - 1] ?? '');
}

/** The package or image that a command line runs, where that is certain. */
export function packageIn(words: readonly string[]): string | undefined {
  const target = launchTarget(words);
  return target && namesProgram(words, target.index) ? identityOf(target.reference) : undefined;
}

/** Reads the provenance that a dump states. */
export function parseSource(value: unknown): Source | undefined {
  const source = asObject(value);
  if (Object.keys(source).length === 0) return undefined;
  const stated = (key: string): string | undefined => asText(source[key])?.replace(/(?<=:\/\/)[^/\s]*@|\?\S*=\S*/g, '');
  const [repo, version] = [stated('repo'), stated('version')];
  const launched = packageIn(parseCommandLine(asText(source.launchCommand) ?? ''));
  return {
    package: stated('package') ?? launched ?? /image (\S+)/.exec(version ?? '')?.[1] ?? repo,
    version: version?.replace(/ \(serverInfo\)$|,.*/, ''),
    capturedAt: stated('capturedAt'),
    isSecondHand: repo === undefined ? undefined : true,
    credit: stated('credit') ?? (repo && `${repo}, ${stated('licence') ?? 'licence unknown'}`),
  };
}
