// Which tools Gemini CLI keeps from the model, as recorded from 0.72.0.

import { sort } from 'd3-array';
import { asArray, asObject, type JsonObject } from '../../base/values.js';
import { withoutArguments } from '../../catalog/config.js';
import { hasWildcard } from '../../catalog/setup.js';
import { builtinNames } from '../baseline.js';
import { strongestTextsAt, textsAt, valuesAt } from '../layered-setup.js';
import type { ClientRecord } from '../records.js';
import record from './records/gemini-0.72.0.json' with { type: 'json' };

/** A rule of the client's policy. For each tool, the matching rule of the highest priority decides. */
interface Rule {
  readonly pattern: string;
  readonly isDenial: boolean;
  readonly priority: number;
}

/** Where the lists under `tools` rank among the user's own rules, whose priorities go from 0 to 999. */
const PRIORITIES = { outsideCore: 240, core: 250, allowed: 300, confirmationRequired: 350, exclude: 400 };
const BUILTINS = [...builtinNames(record as ClientRecord)];
/** `tools.exclude` also takes a built-in by the name of its class. */
const BY_CLASS = new Map(
  Object.entries({
    EditTool: 'replace',
    GlobTool: 'glob',
    GrepTool: 'grep_search',
    LSTool: 'list_directory',
    ReadFileTool: 'read_file',
    ShellTool: 'run_shell_command',
    WebFetchTool: 'web_fetch',
    WebSearchTool: 'google_web_search',
    WriteFileTool: 'write_file',
  }),
);

/**
 * The rules of a policy file. A denial that holds only for some arguments removes no tool. A rule for some modes,
 * subagents or annotations is assumed not to apply.
 */
function rulesIn(policy: JsonObject): Rule[] {
  return asArray(policy.rule)
    .map(asObject)
    .filter(
      (rule) =>
        !['modes', 'subagent', 'toolAnnotations'].some((key) => key in rule) &&
        !(rule.decision === 'deny' && ['argsPattern', 'commandPrefix', 'commandRegex'].some((key) => key in rule)),
    )
    .flatMap(({ toolName = '*', mcpName, decision, priority }) =>
      [toolName].flat().map((name) => ({
        pattern: (mcpName ? `mcp_${mcpName}_${name}` : String(name)).replace(/^mcp_\*_\*$/, 'mcp_*'),
        isDenial: decision === 'deny',
        priority: Number(priority) || 0,
      })),
    );
}

/** Patterns for the tools that are off, in the order in which they apply. One with `!` is switched on again. */
export function deniedIn(
  settings: readonly JsonObject[],
  policies: readonly JsonObject[],
  servers: readonly string[],
): string[] {
  // An allowance for some arguments, such as `ShellTool(git)`, is enough for the tool to be sent.
  const allowedBy = (key: string): string[] =>
    (strongestTextsAt(settings, 'tools', key) ?? [])
      .map(withoutArguments)
      .map((name) => (name === 'ShellTool' ? 'run_shell_command' : name));
  const core = allowedBy('core');
  const hasCore = Array.isArray(valuesAt(settings, 'tools', 'core')[0]);
  const excluded = textsAt(settings, 'tools', 'exclude');
  const rules: Rule[] = [
    ...policies.flatMap(rulesIn),
    ...(hasCore ? [{ pattern: '*', isDenial: true, priority: PRIORITIES.outsideCore }] : []),
    ...(['core', 'allowed', 'confirmationRequired'] as const).flatMap((key) =>
      allowedBy(key).map((pattern) => ({ pattern, isDenial: false, priority: PRIORITIES[key] })),
    ),
    ...excluded.map((pattern) => ({ pattern, isDenial: true, priority: PRIORITIES.exclude })),
  ];
  // A star stands for every tool, every server's or one server's. Anywhere else it matches nothing.
  const wildcards = ['*', 'mcp_*', ...servers.map((server) => `mcp_${server}_*`)];
  return [
    ...sort(rules, ({ priority }) => priority)
      .filter(({ pattern }) => !hasWildcard(pattern) || wildcards.includes(pattern))
      .map(({ pattern, isDenial }) => (isDenial ? pattern : `!${pattern}`)),
    // No rule brings back a built-in that `tools.core` lacks, or a tool that `tools.exclude` names. A bare name there
    // stands for that tool of every server.
    ...BUILTINS.filter((name) => hasCore && !core.includes(name)),
    ...excluded
      .filter((name) => !hasWildcard(name))
      .flatMap((name) => [BY_CLASS.get(name) ?? name, ...servers.map((server) => `mcp_${server}_${name}`)]),
  ];
}
