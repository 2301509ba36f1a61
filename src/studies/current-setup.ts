import type { Setup } from '../catalog/catalog.js';
import { parsePolicy } from '../simulation/policy.js';
import type { Scenario } from '../simulation/scenario.js';

/** The policy in use now, where it is known. A captured setup is Claude Code's, and says nothing of another client. */
export function currentSetup({ toolset }: Scenario, current: string | undefined): Setup | undefined {
  const setup =
    current === undefined
      ? toolset.client.auto && toolset.catalog.setup
      : { policy: current, reason: 'given with --current' };
  return setup && { ...setup, policy: parsePolicy(setup.policy, '--current').name };
}
