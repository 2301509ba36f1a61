import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { auth, type OAuthClientProvider } from '@modelcontextprotocol/client';
import type { Endpoint } from './launch.js';
import type { Fetch } from './remote.js';
import type { Secrets } from './secrets.js';

export interface SignInOptions {
  /** Shows the user the address to open. */
  show(url: string): void;
  readonly seconds: number;
  /** From the server's WWW-Authenticate header. */
  readonly challenge: { resourceMetadataUrl?: URL; scope?: string };
}

/** Keeps one value for the SDK, in memory alone. */
function slot<T>(value?: T): [() => T, (next: T) => void] {
  let kept = value as T;
  return [
    () => kept,
    (next) => {
      kept = next;
    },
  ];
}

/** Signs in through the SDK's OAuth flow, and gives the access token. Nothing of it is stored. */
export async function signIn(
  { url, oauth }: Endpoint,
  fetchFn: Fetch,
  secrets: Secrets,
  { show, seconds, challenge }: SignInOptions,
): Promise<string> {
  const state = randomUUID();
  const listener = createServer((request, response) => {
    const answer = new URL(request.url ?? '/', 'http://localhost').searchParams;
    const isOurs = answer.get('state') === state;
    response
      .writeHead(isOurs ? 200 : 404, { 'content-type': 'text/plain' })
      .end(isOurs ? 'You can close this page.' : '', () => {
        if (isOurs) listener.emit('answer', answer);
      });
  });
  await once(listener.listen(Number(oauth.callbackPort ?? 0), '127.0.0.1'), 'listening');
  const redirectUrl = `http://localhost:${(listener.address() as AddressInfo).port}/callback`;
  const [clientInformation, saveClientInformation] = slot<
    Awaited<ReturnType<OAuthClientProvider['clientInformation']>>
  >(oauth.clientId ? { client_id: oauth.clientId, client_secret: oauth.clientSecret } : undefined);
  const [tokens, saveTokens] = slot<Awaited<ReturnType<OAuthClientProvider['tokens']>>>();
  const [codeVerifier, saveCodeVerifier] = slot<string>();
  const [discoveryState, saveDiscoveryState] = slot<never>();
  const provider: OAuthClientProvider = {
    redirectUrl,
    clientMetadata: {
      client_name: 'toolsim',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    state: () => state,
    redirectToAuthorization: (address) => show(address.href),
    ...{
      clientInformation,
      saveClientInformation,
      tokens,
      saveTokens,
      codeVerifier,
      saveCodeVerifier,
      discoveryState,
      saveDiscoveryState,
    },
  };
  try {
    const options = { serverUrl: url, fetchFn, ...challenge, scope: oauth.scopes ?? challenge.scope };
    await auth(provider, options);
    const [answer] = (await once(listener, 'answer', { signal: AbortSignal.timeout(seconds * 1000) }).catch(() => {
      throw new Error(`nobody signed in within ${seconds} s`);
    })) as [URLSearchParams];
    const authorizationCode = answer.get('code');
    if (!authorizationCode) throw new Error('the sign-in was refused');
    secrets.add('token', authorizationCode);
    await auth(provider, { ...options, authorizationCode, iss: answer.get('iss') ?? undefined });
    const { access_token = '', refresh_token = '' } = tokens() ?? {};
    for (const token of [access_token, refresh_token]) secrets.add('token', token);
    return access_token;
  } finally {
    listener.close().closeAllConnections();
  }
}
