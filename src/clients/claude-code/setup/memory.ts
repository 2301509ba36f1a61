// The memory files that Claude Code puts in every request. Their text is counted, and never leaves this file.

import { dirname, join, resolve } from 'pathe';
import { loadParsers } from '#runtime';
import { asText, textOf } from '../../../base/values.js';
import { ancestorsOf } from '../../../catalog/host.js';
import { combineSizes, measureLazily, type Size } from '../../../tokens/size.js';
import { splitFrontMatter } from '../../front-matter.js';
import type { ClaudeSettings } from './settings.js';

/** The client's words around all of the files, and its label on each. */
const WRAPPER: Size = { new: 83, old: 53, o200k: 45, chars: 231 };
const LABEL: Size = { new: 15, old: 12, o200k: 10, chars: 51 };
const DEEPEST_IMPORT = 4;
const CODE = /```[^`]*```|`[^`\n]*`/g;
const IMPORT = /(?<!\S)@((?:\\ |[^\s\\#])+)/g;

export function memoryOf(settings: ClaudeSettings): { files: number; size: Size | undefined } {
  const { files } = settings;
  const { host } = files;
  if (settings.isOn('CLAUDE_CODE_DISABLE_CLAUDE_MDS')) return { files: 0, size: undefined };
  const texts = new Map<string, string>();
  const excludes = settings
    .joined((document) => document.claudeMdExcludes)
    .map(textOf)
    .filter(Boolean);
  const isExcluded = excludes.length > 0 ? loadParsers().picomatch(excludes, { dot: true }) : (): boolean => false;
  const mayImportOutside = settings.projectIn().hasClaudeMdExternalIncludesApproved === true;

  const add = (file: string, isUsers: boolean, depth = 0): void => {
    const text = texts.has(file) || isExcluded(file) ? undefined : files.text(file);
    if (text === undefined) return;
    const { fields, body } = splitFrontMatter(text);
    // A rule for certain paths is loaded only when one of them is touched.
    if (fields.paths && depth === 0) return;
    const kept = body.replace(/^<!--.*?(?:-->\n?|$(?!\n))/gms, '').trim();
    if (kept) texts.set(file, kept);
    for (const [, path = ''] of depth < DEEPEST_IMPORT ? kept.replace(CODE, '').matchAll(IMPORT) : []) {
      const target = resolve(
        dirname(file),
        path.replaceAll('\\ ', ' ').replace(/^~(?=\/)/, () => host.home),
      );
      const isAllowed = isUsers || mayImportOutside || target.startsWith(`${settings.cwd}/`);
      if (isAllowed && !/\.(png|jpe?g|gif|webp|pdf|ico|zip)$/i.test(target)) add(target, isUsers, depth + 1);
    }
  };
  const addRules = (folder: string, isUsers: boolean): void => {
    for (const file of files.markdownUnder(join(folder, 'rules'))) add(file, isUsers);
  };

  add(join(settings.managedFolder, 'CLAUDE.md'), true);
  const managed = settings.layers.findLast(({ isManaged, document }) => isManaged && document.claudeMd);
  if (managed) texts.set('<managed-settings>', asText(managed.document.claudeMd) ?? '');
  add(join(settings.userFolder, 'CLAUDE.md'), true);
  addRules(settings.userFolder, true);
  const folders = ancestorsOf(settings.cwd).reverse();
  const projectFiles = folders.flatMap((folder) =>
    ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'].map((name) => join(folder, name)),
  );
  const hasOwn = projectFiles.some((file) => dirname(file) !== settings.userFolder && host.exists(file));
  for (const file of hasOwn ? projectFiles : folders.map((folder) => join(folder, 'AGENTS.md'))) add(file, false);
  for (const folder of folders) addRules(join(folder, '.claude'), false);

  const blocks = [...texts].flatMap(([file, text]) => [`\n\nContents of ${file}`, `\n\n${text}`]);
  const frame = combineSizes([WRAPPER, LABEL], (once, each) => once + texts.size * each);
  return { files: texts.size, size: texts.size > 0 ? measureLazily(blocks, frame) : undefined };
}
