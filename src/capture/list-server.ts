import {
  Client,
  extractWWWAuthenticateParams,
  SSEClientTransport,
  type StandardSchemaV1,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { messageOf } from '../base/error.js';
import { LIMITS } from '../base/limits.js';
import { asArray, asObject, asText, type JsonObject } from '../base/values.js';
import { packageVersion } from '../files/package.js';
import { ByteBudget } from './byte-budget.js';
import type { Endpoint, Launch, Program } from './launch.js';
import { type Fetch, fetchFor, helperHeaders } from './remote.js';
import { type SignInOptions, signIn } from './sign-in.js';
import { GroupTransport } from './stdio-transport.js';

export interface Listing {
  readonly version: string | undefined;
  readonly capabilities: JsonObject;
  readonly instructions: string | undefined;
  readonly tools: readonly unknown[];
  readonly warning?: string;
}

/** A failure whose message is safe to show. */
export class ListingError extends Error {}

/** The SDK's schema for a tool rejects the nulls that many servers write, and reorders keys. */
const AS_SENT: StandardSchemaV1<unknown, JsonObject> = {
  '~standard': { version: 1, vendor: 'toolsim', validate: (value) => ({ value: asObject(value) }) },
};
const LONGEST_CAUSE_CHARS = 300;
/** The deadline is our own signal, so the SDK's per-request one is put out of the way. */
const NO_TIMEOUT = 2 ** 31 - 1;

interface Attempt {
  readonly transport: Transport;
  readonly mode: 'legacy' | 'auto';
}

/**
 * The ways to reach a server, in order. A program is first spoken to in the old revision: probing for the new one
 * makes some servers exit or hang, and starting a second copy to probe would double the time.
 */
function* attemptsFor(
  target: Program | Endpoint,
  type: Launch['entry']['transport'],
  budget: ByteBudget,
  visit: Visit,
): Generator<Attempt> {
  if ('command' in target) {
    yield { transport: new GroupTransport(target, budget), mode: 'legacy' };
    yield { transport: new GroupTransport(target, budget), mode: 'auto' };
    return;
  }
  const send = fetchFor(target, visit.headers, budget);
  const fetch: Fetch = async (url, init) => {
    const response = await send(url, init);
    if (response.status === 401) visit.challenge = extractWWWAuthenticateParams(response);
    return response;
  };
  if (type !== 'sse') yield { transport: new StreamableHTTPClientTransport(target.url, { fetch }), mode: 'auto' };
  if (type !== 'http') yield { transport: new SSEClientTransport(target.url, { fetch }), mode: 'legacy' };
}

/** One try at a server: the headers that go with it, and the challenge if it asks for a sign-in. */
interface Visit {
  readonly headers: Readonly<Record<string, string>>;
  challenge?: SignInOptions['challenge'];
}

export interface ListOptions {
  readonly timeoutSeconds: number;
  readonly signInSeconds: number;
  onSignIn(server: string, url: string): void;
}

/** Lists one server's tools, instructions and capabilities, and signs in if it asks for that. It calls no tool. */
export async function listServer(
  launch: Launch,
  { timeoutSeconds, signInSeconds, onSignIn }: ListOptions,
): Promise<Listing> {
  const { entry, target, secrets } = launch;
  if ('problem' in target) throw new ListingError(target.problem);
  if ('command' in target) return listOnce(launch, target, timeoutSeconds, { headers: {} });
  const explain =
    (stage: string) =>
    (error: unknown): never => {
      throw new ListingError(`${stage}: ${describe(error, (text) => secrets.hideInMessage(text))}`);
    };
  const headers = {
    ...target.headers,
    ...(await helperHeaders(target, entry.name, secrets).catch(explain('connecting failed'))),
  };
  const visit: Visit = { headers };
  return listOnce(launch, target, timeoutSeconds, visit).catch(async (error: unknown) => {
    const { challenge } = visit;
    if (!challenge || signInSeconds === 0 || Object.keys(headers).some((name) => /^authorization$/i.test(name)))
      throw error;
    const options = { challenge, seconds: signInSeconds, show: (url: string) => onSignIn(entry.name, url) };
    const send = fetchFor(target, {}, new ByteBudget());
    const fetch: Fetch = (url, init) => send(url, { ...init, signal: AbortSignal.timeout(timeoutSeconds * 1000) });
    const token = await signIn(target, fetch, secrets, options).catch(
      explain(`${messageOf(error)}. Signing in failed`),
    );
    return listOnce(launch, target, timeoutSeconds, { headers: { ...headers, Authorization: `Bearer ${token}` } });
  });
}

async function listOnce(
  { entry, secrets }: Launch,
  target: Program | Endpoint,
  timeoutSeconds: number,
  visit: Visit,
): Promise<Listing> {
  const [budget, timeout] = [new ByteBudget(), AbortSignal.timeout(timeoutSeconds * 1000)];
  const stops = new Map([
    [budget.signal, `it sent more than the limit of ${LIMITS.listingBytes / 2 ** 20} MB`],
    [timeout, `no answer within ${timeoutSeconds} s; raise --timeout if it is only slow`],
  ]);
  const deadline = new Promise<never>((_, reject) => {
    for (const signal of stops.keys()) signal.addEventListener('abort', reject);
  });
  deadline.catch(() => {});
  let failure: ListingError | undefined;

  for (const { transport, mode } of attemptsFor(target, entry.transport, budget, visit)) {
    // Some servers list more tools to a client that declares what Claude Code does.
    const client = new Client(
      { name: 'toolsim', version: packageVersion() },
      { capabilities: { roots: {}, elicitation: {} }, versionNegotiation: { mode } },
    );
    client.setRequestHandler('roots/list', () => ({ roots: [] }));
    let stage = 'connecting';
    try {
      await Promise.race([client.connect(transport, { timeout: NO_TIMEOUT }), deadline]);
      stage = 'tools/list';
      const capabilities = asObject(client.getServerCapabilities());
      const { tools, warning } = await Promise.race([listTools(client, Boolean(capabilities.tools)), deadline]);
      const { data, isChanged } = secrets.hideInData(
        { version: client.getServerVersion()?.version, capabilities, instructions: client.getInstructions(), tools },
        [entry.name, ...tools.map((tool) => String(asObject(tool).name))],
      );
      const masked =
        isChanged && 'it repeats what may be a secret from its config; that is masked, which changes its size a little';
      return { ...data, warning: [warning, masked].filter(Boolean).join('; ') || undefined };
    } catch (error) {
      const local = transport instanceof GroupTransport ? transport : undefined;
      const [, stop] = [...stops].find(([signal]) => signal.aborted) ?? [];
      const cause =
        stop ?? (local?.ending ? `it ${local.ending}` : describe(error, (text) => secrets.hideInMessage(text)));
      const said = telling(secrets.hideInMessage(local?.stderrTail ?? ''));
      failure ??= new ListingError(`${stage} failed: ${cause}${said ? `; it said: ${said}` : ''}`);
      const isRefusedRevision = local ? !local.ending && local.pid !== null : ![401, 403].includes(statusOf(error));
      if (stage !== 'connecting' || stop || !isRefusedRevision) break;
    } finally {
      await transport.close().catch(() => {});
    }
  }
  throw failure;
}

async function listTools(client: Client, declaresTools: boolean): Promise<Pick<Listing, 'tools' | 'warning'>> {
  const tools = new Map<unknown, unknown>();
  const seen = new Set<string>();
  for (let cursor: string | undefined; ; ) {
    const page = await client
      .request({ method: 'tools/list', params: cursor === undefined ? {} : { cursor } }, AS_SENT, {
        timeout: NO_TIMEOUT,
      })
      .catch((error: unknown) => {
        if (declaresTools) throw error;
        return { tools: [] } as JsonObject;
      });
    if (!Array.isArray(page.tools)) throw new Error('the reply holds no list of tools');
    const before = tools.size;
    for (const tool of asArray(page.tools)) if (!tools.has(asObject(tool).name)) tools.set(asObject(tool).name, tool);
    if (tools.size > LIMITS.tools) throw new Error('it lists more tools than the limit');
    // An empty string is a cursor like any other.
    cursor = asText(page.nextCursor);
    if (cursor === undefined) return { tools: [...tools.values()] };
    if (seen.has(cursor) || (page.tools.length > 0 && tools.size === before)) {
      return {
        tools: [...tools.values()],
        warning: 'its cursor never advances, so each tool is kept once and later pages may be missing',
      };
    }
    seen.add(cursor);
  }
}

function statusOf(error: unknown): number {
  const { status, code, data, cause, name } = Object(error);
  if (name === 'UnauthorizedError') return 401;
  return (
    [status, code, data?.status].find((value) => Number.isInteger(value) && value >= 400 && value < 600) ??
    (cause ? statusOf(cause) : 0)
  );
}

/** The body of an HTTP error is left out: a server may echo the request, credentials and all. */
function describe(error: unknown, hide: (text: string) => string): string {
  const status = statusOf(error);
  if (status === 401 || status === 403)
    return `HTTP ${status}, not authorized; give it a token in "headers", or with --header`;
  if (status) return `HTTP ${status}`;
  const { code, cause, data } = Object(error);
  if (code === 'ENOENT') return 'its command or folder was not found';
  const inner = cause ?? data?.cause;
  return inner
    ? describe(inner, hide)
    : hide(messageOf(error) || String(code))
        .replace(/\s+/g, ' ')
        .slice(0, LONGEST_CAUSE_CHARS);
}

/** The line of a server's stderr that is most likely to give the cause. */
function telling(stderr: string): string | undefined {
  const lines = stderr
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  return (
    lines.findLast((line) => /error|fatal|exception/i.test(line) && !/^(at|throw) /.test(line)) ?? lines.at(-1)
  )?.slice(0, LONGEST_CAUSE_CHARS);
}
