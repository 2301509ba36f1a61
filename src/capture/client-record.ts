import { groups, sum } from 'd3-array';
import { at } from '../base/collections.js';
import { FORMAT_VERSION } from '../base/validate.js';
import type { JsonObject } from '../base/values.js';
import { splitSentName } from '../catalog/parse.js';
import { CATALOG_FORMAT } from '../catalog/profile-format.js';
import { ALWAYS_LOAD_KEY } from '../catalog/tool-shapes.js';
import { countO200k } from '../tokens/o200k.js';
import { clientForVersion, loadEffectOfVersion, RESOURCE_TOOL, SEARCH_TOOL } from '../vendors/anthropic/clients.js';
import { DEFAULT_MODEL, readClaudeName } from '../vendors/anthropic/models.js';
import { baselineFor, DEFAULT_CLIENT, findClient } from '../vendors/clients.js';
import { findModel, lookUpModel } from '../vendors/models.js';
import { type BuiltinTool, CLIENT_FORMAT } from '../vendors/records.js';
import { isBuiltin, type Observation } from './observation.js';

function upFrontNames(observation: Observation | undefined): Set<string> {
  return new Set(observation?.tools.flatMap(({ state, definition }) => (state === 'up-front' ? definition.name : [])));
}

/** The servers in an eager request. What the lazy one still sends up front is pinned. */
export function catalogFrom(eager: Observation, lazy: Observation | undefined): JsonObject {
  const pinned = upFrontNames(lazy);
  const hasResources = eager.tools.some(({ definition }) => RESOURCE_TOOL.test(definition.name));
  const own = eager.tools
    .filter(({ definition }) => !isBuiltin(eager, definition.name))
    .map(({ definition }) => ({ definition, sent: splitSentName(definition.name) }));
  const servers = groups(own, ({ sent }) => sent?.server ?? 'app').map(([server, tools]) => ({
    server,
    // A request does not say which server has resources, only that one does.
    capabilities: hasResources ? { resources: {} } : {},
    tools: tools.map(({ definition, sent }) => ({
      name: sent?.name ?? definition.name,
      description: definition.description,
      inputSchema: definition.input_schema,
      _meta: pinned.has(definition.name) ? { [ALWAYS_LOAD_KEY]: true } : undefined,
    })),
  }));
  return { format: CATALOG_FORMAT, version: FORMAT_VERSION, servers };
}

/** The nearest bundled client's rules, with a baseline measured from one eager and one lazy first request. */
export function clientRecordFrom(eager: Observation, lazy: Observation): JsonObject {
  const { clientVersion } = eager;
  const builtins = [...eager.tools, ...lazy.tools.filter(({ definition }) => definition.name === SEARCH_TOOL)].filter(
    ({ definition }) => isBuiltin(lazy, definition.name),
  );
  const base = clientVersion
    ? clientForVersion(clientVersion)
    : findClient(builtins.length > 0 ? DEFAULT_CLIENT : 'api');
  const core = upFrontNames(lazy);
  const nameTokens = countO200k(builtins.map(({ definition }) => definition.name));
  const builtinTools = builtins.map(
    ({ definition: { name }, size: { tokens, spacedTokens, chars } }, index): BuiltinTool => {
      const role =
        name === SEARCH_TOOL
          ? 'search'
          : core.has(name)
            ? 'core'
            : RESOURCE_TOOL.test(name)
              ? 'resources'
              : 'deferrable';
      return { name, role, tokens, spacedTokens, chars, nameTokens: at(nameTokens, index) };
    },
  );

  // The simulator adds the lines of server and resource tools itself.
  const addedNames = eager.tools
    .map(({ definition }) => definition.name)
    .filter((name) => !core.has(name) && (splitSentName(name) || RESOURCE_TOOL.test(name)));
  const addedLineTokens = base.listsNames ? sum(countO200k(addedNames), (tokens) => tokens + 1) : 0;
  const lazyTokens = lazy.text.system - eager.text.system + lazy.text.client - addedLineTokens;
  const baseline = {
    ...baselineFor(base, lookUpModel(eager.model) ?? findModel(DEFAULT_MODEL)),
    model: readClaudeName(eager.model).id,
    systemTokens: eager.text.system,
    firstMessageTokens: { eager: eager.text.client, lazy: Math.max(eager.text.client, lazyTokens) },
    holdsInstructionsOf: eager.serversWithInstructions,
    builtinTools,
  };
  return {
    ...base,
    format: CLIENT_FORMAT,
    version: FORMAT_VERSION,
    id: `${clientVersion ? `${DEFAULT_CLIENT}-${clientVersion}` : base.id}-measured`,
    asOf: new Date().toISOString().slice(0, 10),
    source: `toolsim listen, with the rules of ${base.id}`,
    load: loadEffectOfVersion(clientVersion),
    baselines: [baseline],
  };
}
