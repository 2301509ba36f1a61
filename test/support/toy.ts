// A provider and a catalog with round figures, so that a ledger can be worked out with a pencil.

import { loadCatalog, parseCatalog } from '../../src/index.js';
import { resolveQuestion } from '../../src/studies/shared/question.js';

/** The same number of tokens under every tokenizer, at four characters each. */
export const size = (tokens) => ({ new: tokens, old: tokens, o200k: tokens, chars: 4 * tokens });

/** A write costs $12.50 for 5 minutes, or $20 for an hour. */
export const MODEL = {
  id: 'toy-model',
  usdPerMillionTokens: { input: 10, read: 1, output: 50 },
  windowTokens: 1_000_000,
  cacheMinimumTokens: 1000,
  preambleTokens: 0,
  generation: 'new',
};

/** It sends 2,000 tokens of system text. When deferring it adds a search tool of 100, and a heading of 10. */
export const CLIENT = {
  version: 2,
  id: 'toy-client',
  naming: 'mcp',
  searches: ['select', 'keyword'],
  listsNames: true,
  auto: { allowanceTokens: 500, fallbackCharsPerToken: 2.5 },
  results: { maxChars: 50_000, maxTokens: 25_000, mostLiftedChars: 500_000, keptTokens: size(400) },
  baselines: [
    {
      model: 'toy-model',
      systemTokens: size(2000),
      firstMessageTokens: { eager: size(0), lazy: size(10) },
      builtinTools: [{ name: 'Find', role: 'search', tokens: size(100), nameTokens: size(1) }],
    },
  ],
};

export const TOY = { client: CLIENT, model: MODEL, tokenizer: 'o200k', searchTokens: 20 };

/** A profile from `{ server: { tool: tokens } }`. A name is 4 tokens, and so 5 in the list of names. */
function sizedProfile(servers, extra = {}, nameTokens = 4) {
  const toolOf = ([name, tokens]) => {
    const rendered = (named) => ({ name: size(named), whole: size(tokens), textChars: 0 });
    const parts = { name: size(1), description: size(0), schema: size(tokens) };
    return {
      name,
      parts,
      sizes: { bare: rendered(1), mcp: rendered(nameTokens) },
      description: {},
      arguments: [],
      ...extra[name],
    };
  };
  return {
    format: 'toolsim-profile',
    version: 2,
    servers: Object.entries(servers).map(([name, tools]) => ({
      name,
      hasResources: false,
      tools: Object.entries(tools).map(toolOf),
    })),
  };
}

/** A profile of one tool whose size is only an estimate. */
export function estimatedProfile(tokens) {
  const whole = { ...size(tokens), estimated: ['new', 'old', 'o200k'] };
  return sizedProfile({ shop: { buy: tokens } }, { buy: { sizes: { mcp: { name: size(4), whole, textChars: 0 } } } });
}

export const resolveSettings = (options, catalog = loadCatalog([])) => resolveQuestion(catalog, options).settings;

export const sizedCatalog = (...args) => parseCatalog(sizedProfile(...args));

/** Eager opens at 12,000 tokens, and lazy at 2,000 + 100 + 10 + 3 × 5 = 2,125. */
export const SHOP = sizedCatalog({ shop: { buy: 3000, sell: 1000 }, mail: { send: 6000 } });

/** A call whose output is 50 tokens, with the name. */
export const call = (tool, resultTokens = 200, rest = {}) => ({ tool, argumentTokens: 46, resultTokens, ...rest });
export const turn = (calls = [], rest = {}) => ({ promptTokens: 75, calls, replyTokens: 30, ...rest });

/** A full-text tool whose arguments are `{ name: description }`. */
export function tool(name, description = '', parameters = {}, rest = {}) {
  const properties = Object.entries(parameters).map(([key, text]) => [key, { type: 'string', description: text }]);
  return { name, description, inputSchema: { type: 'object', properties: Object.fromEntries(properties) }, ...rest };
}

export const serverOf = (tools, rest = {}) => parseCatalog({ server: 's', tools, ...rest });
