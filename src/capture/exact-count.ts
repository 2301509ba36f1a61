import Anthropic from '@anthropic-ai/sdk';
import { group } from 'd3-array';
import { at } from '../base/collections.js';
import { InputError } from '../base/error.js';
import { plural } from '../base/format.js';
import { type Catalog, hasText, type ProfiledTool, type RenderedSize, type Tool, toolKey } from '../catalog/catalog.js';
import { countTokens } from '../tokens/size.js';
import { renderingOf } from '../vendors/clients.js';
import { profileCatalog } from '../vendors/profile.js';
import { sentTools } from '../vendors/sent-tools.js';
import { definitionsOf } from '../vendors/sizing.js';
import type { Toolset } from '../vendors/toolset.js';
import type { Definition } from '../vendors/vendor.js';
import { inParallel } from './in-parallel.js';

const REQUESTS_AT_ONCE = 4;
const RETRIES = 4;
const PLACE = 'count --exact';
const probe = (digit: number): Definition => ({
  name: `toolsim_probe_${digit}`,
  description: 'Probe.',
  input_schema: { type: 'object' },
});

export interface ExactCount {
  /** A profile whose sizes, for this client and tokenizer generation, are Claude's own. */
  readonly catalog: Catalog;
  readonly preambleTokens: number;
}

/**
 * Asks the API's counter for each definition. A tool's count is what it adds to a request that already has a probe
 * tool, so the preamble is charged to none.
 */
export async function countExactly(
  toolset: Toolset,
  onProgress?: (done: number, total: number) => void,
): Promise<ExactCount> {
  const { catalog, client, model } = toolset;
  const rendering = renderingOf(client);
  const jobs = sentTools(catalog, client).sent.flatMap(({ server, tool }) => {
    if (!hasText(tool))
      throw new InputError(
        PLACE,
        `${server.name} is a profile, which has no text to send`,
        'Give its full dump, or run toolsim capture.',
      );
    const key = toolKey({ server: server.name, name: tool.name });
    const { upFront, loaded } = definitionsOf(tool, rendering.sentName(server.name, tool.name, false), client);
    return [
      { key, cap: client.caps?.description, definition: upFront },
      ...(loaded === upFront ? [] : [{ key, cap: client.caps?.loadedDescription, definition: loaded }]),
    ];
  });

  const count = createCounter(model.id);
  const withProbe = await count([probe(1)]);
  const [withNone, withTwo] = await Promise.all([count([]), count([probe(1), probe(2)])]);
  let done = 0;
  const counts = await inParallel(jobs, REQUESTS_AT_ONCE, async ({ definition }) => {
    const tokens = (await count([probe(1), definition])) - withProbe;
    if (tokens <= 0)
      throw new InputError(PLACE, `the counter gave ${definition.name} no tokens`, 'Check ANTHROPIC_BASE_URL.');
    onProgress?.(++done, jobs.length);
    return tokens;
  });

  const exact = group(
    jobs.map(({ key, cap }, index) => ({ key, cap, tokens: at(counts, index) })),
    ({ key }) => key,
  );
  const withCounts = (server: string, given: Tool): Tool => {
    const tool = given as ProfiledTool;
    let sizes = tool.sizes[rendering.name] as RenderedSize;
    for (const { cap = sizes.textChars, tokens } of exact.get(toolKey({ server, name: tool.name })) ?? []) {
      const counted = { ...(sizes.cuts?.[cap] ?? sizes.whole), [model.generation]: tokens };
      sizes =
        cap < sizes.textChars ? { ...sizes, cuts: { ...sizes.cuts, [cap]: counted } } : { ...sizes, whole: counted };
    }
    return { ...tool, sizes: { ...tool.sizes, [rendering.name]: sizes } };
  };
  const agreeing = jobs.filter(({ definition }, index) => countTokens(definition, model.generation) === counts[index]);
  const profile = profileCatalog(catalog, Object.values(client.caps ?? {}));
  return {
    catalog: {
      ...profile,
      notes: [
        ...(profile.notes ?? []),
        `These are the API's own counts. The offline count is the same for ${agreeing.length} of ${plural(jobs.length, 'definition')}.`,
      ],
      servers: profile.servers.map((server) => ({
        ...server,
        tools: server.tools.map((tool) => withCounts(server.name, tool)),
      })),
    },
    preambleTokens: withProbe - withNone - (withTwo - withProbe),
  };
}

function createCounter(model: string): (tools: readonly Definition[]) => Promise<number> {
  const { ANTHROPIC_API_KEY: apiKey, ANTHROPIC_AUTH_TOKEN: authToken } = process.env;
  if (!apiKey && !authToken)
    throw new InputError(PLACE, 'ANTHROPIC_API_KEY is not set', 'Set it, or leave out --exact to count offline.');
  const api = new Anthropic({ maxRetries: RETRIES, logLevel: 'off' });
  return async (tools) => {
    const request = {
      model,
      messages: [{ role: 'user' as const, content: '.' }],
      ...(tools.length > 0 && { tools: tools as Anthropic.Tool[] }),
    };
    const reply = await api.messages.countTokens(request).catch((error: unknown) => {
      throw explain(error, tools.at(-1)?.name, [apiKey, authToken]);
    });
    if (!Number.isInteger(reply?.input_tokens))
      throw new InputError(PLACE, 'the reply holds no input_tokens', 'Check ANTHROPIC_BASE_URL.');
    return reply.input_tokens;
  };
}

function explain(error: unknown, tool: string | undefined, keys: readonly (string | undefined)[]): InputError {
  if (!(error instanceof Anthropic.APIError) || error.status === undefined)
    return new InputError(PLACE, 'the API could not be reached', 'Check the network, the key and ANTHROPIC_BASE_URL.');
  if (error.status === 401 || error.status === 403)
    return new InputError(PLACE, `the API refused the key (HTTP ${error.status})`, 'Check ANTHROPIC_API_KEY.');
  if (error.status === 429)
    return new InputError(
      PLACE,
      `the rate limit (HTTP 429) held through ${RETRIES} retries`,
      'Wait a minute, or count fewer servers at a time.',
    );
  const said = keys.reduce<string>(
    (text, key) => (key ? text.replaceAll(key, '***') : text),
    String(Object(error.error).error?.message ?? 'no reason given'),
  );
  return new InputError(
    PLACE,
    `the API answered HTTP ${error.status} for ${tool ?? 'a request with no tools'} (${said.slice(0, 300)})`,
    'Check the model and that definition, or try again later.',
  );
}
