// How a setup changes Claude Code's own text and tools, as recorded from 2.1.358.

import { asObject, textOf } from '../../../base/values.js';
import { matcherOf, type Setup } from '../../../catalog/setup.js';
import { type Size, sumSizes, tokensIn } from '../../../tokens/size.js';
import type { Baseline } from '../../records.js';
import type { ClaudeSettings } from './settings.js';

/** Older models get a much longer system prompt, in which the same parts are longer too. */
const SHORTEST_LONG_PROMPT_TOKENS = 4000;

const size = (forNew: number, old: number, o200k: number): Size => ({ new: forNew, old, o200k });
const GIT_STATUS = size(168, 129, 116);
const BUNDLED_SKILLS = size(2183, 1591, 1462);
/** Without its skill, the Workflow tool carries its own manual. */
const WORKFLOW_MANUAL = size(6552, 4698, 4203);
/** These were recorded in the new vocabulary alone. The other counts are scaled as the client's other text is. */
const scaled = (tokens: number): Size => size(tokens, Math.round(0.72 * tokens), Math.round(0.66 * tokens));
const [PLAN_MODE, EXPLANATORY_STYLE, LANGUAGE, ONE_AGENT, WAKEUP_ON_SHORT_CACHE] = [650, 335, 145, 190, 125].map(
  scaled,
) as Size[];

const BY_PROMPT = {
  short: {
    agents: size(563, 392, 332),
    git: size(521, 373, 351),
    autoMemory: size(681, 497, 460),
    inPlaceOfBash: size(1395, 1035, 832),
  },
  long: {
    agents: size(781, 547, 473),
    git: size(2536, 1799, 1661),
    autoMemory: size(3961, 2941, 2704),
    inPlaceOfBash: size(1646, 1207, 990),
  },
};

export function clientTextChanges(
  settings: ClaudeSettings,
  baseline: Baseline | undefined,
  denied: readonly string[],
  cache: string | undefined,
): Pick<NonNullable<Setup['overhead']>, 'added' | 'removed'> {
  const parts = BY_PROMPT[tokensIn(baseline?.systemTokens, 'o200k') < SHORTEST_LONG_PROMPT_TOKENS ? 'short' : 'long'];
  const isDenied = matcherOf(denied);
  const hasGit =
    settings.value('includeGitInstructions') !== false && !settings.isOn('CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS');
  const lacksSkills =
    isDenied('Skill') ||
    settings.value('disableBundledSkills') === true ||
    settings.isOn('CLAUDE_CODE_DISABLE_BUNDLED_SKILLS');
  const lacksMemory = settings.value('autoMemoryEnabled') === false || settings.isOn('CLAUDE_CODE_DISABLE_AUTO_MEMORY');
  const total = (...sizes: readonly (Size | false | undefined)[]): Size =>
    sumSizes(sizes.filter((part) => typeof part === 'object'));
  const lacksExplore = settings
    .joined((document) => asObject(document.permissions).deny)
    .some((rule) => /^(Agent|Task)\(Explore\)$/.test(textOf(rule)));
  return {
    added: total(
      hasGit && settings.isRepository && GIT_STATUS,
      isDenied('Bash') && parts.inPlaceOfBash,
      settings.merged('permissions').defaultMode === 'plan' && PLAN_MODE,
      /^explanatory$/i.test(textOf(settings.value('outputStyle'))) && EXPLANATORY_STYLE,
      Boolean(settings.value('language')) && LANGUAGE,
      lacksSkills && !isDenied('Workflow') && WORKFLOW_MANUAL,
    ),
    removed: total(
      isDenied('Agent') ? parts.agents : lacksExplore && ONE_AGENT,
      cache === '1h' &&
        !isDenied('ScheduleWakeup') &&
        baseline?.builtinTools.some(({ name }) => name === 'ScheduleWakeup') &&
        WAKEUP_ON_SHORT_CACHE,
      !hasGit && parts.git,
      lacksMemory && parts.autoMemory,
      lacksSkills && BUNDLED_SKILLS,
    ),
  };
}
