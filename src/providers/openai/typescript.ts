// A JSON Schema as the TypeScript type that Codex's code mode writes for it.

import { asArray, asObject, asText, isObject, type JsonObject, sortedEntries } from '../../base/values.js';
import { resolveReferenceIn } from '../../catalog/schema-references.js';

export const UNKNOWN = 'unknown';
const PLAIN_TYPES = new Map(
  Object.entries({ string: 'string', number: 'number', integer: 'number', boolean: 'boolean', null: 'null' }),
);
/** References that nest can make a type of any length, so only this many are written out. */
const MOST_EXPANSIONS = 32;
/** A longer type is left out. One was seen to be; the exact limit is assumed. */
const MOST_CHARS = 16_000;

function commentLines(description: unknown, indent = ''): string[] {
  const lines = (asText(description) ?? '').split('\n').map((line) => line.trim());
  return lines.flatMap((line) => (line ? `${indent}// ${line}` : []));
}

export function typeOf(root: JsonObject): string {
  let expansions = 0;

  function write(given: unknown, open: readonly string[]): string {
    if (!isObject(given)) return given === false ? 'never' : UNKNOWN;
    const inner = (child: unknown): string => write(child, open);
    const reference = asText(given.$ref);
    if (reference !== undefined)
      return open.filter((other) => other === reference).length >= 2 || ++expansions > MOST_EXPANSIONS
        ? UNKNOWN
        : write(resolveReferenceIn(root, reference), [...open, reference]);
    if ('const' in given) return JSON.stringify(given.const);
    const literals = asArray(given.enum).map((value) => JSON.stringify(value));
    const choices = literals.length > 0 ? literals : asArray(given.anyOf ?? given.oneOf).map(inner);
    if (choices.length > 0) return choices.join(' | ');
    if (given.allOf) return asArray(given.allOf).map(inner).join(' & ');
    const implied =
      (given.properties ?? given.additionalProperties ?? given.required) ? 'object' : given.items && 'array';
    const ofType = (type: unknown): string => {
      if (type === 'array') return given.items === undefined ? 'unknown[]' : `Array<${inner(given.items)}>`;
      return type === 'object' ? objectType(given, inner) : (PLAIN_TYPES.get(String(type)) ?? UNKNOWN);
    };
    return [given.type ?? implied].flat().map(ofType).join(' | ');
  }
  const type = write(root, []);
  return type.length > MOST_CHARS ? UNKNOWN : type;
}

function objectType(schema: JsonObject, inner: (child: unknown) => string): string {
  const properties = sortedEntries(schema.properties);
  const required = new Set(asArray(schema.required));
  const lines = properties.map(([name, own]) => ({
    comments: commentLines(asObject(own).description, '  '),
    code: `${/^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name)}${required.has(name) ? '' : '?'}: ${inner(own)};`,
  }));
  const { additionalProperties: rest = properties.length === 0 } = schema;
  if (rest !== false) lines.push({ comments: [], code: `[key: string]: ${inner(rest)};` });
  if (lines.length === 0) return '{}';
  return lines.some(({ comments }) => comments.length > 0)
    ? ['{', ...lines.flatMap(({ comments, code }) => [...comments, `  ${code}`]), '}'].join('\n')
    : `{ ${lines.map(({ code }) => code).join(' ')} }`;
}

/** The billed size of tools as a share of their JSON, on the public servers. */
export const BILLED_SHARE = 1 / 1.29;
export const BILLED_NOTE =
  'OpenAI bills a rendered form of the tools, which is estimated here: to about ±7%, but fitted only on lists under 250 tokens. Its prices are second-hand.';

/** Our estimate of the form in which OpenAI bills a function. */
export function billedFunction(name: string, description: string, parameters: object): string {
  const hasArguments = Object.keys(asObject(asObject(parameters).properties)).length > 0;
  const type = hasArguments ? `_: ${typeOf(asObject(parameters)).replace(/^ +/gm, '')}` : '';
  return `${[...commentLines(description), `type ${name} = (${type}) => any;`].join('\n')}\n\n`;
}

/** The same for what surrounds a group of functions. */
export function billedNamespace(name: string, description: string): string {
  return `## ${name}\n\n${commentLines(description).join('\n')}\nnamespace ${name} {\n\n} // namespace ${name}\n\n`;
}
