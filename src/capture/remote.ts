// How a hosted server is reached: through the user's proxy, with their helper's headers, and never at another address.

import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { isObject } from '../base/values.js';
import type { ByteBudget } from './byte-budget.js';
import type { Endpoint } from './launch.js';
import type { Secrets } from './secrets.js';

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

const HELPER_MILLISECONDS = 10_000;

export async function helperHeaders(
  { headersHelper, env, cwd, url }: Endpoint,
  name: string,
  secrets: Secrets,
): Promise<Record<string, string>> {
  if (!headersHelper) return {};
  const variables = { ...env, CLAUDE_CODE_MCP_SERVER_NAME: name, CLAUDE_CODE_MCP_SERVER_URL: url.href };
  // Neither its output nor its errors are quoted, since they may hold the secret.
  const printed: unknown = await promisify(exec)(headersHelper, { env: variables, cwd, timeout: HELPER_MILLISECONDS })
    .then(({ stdout }) => JSON.parse(stdout))
    .catch(() => undefined);
  if (!isObject(printed)) throw new Error('its headersHelper failed, or did not print a JSON object');
  const headers = Object.entries(printed).map(([header, value]) => [header, String(value)] as const);
  for (const [header, value] of headers) secrets.add(header, value);
  return Object.fromEntries(headers);
}

/** @param headers Sent to the server's own origin alone, and not to its authorization server. */
export function fetchFor(
  { url: home, env }: Endpoint,
  headers: Readonly<Record<string, string>>,
  budget: ByteBudget,
): Fetch {
  const variable = (name: string): string => env[name] ?? env[name.toUpperCase()] ?? '';
  const proxies = {
    httpProxy: variable('http_proxy'),
    httpsProxy: variable('https_proxy'),
    noProxy: variable('no_proxy'),
  };
  const send = async (url: URL, init: RequestInit | undefined, redirect: RequestRedirect): Promise<Response> => {
    // Loaded here, since most servers are local and never need it.
    const { EnvHttpProxyAgent, fetch: undiciFetch } = await import('undici');
    const dispatcher = new EnvHttpProxyAgent(proxies);
    // A proxy that hangs up is tried again without end, even after the request is given up.
    init?.signal?.addEventListener('abort', () => void dispatcher.destroy());
    const all = new Headers(url.origin === home.origin ? headers : {});
    new Headers(init?.headers).forEach((value, name) => void all.set(name, value));
    const options = { ...init, headers: [...all], redirect, dispatcher };
    return (await undiciFetch(url, options as never)) as unknown as Response;
  };
  return async (given, init) => {
    const url = new URL(given);
    const response = await send(url, init, 'manual');
    const location = response.status >= 300 && response.status < 400 ? response.headers.get('location') : null;
    if (location === null) return budget.watch(response);
    // A redirect would carry the headers to an address that the user did not approve.
    const next = new URL(location, url);
    if (next.origin !== url.origin) throw new Error(`it redirects to ${next.origin}; put that address in the config`);
    return budget.watch(await send(next, init, 'error'));
  };
}
