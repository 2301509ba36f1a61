// Which tools OpenCode keeps from the model, as recorded from 1.19.6.

import { asObject, isObject, type JsonObject } from '../../base/values.js';
import { valuesAt } from '../layered-setup.js';

/** The permission for editing covers these tools. */
const EDITING_TOOLS = ['edit', 'write', 'apply_patch'];

/** Merges tables at every depth. A later value wins, but a key stays where it first stood, and so does its rule. */
function merged(tables: readonly JsonObject[]): JsonObject {
  const values = new Map<string, unknown>();
  for (const [key, value] of tables.flatMap(Object.entries)) {
    const earlier = values.get(key);
    values.set(key, isObject(earlier) && isObject(value) ? merged([earlier, value]) : value);
  }
  return Object.fromEntries(values);
}

/** A single word, such as "deny", is a rule for everything. */
const asRules = (given: unknown): JsonObject => (typeof given === 'string' ? { '*': given } : asObject(given));

/** The switches under `tools` are an older way to write permissions, and lose to those under `permission`. */
function permissionsIn(holders: readonly JsonObject[]): JsonObject {
  const switches = Object.entries(merged(holders.map(({ tools }) => asObject(tools)))).map(([name, isOn]) => [
    name === 'write' || name === 'patch' ? 'edit' : name,
    isOn ? 'allow' : 'deny',
  ]);
  return merged([Object.fromEntries(switches), ...holders.map(({ permission }) => asRules(permission))]);
}

/** Each definition of an agent, the weakest first: in the settings, in files of its own, and under the older key `mode`. */
export function definitionsOf(
  agent: string,
  settings: readonly JsonObject[],
  ownFiles: readonly JsonObject[],
): JsonObject[] {
  const under = (key: string): JsonObject[] => valuesAt(settings, key, agent).map(asObject).reverse();
  return [...under('agent'), ...ownFiles, ...under('mode')];
}

/** Patterns for the tools that are off, in the order in which they apply. One with `!` is switched on again. */
export function deniedIn(settings: readonly JsonObject[], agent: readonly JsonObject[]): string[] {
  return [permissionsIn(settings.toReversed()), merged(agent.map((own) => permissionsIn([own])))]
    .flatMap(Object.entries)
    .flatMap(([pattern, rules]) => {
      // A tool is still sent unless its last rule denies every use of it.
      const [use, action] = Object.entries(asRules(rules)).at(-1) ?? [];
      const isOff = use === '*' && action === 'deny';
      return (pattern === 'edit' ? EDITING_TOOLS : [pattern]).map((name) => (isOff ? name : `!${name}`));
    });
}
