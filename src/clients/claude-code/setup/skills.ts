// The lines by which Claude Code lists the user's skills, commands and subagents. They are counted, and never shown.

import { sum } from 'd3-array';
import { join } from 'pathe';
import { unique } from '../../../base/collections.js';
import { asText, type JsonObject } from '../../../base/values.js';
import { markdownUnder, splitFrontMatter } from './markdown.js';
import type { Plugin } from './plugins.js';
import { ancestorsOf, type ClaudeSettings } from './settings.js';

const DESCRIPTION_CHARS = 1536;
const SHARE_OF_WINDOW = 0.01;
/** What the client's own skills take of the listing's budget. */
const BUNDLED_CHARS = 6480;

interface Listed {
  readonly name: string;
  readonly fields: JsonObject;
  readonly description: string;
}

/** The folders that can hold `skills`, `commands` and `agents`, each with the prefix of its names. */
function foldersOf(settings: ClaudeSettings, plugins: readonly Plugin[]): (readonly [string, string])[] {
  const ancestors = ancestorsOf(settings.cwd);
  const own = ancestors.slice(0, ancestors.indexOf(settings.root) + 1).map((folder) => join(folder, '.claude'));
  return [
    ...unique([join(settings.managedFolder, '.claude'), settings.userFolder, ...own]).map(
      (folder) => [folder, ''] as const,
    ),
    ...plugins.map(({ root, name }) => [root, `${name}:`] as const),
  ];
}

function listedIn(
  settings: ClaudeSettings,
  plugins: readonly Plugin[],
  kind: 'skills' | 'commands' | 'agents',
): Listed[] {
  const { host } = settings.files;
  const all = foldersOf(settings, plugins).flatMap(([parent, prefix]) => {
    const folder = join(parent, kind);
    const paths = kind === 'skills' ? host.list(folder).map((name) => [name, 'SKILL.md']) : markdownUnder(host, folder);
    return paths.flatMap((path) => {
      const text = host.readText(join(folder, ...path));
      if (text === undefined) return [];
      const { fields, body } = splitFrontMatter(text);
      const fromPath = kind === 'skills' ? path[0] : path.join(':').replace(/\.md$/, '');
      const description = asText(fields.description)?.trim() ?? /^[#\s]*(.{0,100})/.exec(body)?.[1] ?? '';
      return { name: prefix + ((kind === 'agents' && asText(fields.name)) || fromPath), fields, description };
    });
  });
  return [...new Map(all.map((item) => [item.name, item])).values()];
}

/**
 * Every name is listed, and descriptions are added while they fit in a share of the window.
 * @param windowChars The window, at the client's own rule for characters to a token.
 */
export function skillLines(settings: ClaudeSettings, plugins: readonly Plugin[], windowChars: number): string[] {
  const overrides = settings.merged('skillOverrides');
  const cap = Number(settings.value('skillListingMaxDescChars') ?? DESCRIPTION_CHARS);
  const skills = [...listedIn(settings, plugins, 'skills'), ...listedIn(settings, plugins, 'commands')]
    .filter(
      ({ name, fields }) =>
        String(fields['disable-model-invocation']) !== 'true' && !/^(off|user-)/.test(String(overrides[name])),
    )
    .map(({ name, fields, description }) => ({
      label: `\n- ${name}${typeof fields.name === 'string' && !name.endsWith(fields.name) ? ` (${fields.name})` : ''}`,
      text:
        overrides[name] === 'name-only'
          ? ''
          : `: ${[description, fields.when_to_use].filter(Boolean).join(' - ').slice(0, cap)}`,
    }));
  const budgetChars =
    settings.positive('SLASH_COMMAND_TOOL_CHAR_BUDGET') ??
    windowChars * Number(settings.value('skillListingBudgetFraction') ?? SHARE_OF_WINDOW);
  let room = budgetChars - BUNDLED_CHARS - sum(skills, ({ label }) => label.length);
  return skills.map(({ label, text }) => {
    if (text.length > room) return label;
    room -= text.length;
    return label + text;
  });
}

export function agentLines(settings: ClaudeSettings, plugins: readonly Plugin[]): string[] {
  return listedIn(settings, plugins, 'agents')
    .filter(({ fields }) => fields.description)
    .map(
      ({ name, description, fields }) =>
        `\n- ${name}: ${description} (Tools: ${[fields.tools ?? 'All tools'].flat().join(', ')})`,
    );
}
