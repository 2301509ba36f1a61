import { loadParsers } from '#runtime';
import { asObject, type JsonObject } from '../base/values.js';

const FRONT_MATTER = /^---[ \t]*\n(.*?\n)?---[ \t]*(?:\n|$)/s;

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
