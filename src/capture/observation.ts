import { sum } from 'd3-array';
import { at } from '../base/collections.js';
import { asArray, asObject, asText, type JsonObject } from '../base/values.js';
import { safeName, splitSentName } from '../catalog/sent-name.js';
import { builtinNames } from '../clients/baseline.js';
import { builtinsWithRole, findClient } from '../clients/clients.js';
import { DEFAULT_CLIENT } from '../clients/products.js';
import type { Definition } from '../clients/rendering.js';
import type { Components } from '../policies/plan.js';
import { DEFAULT_MODEL } from '../providers/anthropic/models.js';
import { findModel, lookUpModel } from '../providers/providers.js';
import { encodingOf, measure, type Size, sumSizes, type Tokenizer, tokensIn } from '../tokens/size.js';

export interface ObservedTool {
  readonly definition: Definition;
  readonly size: Size;
  /** `deferred` tools are sent with `defer_loading`, and are not in context until a search returns them. */
  readonly state: 'up-front' | 'deferred' | 'loaded';
}

/** One Messages request, reduced to its tools and its sizes. It holds none of the request's prompts. */
export interface Observation {
  readonly model: string;
  /** From the User-Agent of Claude Code. */
  readonly clientVersion: string | undefined;
  readonly isClaudeCode: boolean;
  readonly isLazy: boolean;
  readonly isFirstRequest: boolean;
  readonly tools: readonly ObservedTool[];
  readonly listedNames: readonly string[];
  readonly serversWithInstructions: readonly string[];
  /** `client` is the text that the client adds to the messages, the list of names included. */
  readonly text: Readonly<Record<'system' | 'client' | 'names' | 'conversation', Size>>;
}

/** The client's stand-in for "no deferred tool is loaded", which is never in context. */
const PLACEHOLDER = 'DeferredToolPlaceholder';
const NAME_LIST = /deferred tools.{0,400}:\n((?:[\w-]+(?:\n|$))+)/g;

function blocksOf(content: unknown): JsonObject[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : asArray(content).map(asObject);
}

function textsOf(block: JsonObject): string[] {
  if (block.type === 'tool_use' || block.type === 'server_tool_use')
    return [String(block.name), JSON.stringify(block.input ?? {})];
  return block.type === 'tool_result' ? blocksOf(block.content).flatMap(textsOf) : [asText(block.text) ?? ''];
}

export function observe(body: JsonObject, userAgent = ''): Observation {
  const messages = asArray(body.messages).map(asObject);
  const blocks = messages.flatMap(({ role, content }) =>
    blocksOf(content).map((block) => ({
      block,
      isClients: role === 'system' || /^\s*<system-reminder>/.test(asText(block.text) ?? ''),
    })),
  );
  const [clientTexts, conversation] = [true, false].map((wanted) =>
    blocks.flatMap(({ block, isClients }) => (isClients === wanted ? textsOf(block) : [])),
  ) as [string[], string[]];
  const nameLists = clientTexts.flatMap((text) => [...text.matchAll(NAME_LIST)].map((match) => at(match, 1)));
  const referenced = new Set([...JSON.stringify(messages).matchAll(/"tool_name":"([^"]+)"/g)].map((match) => match[1]));

  const given = asArray(body.tools).map(asObject);
  const defined = given.filter(({ name, input_schema }) => input_schema && name !== PLACEHOLDER);
  const definitions = defined.map(({ name, description, input_schema }) => ({
    name: String(name),
    description: asText(description) ?? '',
    input_schema: asObject(input_schema),
  }));
  const sizes = definitions.map(measure);
  const tokensOf = (texts: readonly string[]): Size => sumSizes(texts.map(measure));
  const servers = new Set(definitions.flatMap(({ name }) => splitSentName(name)?.server ?? []));
  const clientVersion = /^claude-(?:cli|code)\/(\d+\.\d+\.\d+)/.exec(userAgent)?.[1];
  const builtins = builtinNames(findClient(DEFAULT_CLIENT));
  return {
    model: String(body.model),
    clientVersion,
    isClaudeCode:
      clientVersion !== undefined ||
      definitions.some(({ name }) => name === SEARCH_TOOL || (servers.size > 0 && builtins.has(name))),
    isLazy: given.some(({ name, defer_loading }) => name === SEARCH_TOOL || defer_loading === true),
    isFirstRequest: messages.every(({ role }) => role !== 'assistant'),
    tools: definitions.map((definition, index) => ({
      definition,
      size: at(sizes, index),
      state:
        at(defined, index).defer_loading !== true
          ? 'up-front'
          : referenced.has(definition.name)
            ? 'loaded'
            : 'deferred',
    })),
    listedNames: nameLists.flatMap((list) => list.trim().split('\n')),
    serversWithInstructions: clientTexts
      .flatMap((text) => [...text.matchAll(/\n## (.+)\n/g)].map((match) => safeName(at(match, 1))))
      .filter((name) => servers.has(name)),
    text: {
      system: tokensOf(blocksOf(body.system).flatMap(textsOf)),
      client: tokensOf(clientTexts),
      names: tokensOf(nameLists),
      conversation: tokensOf(conversation),
    },
  };
}

/** Only Claude Code has built-ins. Any other client sends the tools of its user. */
export function isBuiltin({ isClaudeCode }: Observation, name: string): boolean {
  return isClaudeCode && !splitSentName(name);
}

/** The server tools that only one of the two runs has, as when a server had not yet connected. */
export function unmatchedTools(eager: Observation, lazy: Observation): string[] {
  const [first, second] = [eager, lazy].map(
    ({ tools, listedNames }) =>
      new Set([...tools.map(({ definition }) => definition.name), ...listedNames].filter(splitSentName)),
  ) as [Set<string>, Set<string>];
  return [...first, ...second].filter((name) => first.has(name) !== second.has(name));
}

export function componentsOf(observation: Observation, tokenizer: Tokenizer): Components {
  const { tools, text } = observation;
  const model = lookUpModel(observation.model) ?? findModel(DEFAULT_MODEL);
  const encoding = encodingOf(tokenizer, model.generation);
  const prose = (size: Size): number => tokensIn(size, encoding);
  const tokensOf = (select: (tool: ObservedTool) => boolean): number =>
    sum(tools.filter(select), ({ size }) => tokensIn(size, encoding));
  return {
    system:
      prose(text.system) +
      prose(text.client) -
      prose(text.names) +
      (tokenizer === 'claude' && tools.length > 0 ? model.preambleTokens : 0),
    builtins: tokensOf(({ state, definition }) => state === 'up-front' && isBuiltin(observation, definition.name)),
    names: prose(text.names),
    upFront: tokensOf(({ state, definition }) => state === 'up-front' && !isBuiltin(observation, definition.name)),
    loaded: tokensOf(({ state }) => state === 'loaded'),
    conversation: prose(text.conversation),
  };
}

/** The tool by which the default client searches. */
export const SEARCH_TOOL = builtinsWithRole(findClient(DEFAULT_CLIENT), 'search')[0];
