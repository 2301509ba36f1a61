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
]);
const LAUNCHER_VERBS = new Set(['/c', 'run', 'dlx', 'exec', 'tool', 'container', 'mcp-remote']);
const FLAGS_WITH_VALUE =
  /^(-[evwu]|--(env|env-file|volume|mount|name|network|user|workdir|platform|pull|publish|entrypoint|add-host|with|python|registry|directory))$/;

/** A package, image or URL with its version, tag and query left off. */
export function identityOf(reference: string): string {
  if (/^https?:\/\//i.test(reference))
    return reference
      .toLowerCase()
      .replace(/^https?:\/\/([^/]*@)?/, '')
      .replace(/\/*([?#].*)?$/, '');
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
    if (LAUNCHERS.has(program) || LAUNCHER_VERBS.has(identityOf(word))) continue;
    if (FLAGS_WITH_VALUE.test(word) || (word === '-p' && /^\d/.test(words[index + 1] ?? ''))) index++;
    else if (!word.startsWith('-')) {
      const installed = words
        .map((item) => /node_modules[\\/]((?:@[^\\/]+[\\/])?[^.\\/][^\\/]*)/.exec(item)?.[1])
        .find(Boolean);
      return { reference: installed?.replace('\\', '/') ?? (index === 0 ? program : word), index };
    }
  }
  return undefined;
}

/** Reads the provenance that a dump states. */
export function parseSource(value: unknown): Source | undefined {
  const source = asObject(value);
  const launched = launchTarget(asText(source.launchCommand)?.split(' ') ?? []);
  const repo = asText(source.repo);
  const image = /image (\S+)/.exec(asText(source.version) ?? '')?.[1];
  const name = asText(source.package) ?? (launched && identityOf(launched.reference)) ?? image ?? repo;
  if (Object.keys(source).length === 0) return undefined;
  return {
    package: name,
    version: asText(source.version)?.replace(/ \(serverInfo\)$|,.*/, ''),
    capturedAt: asText(source.capturedAt),
    credit: asText(source.credit) ?? (repo && `${repo}, ${asText(source.licence) ?? 'licence unknown'}`),
  };
}
