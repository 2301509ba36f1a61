import type { JsonObject } from '../base/values.js';

/** Most strings need no escape, and quoting them by hand is much quicker. */
const PLAIN = /^[ !#-[\]-~]*$/;
const quoted = (text: string): string => (PLAIN.test(text) ? `"${text}"` : JSON.stringify(text));

/** JSON with its keys sorted at every depth, and a space after each separator. */
export function spacedJson(value: unknown): string {
  if (typeof value === 'string') return quoted(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
  if (Array.isArray(value)) return `[${value.map(spacedJson).join(', ')}]`;
  let text = '';
  for (const key of Object.keys(value).sort()) {
    const item = (value as JsonObject)[key];
    if (item !== undefined) text += `${text && ', '}${quoted(key)}: ${spacedJson(item)}`;
  }
  return `{${text}}`;
}

/** A tool as Anthropic's API writes it into the prompt. A request's tools cost the sum of their lines. Where examples go in it is assumed. */
export function toolLine(definition: object): string {
  const { name, description, input_schema: parameters, input_examples } = definition as JsonObject;
  return `<function>${spacedJson({ description: description || undefined, input_examples, name, parameters })}</function>\n`;
}
