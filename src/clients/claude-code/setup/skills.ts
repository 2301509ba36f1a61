// The lines by which Claude Code lists the user's skills, commands and subagents. They are counted, and never shown.

import { sum } from 'd3-array';
import { basename, dirname, join, relative, resolve } from 'pathe';
import { unique } from '../../../base/collections.js';
import { asText, type JsonObject, textOf } from '../../../base/values.js';
import { splitFrontMatter } from '../../front-matter.js';
import type { Plugin } from './plugins.js';
import type { ClaudeSettings } from './settings.js';

const DESCRIPTION_CHARS = 1536;
const SHARE_OF_WINDOW = 0.01;
/** What the client's own skills take of the listing's budget. */
const BUNDLED_CHARS = 6480;

interface Listed {
  readonly name: string;
  readonly fields: JsonObject;
  readonly description: string;
}

type Kind = 'skills' | 'commands' | 'agents';

/** The paths at which one kind is kept, each with the prefix of its names. */
function pathsOf(settings: ClaudeSettings, plugins: readonly Plugin[], kind: Kind): (readonly [string, string])[] {
  const own = settings.files.foldersToRoot().map((folder) => join(folder, '.claude'));
  const folders = unique([join(settings.managedFolder, '.claude'), settings.userFolder, ...own]);
  return [
    ...folders.map((folder) => [join(folder, kind), ''] as const),
    ...plugins.flatMap(({ root, name, manifest }) => {
      // A manifest's paths for skills add to their folder. Those for commands and agents replace theirs.
      const stated = [manifest[kind] ?? []].flat().flatMap((path) => asText(path) ?? []);
      const paths = kind === 'skills' || stated.length === 0 ? [kind, ...stated] : stated;
      return paths.map((path) => [resolve(root, path), `${name}:`] as const);
    }),
  ];
}

function listedIn(settings: ClaudeSettings, plugins: readonly Plugin[], kind: Kind): Listed[] {
  const { files } = settings;
  const all = pathsOf(settings, plugins, kind).flatMap(([path, prefix]) => {
    const skills = (): string[] => ['.', ...files.list(path)].map((name) => join(path, name, 'SKILL.md'));
    return (kind === 'skills' ? skills() : path.endsWith('.md') ? [path] : files.markdownUnder(path)).flatMap(
      (file) => {
        const text = files.text(file);
        if (text === undefined) return [];
        const { fields, body } = splitFrontMatter(text);
        const fromPath =
          kind === 'skills'
            ? basename(dirname(file))
            : (relative(path, file) || basename(file)).replaceAll('/', ':').replace(/\.md$/, '');
        const description = asText(fields.description)?.trim() ?? /^[#\s]*(.{0,100})/.exec(body)?.[1] ?? '';
        return { name: prefix + ((kind === 'agents' && asText(fields.name)) || fromPath), fields, description };
      },
    );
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
        textOf(fields['disable-model-invocation']) !== 'true' && !/^(off|user-)/.test(textOf(overrides[name])),
    )
    .map(({ name, fields, description }) => ({
      label: `\n- ${name}${typeof fields.name === 'string' && !name.endsWith(fields.name) ? ` (${fields.name})` : ''}`,
      text:
        overrides[name] === 'name-only'
          ? ''
          : `: ${[description, fields.when_to_use].filter(Boolean).map(textOf).join(' - ').slice(0, cap)}`,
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
        `\n- ${name}: ${description} (Tools: ${[fields.tools ?? 'All tools'].flat().map(textOf).join(', ')})`,
    );
}
