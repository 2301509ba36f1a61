import { setTimeout } from 'node:timers/promises';
import { group } from 'd3-array';
import { at } from '../base/collections.js';
import { InputError } from '../base/error.js';
import { plural } from '../base/format.js';
import { asObject } from '../base/values.js';
import { type Catalog, hasText, type ProfiledTool, type RenderedSize, type Tool, toolKey } from '../catalog/catalog.js';
import { renderingOf } from '../clients/clients.js';
import { profileCatalog } from '../clients/profile.js';
import type { Definition } from '../clients/rendering.js';
import { sentTools } from '../clients/sent-tools.js';
import { definitionsOf } from '../clients/sizing.js';
import type { Toolset } from '../clients/toolset.js';
import { countTokens } from '../tokens/size.js';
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
  const { ANTHROPIC_API_KEY: apiKey, ANTHROPIC_AUTH_TOKEN: authToken, ANTHROPIC_BASE_URL: base } = process.env;
  if (!apiKey && !authToken)
    throw new InputError(PLACE, 'ANTHROPIC_API_KEY is not set', 'Set it, or leave out --exact to count offline.');
  const url = `${(base || 'https://api.anthropic.com').replace(/\/+$/, '')}/v1/messages/count_tokens`;
  const headers: Record<string, string> = { 'content-type': 'application/json', 'anthropic-version': '2023-06-01' };
  if (apiKey) headers['x-api-key'] = apiKey;
  if (authToken) headers.authorization = `Bearer ${authToken}`;
  return async (tools) => {
    const body = JSON.stringify({
      model,
      messages: [{ role: 'user', content: '.' }],
      ...(tools.length > 0 && { tools }),
    });
    for (let retry = 0; ; retry++) {
      // A redirect would carry the key to another address.
      const response = await fetch(url, {
        method: 'POST',
        headers,
        body,
        redirect: 'error',
        signal: AbortSignal.timeout(60_000),
      }).catch(() => {
        throw new InputError(
          PLACE,
          'the API could not be reached',
          'Check the network, the key and ANTHROPIC_BASE_URL.',
        );
      });
      const { status, ok } = response;
      const reply = asObject(await response.json().catch(() => undefined));
      if (ok && Number.isInteger(reply.input_tokens)) return reply.input_tokens as number;
      if (ok) throw new InputError(PLACE, 'the reply holds no input_tokens', 'Check ANTHROPIC_BASE_URL.');
      if (retry === RETRIES || (status !== 429 && status < 500))
        throw explain(status, asObject(reply.error).message, tools.at(-1)?.name, [apiKey, authToken]);
      await setTimeout(
        1000 * Math.min(60, Number.parseFloat(response.headers.get('retry-after') ?? `${2 ** retry / 2}`) || 0),
      );
    }
  };
}

function explain(
  status: number,
  message: unknown,
  tool: string | undefined,
  keys: readonly (string | undefined)[],
): InputError {
  if (status === 401 || status === 403)
    return new InputError(PLACE, `the API refused the key (HTTP ${status})`, 'Check ANTHROPIC_API_KEY.');
  if (status === 429)
    return new InputError(
      PLACE,
      `the rate limit (HTTP 429) held through ${RETRIES} retries`,
      'Wait a minute, or count fewer servers at a time.',
    );
  const said = keys.reduce<string>(
    (text, key) => (key ? text.replaceAll(key, '***') : text),
    String(message ?? 'no reason given'),
  );
  return new InputError(
    PLACE,
    `the API answered HTTP ${status} for ${tool ?? 'a request with no tools'} (${said.slice(0, 300)})`,
    'Check the model and that definition, or try again later.',
  );
}
