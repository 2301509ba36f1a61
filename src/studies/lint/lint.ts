import { group, sort } from 'd3-array';
import { type Catalog, hasText, type Server } from '../../catalog/catalog.js';
import { serverTools } from '../../providers/toolset.js';
import { QueryPool } from '../../search/query-pool.js';
import { buildScenario } from '../../simulation/scenario.js';
import { createMeasure } from '../../tokens/size.js';
import { alignVersions } from '../catalog-change.js';
import { contextOf, type ResultContext } from '../context.js';
import { idleWarnings } from '../idle-settings.js';
import { type Options, resolveSettings } from '../settings.js';
import { prepareStudy } from '../study.js';
import { findCacheBreaks } from './cache-rules.js';
import { cutText, droppedTools, invalidAnnotations, refusedTools, rewrittenTools } from './client-rules.js';
import { boilerplate, wastedDefinitions } from './repetition-rules.js';
import type { Finding, Rule } from './rule.js';
import { hardToFind, nearDuplicates, searchStride } from './search-rules.js';

const RULES: readonly Rule[] = [
  droppedTools,
  refusedTools,
  cutText,
  rewrittenTools,
  invalidAnnotations,
  wastedDefinitions,
  boilerplate,
  nearDuplicates,
  hardToFind,
];

export interface LintOptions extends Options {
  /** Another dump of the same servers, to find what would break the cache. */
  readonly against?: Catalog;
}

export interface Lint extends ResultContext {
  /** By server, with the most tokens first. */
  readonly findings: readonly Finding[];
}

/** What a server's author should fix. Each server is judged alone, since its author does not choose its neighbours. */
export function lint(catalog: Catalog, options: LintOptions = {}): Lint {
  const { against, ...rest } = options;
  const given = resolveSettings(rest, catalog);
  const settings = {
    ...given,
    search: given.search === 'select' ? 'keyword' : (given.search ?? 'bm25'),
    noise: 0,
  } as const;
  const study = prepareStudy(catalog, settings);
  const { toolset } = study.scenario;
  const older = new Map(
    (against ? alignVersions(against, catalog).servers : []).map((server) => [server.name, server]),
  );

  const dropped = group(toolset.dropped, ({ server }) => server);
  const measure = createMeasure(toolset.units.tokenizer);
  const findings = catalog.servers.flatMap((server) => {
    const tools = serverTools(toolset, server.name).map((tool, id) => ({ ...tool, id }));
    const alone = { ...toolset, tools };
    const scenario = {
      ...study.scenario,
      toolset: alone,
      pinned: Uint8Array.from(tools, ({ isPinned }) => Number(isPinned)),
      queries: new QueryPool(tools, settings),
    };
    const own = RULES.flatMap((rule) =>
      rule({ scenario, server, tools, dropped: dropped.get(server.name) ?? [], measure }),
    ).map(({ rule, ...finding }) => ({
      rule,
      server: server.name,
      ...finding,
    }));
    const earlier = older.get(server.name);
    return sort([...own, ...(earlier ? findCacheBreaks(study, earlier, server) : [])], ({ tokens }) => -tokens);
  });

  const isProfile = catalog.servers.some(({ tools }) => !tools.every(hasText));
  const notes = [
    ...contextOf(buildScenario(catalog, { ...given, search: undefined })).notes,
    ...(isProfile
      ? ['A profile has no text, so the rules on $defs, boilerplate and annotations need the full dump.']
      : []),
    ...catalog.servers.flatMap(({ name, tools: { length } }) =>
      searchStride(length) > 1
        ? `${name} has so many tools that hard-to-find tried one in ${searchStride(length)}.`
        : [],
    ),
    ...(against && !catalog.servers.some(({ name }) => older.has(name))
      ? ['The two dumps have no server in common, so nothing was compared.']
      : []),
  ];
  return {
    ...contextOf(study.scenario),
    notes,
    warnings: [...catalog.warnings, ...idleWarnings(study.scenario)],
    findings,
  };
}

/** Two catalogs of one server each, with the same name or the same tools. */
export function areDumpsOfOneServer(first: Catalog, second: Catalog): boolean {
  const [a, b, another] = [...first.servers, ...second.servers];
  if (!a || !b || another || first.servers.length !== 1) return false;
  const toolNames = ({ tools }: Server): string => sort(tools.map(({ name }) => name)).join();
  return a.name === b.name || toolNames(a) === toolNames(b);
}
