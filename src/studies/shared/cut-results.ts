import { formatCount } from '../../base/format.js';
import { serverTools } from '../../clients/toolset.js';
import type { Scenario } from '../../policies/scenario.js';
import type { Settings } from '../../settings/settings.js';
import { keptOfResult } from '../../workload/generate.js';
import { compileScript } from '../../workload/script.js';

/** Says so where a result of the given size does not reach the context whole. */
export function describeCutResults({ settings, toolset }: Scenario): string[] {
  const { script, resultTokens = 0 } = settings as Settings;
  const { client } = toolset;
  if (!client.results || (!script && resultTokens === 0)) return [];
  const keptBy = (own: typeof client): number[] =>
    script
      ? compileScript(script, { ...toolset, client: own }).steps.map((step) => step.resultTokens)
      : serverTools(toolset).map((tool) => keptOfResult({ ...toolset, client: own }, tool, resultTokens));
  const whole = keptBy({ ...client, results: undefined });
  const kept = keptBy(client).find((tokens, index) => tokens !== whole[index]);
  if (kept === undefined) return [];
  const fate = client.results.isCut
    ? 'cuts its middle out'
    : 'saves it to a file, and any later reading of that is not priced';
  return [
    `A result is past the cap, so only ${formatCount(kept)} of its tokens stay in context: ${client.id} ${fate}.`,
  ];
}
