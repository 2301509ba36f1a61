import { at } from '../../base/collections.js';
import type { Catalog } from '../../catalog/catalog.js';
import { titleOf } from '../../clients/setups.js';
import { parsePolicy } from '../../policies/policies.js';
import { runPolicies } from '../shared/policy-result.js';
import { resolveQuestion, type StudyOptions } from '../shared/question.js';
import { prepareTestbed } from '../shared/testbed.js';

/** What a further client of the same project costs as it is set now. */
export interface OtherClient {
  /** Its name in `--from`. */
  readonly from: string;
  readonly title: string;
  readonly firstRequestTokens: number;
  readonly usdPerMonth: number | null;
  /** Some of its servers are taken to be of a typical size. */
  readonly incomplete: boolean;
}

export function summarise(from: string, catalog: Catalog, options: StudyOptions): OtherClient {
  const { settings, current } = resolveQuestion(catalog, options);
  const { result } = at(runPolicies([prepareTestbed(catalog, settings)], [parsePolicy(current.policy)]), 0);
  return {
    from,
    title: titleOf(from),
    firstRequestTokens: result.firstRequestTokens,
    usdPerMonth: settings.unpriced ? null : result.usdPerMonth,
    incomplete: catalog.missing.length > 0,
  };
}
