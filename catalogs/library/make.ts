// Makes every bundled profile and the index again, from the dumps in the data folder. Run it with `npm run profiles`.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { unique } from '../../src/base/collections.js';
import type { Server } from '../../src/catalog/catalog.js';
import type { LibraryEntry } from '../../src/catalog/library.js';
import { identityOf } from '../../src/catalog/source.js';
import { count, formatProfile, parseCatalog, profileCatalog } from '../../src/index.js';
import { DATA, readJson } from '../../test/validate/data.js';

/** No client loads this one, since none of its schemas has a type. */
const LEFT_OUT = ['gitlab-legacy'];
const here = (name: string): string => fileURLToPath(new URL(name, import.meta.url));
const FACTS: Record<string, Partial<LibraryEntry> & { note?: string }> = parse(
  readFileSync(here('servers.yaml'), 'utf8'),
);

function describedServer(name: string): Server {
  const dump = readJson(`${DATA}/catalogs/${name}.json`);
  const { answersTo = [], note } = FACTS[name] ?? {};
  const { url, licence, note: dumpNote } = dump.source;
  const [{ source = {}, ...server }] = parseCatalog(dump, name).servers as [Server];
  const published = url ? identityOf(url) : (source.package as string);
  return {
    ...server,
    source: {
      ...source,
      package: published,
      credit: source.credit ?? (licence && `${published}, ${licence}`),
      // The notes on hosted servers say how complete their lists are. The others are about how a dump was made.
      note: note ?? (url && dumpNote),
    },
    answersTo: unique(name === 'github-all' ? answersTo : [published, ...answersTo]),
  };
}

/** Each file of the library, by its path. */
export function libraryFiles(): Map<string, string> {
  const names = readdirSync(`${DATA}/catalogs`).map((file) => file.replace(/\.json$/, ''));
  const files = new Map<string, string>();
  const index = names
    .filter((name) => !LEFT_OUT.includes(name))
    .sort()
    .map((name): LibraryEntry => {
      const server = describedServer(name);
      const profile = profileCatalog({ servers: [server], missing: [], warnings: [] });
      files.set(here(`../${name}.json`), formatProfile(profile));
      const { source, answersTo, hasResources } = server;
      const { toolCount: tools, totalTokens: tokens } = count(profile);
      return { name, source, answersTo, hasResources, tools, tokens, keywords: FACTS[name]?.keywords ?? [] };
    });
  return files.set(here('index.json'), `[\n${index.map((entry) => JSON.stringify(entry)).join(',\n')}\n]\n`);
}

if (process.argv[1] === here('make.ts')) for (const [path, text] of libraryFiles()) writeFileSync(path, text);
