import { formatCount, formatShort, listAll } from '../../base/format.js';
import { hasText } from '../../catalog/catalog.js';
import { type Scenario, shipsSearch } from '../../policies/scenario.js';
import { takesExactNames } from '../../search/search.js';
import type { Tokenizer } from '../../tokens/size.js';
import { serverTools } from '../../vendors/toolset.js';
import { idleWarnings } from './idle-settings.js';

/** What every result says about itself. */
export interface ResultContext {
  readonly client: string;
  readonly model: string;
  readonly tokenizer: Tokenizer;
  readonly search: string;
  readonly windowTokens: number;
  readonly servers: readonly string[];
  readonly toolCount: number;
  /** Some servers could not be sized, so the figures are too low. */
  readonly incomplete: boolean;
  /** What a reader must know to read the figures rightly. */
  readonly notes: readonly string[];
  /** Problems with the input. */
  readonly warnings: readonly string[];
}

/** @param idle The warnings on settings that have no effect, where a study has more scenarios than this one. */
export function contextOf(scenario: Scenario, idle = idleWarnings(scenario)): ResultContext {
  const { toolset, search, windowTokens, settings } = scenario;
  const { catalog, client, model, baseline } = toolset;
  const tools = serverTools(toolset);
  const capturedCap = client.caps && catalog.setup?.descriptionCap;
  const notes = [
    ...catalog.missing.map(({ name, reason }) => `Incomplete: ${name} is left out (${reason}).`),
    ...(catalog.notes ?? []),
    ...catalog.servers.flatMap(({ name, source }) => (source?.note ? `${name}: ${source.note}` : [])),
    baseline.model !== model.id &&
      `${client.id} has no recorded baseline for ${model.id}; the nearest, ${baseline.model}, stands in.`,
    pairingNote(scenario),
    settings.window === undefined && describeWindow(scenario),
    settings.descriptionCap === undefined &&
      capturedCap !== undefined &&
      `Descriptions are cut at ${formatCount(capturedCap)} characters, as the captured settings say.`,
    !model.supportsToolSearch && `${model.id} has no tool search, so every policy is eager.`,
    tools.some(({ source }) => !hasText(source)) && (search.profileNote ?? false),
  ];
  return {
    client: client.id,
    model: model.id,
    tokenizer: toolset.tokenizer,
    search: search.name,
    windowTokens,
    servers: catalog.servers.map(({ name }) => name),
    toolCount: tools.length,
    incomplete: catalog.missing.length > 0,
    notes: notes.filter((note) => note !== false),
    warnings: [
      ...catalog.warnings,
      ...toolset.warnings,
      ...unusedQueries(scenario),
      ...idle,
      ...(catalog.servers.some(({ tools }) => tools.length > 0) ? [] : ['There are no server tools in this study.']),
    ],
  };
}

/** Says so where the client does not ship the search. */
export function pairingNote(scenario: Scenario): string | false {
  const { id, searches } = scenario.toolset.client;
  return (
    !shipsSearch(scenario) &&
    `${id} with ${scenario.search.name} search is hypothetical: it ships ${listAll(searches)}.`
  );
}

function describeWindow({ toolset: { client, model }, windowTokens }: Scenario): string | false {
  const [used, listed] = [windowTokens, model.windowTokens].map(formatShort);
  return windowTokens < model.windowTokens
    ? `${client.id} holds ${model.id} to a ${used} window; add [1m] to the model for its ${listed}.`
    : windowTokens > model.windowTokens && `[1m] gives a ${used} window, but ${model.id} is listed with ${listed}.`;
}

function unusedQueries({ settings, search, queries }: Scenario): string[] {
  if (!settings.queries) return [];
  if (takesExactNames(search))
    return [`${search.name} takes exact names, so the labelled queries apply only under another --search.`];
  return queries.labelledTools === 0 ? ['No labelled query expects a tool of this catalog, so none is used.'] : [];
}
