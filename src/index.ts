export { InputError } from './base/error.js';
export { LIMITS } from './base/limits.js';
export { bundledServers } from './catalog/bundled.js';
export type { Catalog, Server, Tool } from './catalog/catalog.js';
export { identifyServers } from './catalog/match.js';
export { mergeCatalogs } from './catalog/merge.js';
export { parseCatalog } from './catalog/parse.js';
export { formatProfile } from './catalog/profile-format.js';
export type { Setup } from './catalog/setup.js';
export { findClient, parseClient } from './clients/clients.js';
export type { History } from './clients/history.js';
export { profileCatalog } from './clients/profile.js';
export type { Client } from './clients/records.js';
export type { LedgerRow } from './engine/ledger.js';
export { priceRequest, ratesOf } from './engine/price.js';
export type { Estimate, Saving } from './engine/statistics.js';
export { loadCatalog, loadProject, loadSetup } from './files/catalogs.js';
export { explorerPage } from './files/explorer.js';
export { loadQueries, loadRankings } from './files/queries.js';
export { type SweepFolder, writeSweep } from './files/sweep-folder.js';
export { loadHistory } from './files/transcripts.js';
export type { Components } from './policies/plan.js';
export { buildPlan, type Plan, type PlanChoices } from './policies/plan.js';
export type { Policy } from './policies/policy.js';
export type { Scenario } from './policies/scenario.js';
export type { Model } from './providers/model-record.js';
export { findModel, parseModel } from './providers/providers.js';
export type { BilledTokens as Usage } from './providers/usage.js';
export { comparisonChart, simulationChart } from './report/charts/study-charts.js';
export { sweepCharts } from './report/charts/sweep-charts.js';
export { comparisonCsv, ledgerCsv } from './report/csv.js';
export { formatComparison } from './report/text/compare.js';
export type { LabelledQuery } from './search/labelled-queries.js';
export { type SearchFunction, searchBy } from './search/own-search.js';
export type { Ranker, Searchable } from './search/ranker.js';
export { SearchError } from './search/ranker.js';
export type { Search } from './search/search.js';
export { type Experiment, parseExperiment } from './settings/experiment.js';
export type { Options } from './settings/settings.js';
export { type Advice, type AdviseOptions, advise } from './studies/advise/advise.js';
export { type CompareOptions, type Comparison, compare } from './studies/compare/compare.js';
export { type Count, type CountOptions, count } from './studies/count.js';
export { type Lint, type LintOptions, lint } from './studies/lint/lint.js';
export type { Finding } from './studies/lint/rule.js';
export { fitWorkload } from './studies/replay/fit-workload.js';
export { type Replay, type ReplayOptions, replay } from './studies/replay/replay.js';
export {
  measureRecall,
  type Recall,
  type SearchResult,
  search,
  seededQueries,
  type ToolReference,
} from './studies/search.js';
export type { PolicyResult } from './studies/shared/policy-result.js';
export type { StudyOptions } from './studies/shared/question.js';
export { type SimulateOptions, type Simulation, simulate } from './studies/simulate.js';
export { type BreakEven, findBreakEvens } from './studies/sweep/break-even.js';
export { type Cell, type CellResult, Sweep } from './studies/sweep/sweep.js';
export { changeCatalog } from './studies/whatif/catalog-change.js';
export { type WhatIf, type WhatIfOptions, whatIf } from './studies/whatif/whatif.js';
export { parseScript, type Script } from './workload/script.js';
