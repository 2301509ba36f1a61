// Which servers and tools Qwen Code keeps from the model, as recorded from 0.35.1.

import { foldKey, type JsonObject } from '../../base/values.js';
import { withoutArguments } from '../../catalog/config.js';
import { hasWildcard, matcherOf } from '../../catalog/setup.js';
import { builtinNames } from '../baseline.js';
import { strongestTextsAt, textsAt, valuesAt } from '../layered-setup.js';
import type { ClientRecord } from '../records.js';
import record from './records/qwen-0.35.1.json' with { type: 'json' };

const BUILTINS = [...builtinNames(record as ClientRecord)];
/** The built-ins that go if `tools.core` lists others but not them. */
const CHOSEN_BY_CORE =
  'read_file zoom_image write_file edit notebook_edit glob grep_search run_shell_command read_mcp_resource web_fetch cron_create cron_list cron_delete loop_wakeup monitor'.split(
    ' ',
  );
/** A rule can name a built-in as `web_fetch`, `WebFetch` or `WebFetchTool`, or in one of these ways. */
const SHORT_NAMES = new Map(
  Object.entries({
    bash: 'run_shell_command',
    shell: 'run_shell_command',
    read: 'read_file',
    write: 'write_file',
    grep: 'grep_search',
    task: 'agent',
  }),
);
/** Denying one of these built-ins also denies those that are listed with it. */
const KIN = new Map(
  Object.entries({
    read_file: ['zoom_image', 'grep_search', 'glob'],
    edit: ['write_file', 'notebook_edit'],
    run_shell_command: ['monitor'],
  }),
);

function builtinNamed(name: string): string[] {
  const key = foldKey(name.replace(/Tool$/, ''));
  return BUILTINS.filter((builtin) => foldKey(builtin) === key || builtin === SHORT_NAMES.get(key));
}

/** Whether `mcp.excluded` or `mcp.allowed` leaves a server out. The lists of all files add up, and take `*` and `?`. An empty list of allowed servers allows none. */
export function leavesOutServer(settings: readonly JsonObject[], name: string): boolean {
  const isIn = (list: string): boolean => matcherOf(textsAt(settings, 'mcp', list))(name);
  return isIn('excluded') || (valuesAt(settings, 'mcp', 'allowed').length > 0 && !isIn('allowed'));
}

/** The tools that are not sent. Only `tools.disabled` removes a server's tool, and only by its full name. */
export function deniedIn(settings: readonly JsonObject[]): string[] {
  const core = strongestTextsAt(settings, 'tools', 'core') ?? [];
  const inCore = core.map(withoutArguments).flatMap(builtinNamed);
  return [
    ...textsAt(settings, 'tools', 'disabled')
      .map((name) => name.trim())
      .filter((name) => !hasWildcard(name)),
    ...[...textsAt(settings, 'tools', 'exclude'), ...textsAt(settings, 'permissions', 'deny')]
      .flatMap(builtinNamed)
      .flatMap((name) => [name, ...(KIN.get(name) ?? [])]),
    ...CHOSEN_BY_CORE.filter((name) => core.length > 0 && !inCore.includes(name)),
  ];
}
