import { relative } from 'node:path/posix';
import { catalogFromConfig } from '../../src/catalog/match.js';
import { findSetup } from '../../src/clients/setups.js';
import { bundledServers, findModel, simulate } from '../../src/index.js';
import { parsePolicy, planFor } from '../../src/policies/policies.js';
import { buildScenario } from '../../src/policies/scenario.js';
import { resolveSettings } from '../support/toy.js';
import { errorPercent } from './data.js';

const HOME = '/home/someone';

/** A machine that holds only these files, with a git repository in `project`. */
export function hostWith({ files, cwd = 'project', env = {} }) {
  const texts = new Map(
    Object.entries({ 'project/.git/HEAD': '', ...files }).map(([path, content]) => [
      path.startsWith('/') ? path : `${HOME}/${path}`,
      (typeof content === 'string' ? content : JSON.stringify(content)).replaceAll('$HOME', HOME),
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
    exists: (path) => texts.has(path) || under(path).length > 0,
  };
}

export const catalogOfSetup = (setup) => catalogFromConfig(findSetup(hostWith(setup)), bundledServers(), String);

/** What toolsim expects of a recorded setup's first request, and how far off its size is. */
export function checkSetup(setup) {
  const catalog = catalogOfSetup(setup);
  const { model, cache, deferred, policy } = simulate(catalog, { turns: 1 });
  const scenario = buildScenario(catalog, resolveSettings({}, catalog));
  const plan = planFor(scenario, parsePolicy(policy, 'policy', 10));
  const tools = scenario.toolset.tools.filter(({ role }) => role === 'mcp');
  const serverToolsUpFront = tools.filter(({ id }) => plan.upFront[id]).length;
  const { openingTokens, ...recorded } = setup.sent;
  return {
    predicted: { model, deferred, serverTools: tools.length, serverToolsUpFront, cache },
    recorded: { ...recorded, model: findModel(recorded.model).id },
    error: errorPercent(plan.openingTokens, openingTokens),
  };
}
