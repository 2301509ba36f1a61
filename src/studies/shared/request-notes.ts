import { plural } from '../../base/format.js';
import { requestFor } from '../../clients/clients.js';
import type { Scenario } from '../../policies/scenario.js';
import { lookUpModel } from '../../providers/providers.js';
import { tokensIn } from '../../tokens/size.js';

/** What was taken from a request body besides its tools, or how to have it taken. */
export function describeRequest({ toolset, settings }: Scenario): string[] {
  const { catalog, client, model, encoding } = toolset;
  const request = requestFor(catalog, client);
  if (!request) {
    const isFromApp = catalog.request && catalog.servers.every(({ isRestOfRequest }) => isRestOfRequest);
    return isFromApp
      ? [`This prices the request's tools under ${client.id}. For your own app, give --client api.`]
      : [];
  }
  const systemTokens = tokensIn(request.systemText, encoding);
  return [
    request.model !== undefined &&
      !lookUpModel(request.model) &&
      `The request's model, ${request.model}, is not a bundled one. These figures are for ${model.id}.`,
    systemTokens > 0 &&
      settings.overhead === systemTokens &&
      `The request's system prompt is counted, at ${plural(systemTokens, 'token')}.`,
  ].filter((note) => note !== false);
}
