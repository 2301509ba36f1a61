import type { Setup } from '../../catalog/catalog.js';
import { parsePolicy } from '../../policies/policies.js';
import type { Scenario } from '../../policies/scenario.js';
import { CLAUDE_CODE } from '../../vendors/anthropic/clients.js';

/** The policy in use now, where it is known. A captured setup is Claude Code's, and says nothing of another client. */
export function currentSetup({ toolset }: Scenario, current: string | undefined): Setup | undefined {
  const setup =
    current === undefined
      ? toolset.client.product === CLAUDE_CODE
        ? toolset.catalog.setup
        : undefined
      : { policy: current, reason: 'given with --current' };
  return setup && { ...setup, policy: parsePolicy(setup.policy, '--current').name };
}
