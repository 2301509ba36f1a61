import { groups } from 'd3-array';
import { VERSIONS } from '../base/validate.js';
import type { JsonObject } from '../base/values.js';
import { CATALOG_FORMAT } from '../catalog/profile-format.js';
import { splitSentName } from '../catalog/sent-name.js';
import { ALWAYS_LOAD_KEY } from '../catalog/tool-shapes.js';
import { baselineFor } from '../clients/baseline.js';
import { builtinsWithRole, findClient, productOf } from '../clients/clients.js';
import { clientAtVersion, type Product } from '../clients/product.js';
import { DEFAULT_CLIENT, PLAIN_CLIENT } from '../clients/products.js';
import { type BuiltinTool, CLIENT_FORMAT } from '../clients/records.js';
import { DEFAULT_MODEL, readClaudeName } from '../providers/anthropic/models.js';
import { findModel, lookUpModel } from '../providers/providers.js';
import { combineSizes, measure, sumSizes } from '../tokens/size.js';
import { isBuiltin, type Observation, SEARCH_TOOL } from './observation.js';

const RESOURCE_TOOLS = builtinsWithRole(findClient(DEFAULT_CLIENT), 'resources');

function upFrontNames(observation: Observation | undefined): Set<string> {
  return new Set(observation?.tools.flatMap(({ state, definition }) => (state === 'up-front' ? definition.name : [])));
}

/** The servers in an eager request. What the lazy one still sends up front is pinned. */
export function catalogFrom(eager: Observation, lazy: Observation | undefined): JsonObject {
  const pinned = upFrontNames(lazy);
  const hasResources = eager.tools.some(({ definition }) => RESOURCE_TOOLS.includes(definition.name));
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
  return { format: CATALOG_FORMAT, version: VERSIONS.catalog, servers };
}

/** The nearest bundled client's rules, with a baseline measured from one eager and one lazy first request. */
export function clientRecordFrom(eager: Observation, lazy: Observation): JsonObject {
  const { clientVersion } = eager;
  const builtins = [...eager.tools, ...lazy.tools.filter(({ definition }) => definition.name === SEARCH_TOOL)].filter(
    ({ definition }) => isBuiltin(lazy, definition.name),
  );
  const base = clientVersion
    ? clientAtVersion(productOf(DEFAULT_CLIENT) as Product, clientVersion)
    : findClient(builtins.length > 0 ? DEFAULT_CLIENT : PLAIN_CLIENT);
  const core = upFrontNames(lazy);
  const builtinTools = builtins.map(({ definition: { name }, size }): BuiltinTool => {
    const role =
      name === SEARCH_TOOL
        ? 'search'
        : core.has(name)
          ? 'core'
          : RESOURCE_TOOLS.includes(name)
            ? 'resources'
            : 'deferrable';
    return { name, role, tokens: size, nameTokens: measure(name) };
  });

  // The simulator adds the lines of server and resource tools itself.
  const addedNames = eager.tools
    .map(({ definition }) => definition.name)
    .filter((name) => !core.has(name) && (splitSentName(name) || RESOURCE_TOOLS.includes(name)));
  const addedLines = sumSizes(base.listsNames ? addedNames.map((name) => measure(`\n${name}`)) : []);
  const lazyTokens = combineSizes(
    [lazy.text.system, lazy.text.client, addedLines, eager.text.system, eager.text.client],
    (system, client, added, eagerSystem, eagerClient) => Math.max(eagerClient, system + client - added - eagerSystem),
  );
  const baseline = {
    ...baselineFor(base, lookUpModel(eager.model) ?? findModel(DEFAULT_MODEL)),
    model: readClaudeName(eager.model).id,
    systemTokens: eager.text.system,
    firstMessageTokens: { eager: eager.text.client, lazy: lazyTokens },
    holdsInstructionsOf: eager.serversWithInstructions,
    builtinTools,
  };
  return {
    ...base,
    format: CLIENT_FORMAT,
    version: VERSIONS.client,
    id: `${clientVersion ? `${DEFAULT_CLIENT}-${clientVersion}` : base.id}-measured`,
    asOf: new Date().toISOString().slice(0, 10),
    source: `toolsim listen, with the rules of ${base.id}`,
    builtinWords: undefined,
    baselines: [baseline],
  };
}
