// Makes every bundled profile and the index again, from the dumps in the data folder. Run it with `npm run profiles`.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { quantile, rollups } from 'd3-array';
import { parse } from 'yaml';
import { tally, unique } from '../../src/base/collections.js';
import type { ProfiledTool, Server, ServerOptions } from '../../src/catalog/catalog.js';
import type { LibraryEntry } from '../../src/catalog/library.js';
import { identityOf } from '../../src/catalog/source.js';
import { count, formatProfile, parseCatalog, profileCatalog } from '../../src/index.js';
import { keywordsOf } from '../../src/search/terms.js';
import { combineSizes, type Size, sumSizes } from '../../src/tokens/size.js';
import { DATA, readJson } from '../../test/validate/data.js';

/** No client loads this one, since none of its schemas has a type. */
const LEFT_OUT = ['gitlab-legacy'];
const here = (name: string): string => fileURLToPath(new URL(name, import.meta.url));
const FACTS: Record<string, Partial<LibraryEntry> & { package?: string; note?: string; options?: ServerOptions }> =
  parse(readFileSync(here('servers.yaml'), 'utf8'));

/** GitHub's README gives its toolsets titles, and its server takes these names for them. */
const TOOLSET_NAMES: Record<string, string> = { repositories: 'repos', organizations: 'orgs' };

/** What a dump shows of how its server's options choose tools. */
function optionsIn({ source, tools }: ReturnType<typeof readJson>): ServerOptions {
  const readOnly = tools.filter((tool) => tool.annotations?.readOnlyHint).map(({ name }) => name);
  const titled = Object.entries(source.toolsets ?? {}).map(([title, names]) => [
    TOOLSET_NAMES[title.toLowerCase()] ?? title.toLowerCase().replaceAll(' ', '_'),
    names,
  ]);
  const tagged = rollups(
    tools.flatMap(({ name, _meta }) =>
      (_meta?.fastmcp?.tags ?? []).flatMap((tag) => (tag.startsWith('toolset:') ? { tag, name } : [])),
    ),
    (own) => own.map(({ name }) => name),
    ({ tag }) => tag.slice('toolset:'.length),
  );
  const toolsets = [...titled, ...tagged];
  return {
    readOnly: readOnly.length > 0 ? readOnly : undefined,
    toolsets: toolsets.length > 0 ? Object.fromEntries(toolsets) : undefined,
  };
}

/** A word that this many servers use in their descriptions is one that a user's task might hold too. */
const FEWEST_SERVERS_FOR_A_COMMON_WORD = 5;

function commonWords(servers: readonly Server[]): string {
  const wordsOf = ({ tools }: Server): string[] => unique(tools.flatMap(({ description }) => keywordsOf(description)));
  return [...tally(servers.flatMap(wordsOf))]
    .flatMap(([word, users]) => (users >= FEWEST_SERVERS_FOR_A_COMMON_WORD && /^[a-z]{3,}$/.test(word) ? word : []))
    .sort()
    .join(' ');
}

/** The sizes from which stand-ins for unknown servers are made. */
function librarySizes(servers: readonly Server[]): object {
  const sizesOf = ({ tools }: Server, key: 'whole' | 'name'): Size[] =>
    (tools as ProfiledTool[]).map(({ sizes }) => sizes.mcp[key]);
  const at = (share: number, sizes: readonly Size[], divisor = 1): Size =>
    combineSizes(sizes, (...counts) => quantile(counts, share) / divisor);
  const totals = servers.map((server) => sumSizes(sizesOf(server, 'whole')));
  const means = totals.map((total, index) => combineSizes([total], (count) => count / servers[index].tools.length));
  const levels = Object.entries({ low: 0.1, typical: 0.5, high: 0.9 }).map(([level, share]) => {
    const tools = Math.round(quantile(servers, share, (server) => server.tools.length));
    return [level, { tools, tool: at(share, totals, tools), meanTool: at(share, means) }];
  });
  return {
    name: at(
      0.5,
      servers.flatMap((server) => sizesOf(server, 'name')),
    ),
    ...Object.fromEntries(levels),
  };
}

function describedServer(name: string): Server {
  const dump = readJson(`${DATA}/catalogs/${name}.json`);
  const { answersTo = [], note, options, package: named } = FACTS[name] ?? {};
  const { url, licence, note: dumpNote } = dump.source;
  const [{ source = {}, ...server }] = parseCatalog(dump, name).servers as [Server];
  const published = named ?? (url ? identityOf(url) : (source.package as string));
  return {
    ...server,
    source: {
      ...source,
      package: published,
      credit: source.credit ?? (licence && `${published}, ${licence}`),
      // The notes on hosted servers say how complete their lists are. The others are about how a dump was made.
      note: note ?? (url && dumpNote),
    },
    options: { ...optionsIn(dump), ...options },
    answersTo: unique(name === 'github-all' || named ? answersTo : [published, ...answersTo]),
  };
}

/** Each file of the library, by its path. */
export function libraryFiles(): Map<string, string> {
  const names = readdirSync(`${DATA}/catalogs`).map((file) => file.replace(/\.json$/, ''));
  const files = new Map<string, string>();
  const profiles: Server[] = [];
  const index = names
    .filter((name) => !LEFT_OUT.includes(name))
    .sort()
    .map((name): LibraryEntry => {
      const server = describedServer(name);
      const profile = profileCatalog({ servers: [server], missing: [], warnings: [] });
      profiles.push(...profile.servers);
      files.set(here(`../${name}.json`), formatProfile(profile));
      const { source, answersTo, hasResources } = server;
      const { toolCount: tools, totalTokens: tokens } = count(profile);
      return { name, source, answersTo, hasResources, tools, tokens, keywords: FACTS[name]?.keywords ?? [] };
    });
  files.set(here('../../src/catalog/library-sizes.json'), `${JSON.stringify(librarySizes(profiles), null, 2)}\n`);
  files.set(here('../../src/search/common-words.json'), `${JSON.stringify(commonWords(profiles))}\n`);
  const toolNames = profiles.map(({ name, tools }) => [name, tools.map((tool) => tool.name).join('\n')]);
  files.set(here('tool-names.json'), `${JSON.stringify(Object.fromEntries(toolNames), null, 1)}\n`);
  return files.set(here('index.json'), `[\n${index.map((entry) => JSON.stringify(entry)).join(',\n')}\n]\n`);
}

if (process.argv[1] === here('make.ts')) for (const [path, text] of libraryFiles()) writeFileSync(path, text);
