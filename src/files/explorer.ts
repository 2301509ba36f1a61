import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { packagePath, readO200k, readVocabulary } from '../base/runtime.js';
import { hasText } from '../catalog/catalog.js';
import { mergeCatalogs } from '../catalog/merge.js';
import { type PageData, type PageSource, pageHtml } from '../page/html.js';
import { buildScenario } from '../policies/scenario.js';
import { type Options, resolveSettings } from '../settings/settings.js';
import { profileCatalog } from '../vendors/profile.js';
import { loadCatalog } from './catalogs.js';
import { Inputs } from './inputs.js';
import { bundledServer, bundledServers } from './library.js';

const FIRST_TICKED = ['github', 'slack', 'sentry', 'grafana'];

/** The explorer as one HTML file. The user's own servers go in as profiles, and their files by name alone. */
export function explorerPage(sources: readonly string[] = [], options: Options = {}, inputs = new Inputs()): string {
  const given = sources.map((source) => ({
    source,
    catalog: loadCatalog([source], { inputs, client: options.client }),
  }));
  const whole = mergeCatalogs(given.map(({ catalog }) => catalog));
  const ticked = sources.length > 0 ? whole.servers.map(({ name }) => name) : FIRST_TICKED;
  const caps = options.descriptionCap === undefined ? [] : [options.descriptionCap];
  const own = given
    .filter(({ source }) => !bundledServer(source))
    .map(({ source, catalog }): PageSource => {
      const { servers, missing, setup } = profileCatalog(catalog, caps);
      const name = basename(resolve(source));
      return {
        name: bundledServer(name) ? `./${name}` : name,
        origin: 'embedded',
        isReduced: catalog.servers.some(({ tools }) => tools.some(hasText)),
        servers: servers.map((server) => ({ ...server, place: undefined })),
        missing: missing.map((server) => ({ ...server, reason: 'it could not be sized', launchHash: undefined })),
        // Paths and the names of settings stay out of a page that may be shared.
        setup: setup && {
          ...setup,
          read: undefined,
          unseen: undefined,
          edits: undefined,
          reason: 'as your settings say',
        },
      };
    });
  const taken = new Set(own.flatMap(({ servers }) => servers.map(({ name }) => name)));
  const bundled = bundledServers()
    .filter(({ name }) => !taken.has(name))
    .map((server): PageSource => ({ name: server.name, origin: 'bundled', servers: [server], missing: [] }));
  const all = [...own, ...bundled];
  // A pin that names nothing is refused now, and not in the reader's browser.
  buildScenario(
    { servers: all.flatMap(({ servers }) => servers), missing: [], warnings: [] },
    resolveSettings(options),
  );
  const { queries: _queries, script: _script, ...settings } = options;
  const [script, style] = ['page.js', 'page.css'].map((name) => readFileSync(packagePath('dist', name), 'utf8')) as [
    string,
    string,
  ];
  const { pat_str: pattern, bpe_ranks: ranks } = readO200k();
  // As their lengths, a zero and then their bytes, the tokens pack much smaller than in base64.
  const tokens = ranks
    .trim()
    .split(' ')
    .slice(2)
    .map((token) => Buffer.from(token, 'base64'));
  const pack = (content: string | Buffer): string => gzipSync(content, { level: 9 }).toString('base64');
  const packed = {
    script: pack(script),
    data: pack(JSON.stringify({ sources: all, ticked, options: settings } satisfies PageData)),
    claude: pack(JSON.stringify({ pattern, new: readVocabulary('new'), old: readVocabulary('old') })),
    o200k: pack(Buffer.concat([Buffer.from(tokens.map(({ length }) => length)), Buffer.of(0), ...tokens])),
  };
  return pageHtml(packed, style);
}
