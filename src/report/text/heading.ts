import { formatShort, listSome, plural } from '../../base/format.js';
import type { ResultContext } from '../../studies/shared/context.js';

export function describeScenario({ client, model, windowTokens }: ResultContext): string {
  return `${client}, ${model}, ${formatShort(windowTokens)} window`;
}

export function describeServers({ servers, toolCount }: Pick<ResultContext, 'servers' | 'toolCount'>): string {
  return servers.length > 0 ? `${listSome(servers, 5)} (${plural(toolCount, 'tool')})` : 'no servers';
}
