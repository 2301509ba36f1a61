import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { packagePath } from '../base/runtime.js';
import { bundledServer, bundledServers } from '../catalog/bundled.js';
import { catalogOf, hasText, namesIn } from '../catalog/catalog.js';
import { mergeCatalogs } from '../catalog/merge.js';
import { profileCatalog } from '../clients/profile.js';
import { type PageData, type PageParts, type PageSource, pageHtml, withBundled } from '../page/html.js';
import { buildScenario } from '../policies/scenario.js';
import type { Options } from '../settings/settings.js';
import { resolveQuestion } from '../studies/shared/question.js';
import { loadCatalog } from './catalogs.js';
import { Inputs } from './inputs.js';

const FIRST_TICKED = ['github', 'slack', 'sentry', 'grafana'];

/** The explorer as one HTML file. The user's own servers go in as profiles, and their files by name alone. */
export function explorerPage(sources: readonly string[] = [], options: Options = {}, inputs = new Inputs()): string {
  const given = sources.map((source) => ({
    source,
    catalog: loadCatalog([source], { inputs, client: options.client }),
  }));
  const whole = mergeCatalogs(given.map(({ catalog }) => catalog));
  const ticked = sources.length > 0 ? namesIn(whole) : FIRST_TICKED;
  const caps = options.descriptionCap === undefined ? [] : [options.descriptionCap];
  const own = given
    .filter(({ source }) => !bundledServer(source))
    .map(({ source, catalog }): PageSource => {
      const { servers, missing, setup, request } = profileCatalog(catalog, caps);
      const name = basename(resolve(source));
      return {
        name: bundledServer(name) ? `./${name}` : name,
        origin: 'embedded',
        isReduced: catalog.servers.some(({ tools }) => tools.some(hasText)),
        servers: servers.map((server) => ({ ...server, place: undefined })),
        missing: missing.map((server) => ({ ...server, reason: 'it could not be sized', launchHash: undefined })),
        request,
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
  // A pin that names nothing is refused now, and not in the reader's browser. It can name any server on the page.
  const settings = resolveQuestion(whole, options).settings;
  const named = settings.alwaysLoad.length > 0 ? withBundled(own, bundledServers()) : own;
  buildScenario(catalogOf(named.flatMap(({ servers }) => servers)), settings);

  const { queries: _queries, script: _script, ...kept } = options;
  const data = JSON.stringify({ sources: own, ticked, options: kept } satisfies PageData);
  // The build packs the parts that every page has.
  const common: Omit<PageParts, 'data'> = JSON.parse(readFileSync(packagePath('dist', 'page.json'), 'utf8'));
  return pageHtml({ ...common, data: gzipSync(data).toString('base64') });
}
