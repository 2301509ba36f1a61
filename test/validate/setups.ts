import { relative } from 'node:path/posix';
import { range } from 'd3-array';
import { catalogFromConfig } from '../../src/catalog/match.js';
import { safeName } from '../../src/catalog/sent-name.js';
import { findSetup } from '../../src/clients/setups.js';
import { bundledServers, findModel, identifyServers } from '../../src/index.js';
import { parsePolicy, planFor } from '../../src/policies/policies.js';
import { buildScenario, priceFactorOf } from '../../src/policies/scenario.js';
import { resolveQuestion } from '../../src/studies/shared/question.js';
import { errorPercent, RECORDED, readLines } from './data.js';

const HOME = '/home/someone';

/** A file is text, a document, or `{ $filler, count, before, after }`: one line repeated, with `{i}` counting up. */
function textFor(content) {
  if (typeof content === 'string') return content;
  if (!content.$filler) return JSON.stringify(content);
  const lines = range(content.count).map((index) => `${content.$filler.replace('{i}', index)}\n`);
  return (content.before ?? '') + lines.join('') + (content.after ?? '');
}

/** A machine that holds only these files, with a git repository in `project`. */
export function hostWith({ files, cwd = 'project', env = {} }) {
  const texts = new Map(
    Object.entries({ 'project/.git/HEAD': '', ...files }).map(([path, content]) => [
      path.startsWith('/') ? path : `${HOME}/${path}`,
      textFor(content).replaceAll('$HOME', HOME),
    ]),
  );
  const under = (folder) => [...texts.keys()].filter((path) => path.startsWith(`${folder}/`));
  const variables = Object.entries(env).map(([name, value]) => [name, value.replaceAll('$HOME', HOME)]);
  return {
    home: HOME,
    cwd: `${HOME}/${cwd}`,
    platform: 'linux',
    variables: { ANTHROPIC_API_KEY: 'placeholder', ...Object.fromEntries(variables) },
    readText: (path) => texts.get(path),
    list: (folder) => [...new Set(under(folder).map((path) => relative(folder, path).split('/')[0]))].sort(),
    walk: (folder, ending) => ({ files: under(folder).filter((path) => path.endsWith(ending)), skipped: [] }),
    exists: (path) => texts.has(path) || under(path).length > 0,
  };
}

/** The recordings served the hosted Notion server's tools at this address. */
const RECORDED_URL = 'http://127.0.0.1:8931/mcp';

export const catalogOfSetup = (setup) =>
  catalogFromConfig(findSetup(hostWith(setup), undefined, setup.client), bundledServers());

/** What toolsim expects of a recorded setup's first request, and how far off its size is. */
export function checkSetup(setup) {
  const found = catalogOfSetup(setup);
  const isHosted = JSON.stringify(setup.files).includes(RECORDED_URL) && found.missing.length > 0;
  const catalog = isHosted ? identifyServers(found, { notion: 'notion-hosted' }, bundledServers()) : found;
  const { settings, current } = resolveQuestion(catalog, { client: setup.client });
  const scenario = buildScenario(catalog, settings);
  const plan = planFor(scenario, parsePolicy(current.policy));
  const tools = scenario.toolset.tools.filter(({ role }) => role === 'mcp');
  const { priceModifiers = [], unseen } = catalog.setup;
  const all = {
    model: scenario.toolset.model.id,
    deferred: plan.deferred,
    serverTools: tools.length,
    serverToolsUpFront: tools.filter(({ id }) => plan.upFront[id]).length,
    cache: settings.cache,
    windowTokens: scenario.windowTokens,
    servers: catalog.servers.map(({ name }) => safeName(name)).sort(),
    compactsAt: scenario.compactAtTokens,
    speed: priceModifiers.includes('speed=fast') && 'fast',
    isRegional: priceModifiers.includes('endpoint=regional'),
  };
  const { openingTokens, modelId = '', ...sent } = setup.sent;
  const recorded = {
    ...sent,
    model: findModel(sent.model).id,
    ...(modelId && { isRegional: !modelId.startsWith('global.') }),
  };
  return {
    predicted: Object.fromEntries(Object.keys(recorded).map((key) => [key, all[key]])),
    recorded,
    // A hook's output cannot be known, so there the answer must say that it did not see it.
    error: unseen.includes('what SessionStart hooks add') ? 0 : errorPercent(plan.openingTokens, openingTokens),
  };
}

/** The same for Codex. Its own text is recorded only roughly, so that is held to 1% of the opening context. */
function checkCodexSetup(setup) {
  const { docs, docBytes, developerInstructionLines, serviceTier, ownTokens, ...recorded } = setup.right;
  let catalog = null;
  try {
    catalog = catalogOfSetup(setup);
  } catch {
    return { predicted: { loads: false }, recorded, error: 0 };
  }
  const { settings, current } = resolveQuestion(catalog, {});
  const scenario = buildScenario(catalog, settings);
  const plan = planFor(scenario, parsePolicy(current.policy));
  const all = {
    servers: catalog.servers.map(({ name }) => name).sort(),
    model: catalog.setup.unpricedModel ?? scenario.toolset.model.id,
    deferred: plan.deferred,
    windowTokens: scenario.windowTokens,
    priceFactor: priceFactorOf(catalog, settings),
  };
  return {
    predicted: Object.fromEntries(Object.keys(recorded).map((key) => [key, all[key]])),
    recorded,
    error: (100 * Math.abs(scenario.fixed.ownTokens - (ownTokens ?? 0))) / plan.openingTokens,
  };
}

export const checkAllSetups = () => [
  ...['setups', 'more-setups', 'setups-2']
    .flatMap((name) => readLines(`${RECORDED}/${name}.jsonl`))
    .map((setup) => ({ name: setup.name, ...checkSetup(setup) })),
  ...readLines(`${RECORDED}/codex-setups.jsonl`).map((setup) => ({
    name: `Codex ${setup.name}`,
    ...checkCodexSetup(setup),
  })),
];
