import { join } from 'pathe';
import { loadParsers } from '#runtime';
import { asObject, type JsonObject } from '../../../base/values.js';
import type { Host } from '../../../catalog/host.js';

const FRONT_MATTER = /^---[ \t]*\n(.*?\n)?---[ \t]*(?:\n|$)/s;
/** Folders can link to themselves. */
const DEEPEST_FOLDER = 6;

/** A Markdown file's front matter, and the rest of it. */
export function splitFrontMatter(text: string): { fields: JsonObject; body: string } {
  const [whole = '', head = ''] = FRONT_MATTER.exec(text) ?? [];
  return { fields: head ? fieldsOf(head) : {}, body: text.slice(whole.length) };
}

/** People write descriptions with colons in them, which is not YAML. Such a block is read line by line. */
function fieldsOf(head: string): JsonObject {
  try {
    return asObject(loadParsers().parseYaml(head, { logLevel: 'error' }));
  } catch {
    return Object.fromEntries([...head.matchAll(/^([\w-]+):[ \t]*(.*)/gm)].map(([, key, value]) => [key, value]));
  }
}

/** The Markdown files in and under a folder, each as the names that lead to it. */
export function markdownUnder(host: Host, folder: string, depth = 0): string[][] {
  return host.list(folder).flatMap((name) => {
    if (name.endsWith('.md')) return [[name]];
    return depth < DEEPEST_FOLDER
      ? markdownUnder(host, join(folder, name), depth + 1).map((path) => [name, ...path])
      : [];
  });
}
