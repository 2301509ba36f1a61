import { group, sort } from 'd3-array';
import { lazy } from '../../base/collections.js';
import { plural } from '../../base/format.js';
import { type Catalog, hasText, type Server } from '../../catalog/catalog.js';
import { serverTools } from '../../clients/toolset.js';
import { buildScenario } from '../../policies/scenario.js';
import { BM25 } from '../../search/bm25.js';
import { findSearch } from '../../search/searches.js';
import { contextOf, type ResultContext } from '../shared/context.js';
import { idleWarnings } from '../shared/idle-settings.js';
import { resolveQuestion, type StudyOptions } from '../shared/question.js';
import { prepareTestbed } from '../shared/testbed.js';
import { alignVersions } from '../whatif/catalog-change.js';
import { findCacheBreaks } from './cache-rules.js';
import { cutText, droppedTools, invalidAnnotations, refusedTools, rewrittenTools } from './client-rules.js';
import { boilerplate, wastedDefinitions } from './repetition-rules.js';
import type { Finding, Rule } from './rule.js';
import { hardToFind, missingInstructions, nearDuplicates, searchStride } from './search-rules.js';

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
  missingInstructions,
];

export interface LintOptions extends StudyOptions {
  /** Another dump of the same servers, to find what would break the cache. */
  readonly against?: Catalog;
}

export interface Lint extends ResultContext {
  /** By server, with the most tokens first. */
  readonly findings: readonly Finding[];
}

/** What a server's author should fix. A tool is searched for among all the servers of the catalog. */
export function lint(catalog: Catalog, options: LintOptions = {}): Lint {
  const { against, ...rest } = options;
  const given = resolveQuestion(catalog, rest).settings;
  const search = given.search === undefined ? BM25.name : given.search;
  const settings = { ...given, search: findSearch(search).inWords ?? search, noise: 0 };
  const whole = buildScenario(catalog, settings);
  const testbed = lazy(() => prepareTestbed(catalog, settings));
  const { toolset } = whole;
  const older = new Map(
    (against ? alignVersions(against, catalog).servers : []).map((server) => [server.name, server]),
  );

  const dropped = group(toolset.dropped, ({ server }) => server);
  const findings = catalog.servers.flatMap((server) => {
    const tools = serverTools(toolset, server.name);
    const subject = { scenario: whole, server, tools, dropped: dropped.get(server.name) ?? [] };
    const own = RULES.flatMap((rule) => rule(subject)).map(({ rule, ...rest }) => ({
      rule,
      server: server.name,
      ...rest,
    }));
    const earlier = older.get(server.name);
    return sort([...own, ...(earlier ? findCacheBreaks(testbed(), earlier, server) : [])], ({ tokens }) => -tokens);
  });

  const stride = given.queries ? 1 : searchStride(toolset.tools.length);
  const isProfile = catalog.servers.some(({ tools }) => !tools.every(hasText));
  const notes = [
    ...contextOf(buildScenario(catalog, { ...given, search: undefined, queries: undefined })).notes,
    ...(isProfile
      ? ['A profile has no text, so the rules on $defs, boilerplate and annotations need the full dump.']
      : []),
    ...(stride > 1 ? [`There are so many tools that hard-to-find tried one in ${stride}.`] : []),
    ...(given.queries
      ? [`hard-to-find tried the ${plural(whole.queries.labelledTools.length, 'tool')} with labelled queries.`]
      : []),
    ...(against && !catalog.servers.some(({ name }) => older.has(name))
      ? ['The two dumps have no server in common, so nothing was compared.']
      : []),
  ];
  return {
    ...contextOf(whole),
    notes,
    warnings: [...catalog.warnings, ...idleWarnings(whole)],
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
