import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import type { Node, ParseErrorCode } from 'jsonc-parser';
import { loadParsers } from '#runtime';
import { InputError } from '../base/error.js';
import { checkLimit, LIMITS, tooDeep } from '../base/limits.js';
import { messagesIn } from './message-log.js';

export type Syntax = 'json' | 'yaml' | 'toml';

const SYNTAXES: Readonly<Record<string, Syntax>> = {
  json: 'json',
  jsonc: 'json',
  yaml: 'yaml',
  yml: 'yaml',
  toml: 'toml',
};

/** What pasting from a chat, a page or a program leaves in a file, and the remedy for each. */
const PASTED: readonly (readonly [RegExp, string])[] = [
  [/^\s*```/, 'Remove the ``` lines around it.'],
  [/\u00a0/, 'Replace its non-breaking spaces with plain ones.'],
  [/[“”‘’]/, 'Replace its curly quotes with straight ones.'],
  [/:\s*-?(NaN|Infinity)\b/, 'JSON has no NaN or Infinity: write a number or null.'],
];

/** The syntax that a file's name gives. */
export function syntaxOf(path: string): Syntax | undefined {
  return SYNTAXES[/\.(jsonc?|ya?ml|toml)$/i.exec(path)?.[1]?.toLowerCase() ?? ''];
}

export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
}

/** No message quotes the file, which may hold secrets. */
function syntaxError(file: string, text: string, offset: number, problem: string, firstLine = 1): InputError {
  const line = text.slice(text.lastIndexOf('\n', offset - 1) + 1).split('\n', 1)[0] as string;
  const remedy =
    PASTED.find(([pattern]) => pattern.test(line))?.[1] ?? 'Fix the syntax there, or save the file again in full.';
  return new InputError(placeAt(file, text, offset, firstLine), problem, remedy);
}

function placeAt(file: string, text: string, offset: number, firstLine = 1): string {
  const before = text.slice(0, offset);
  return `${file}:${firstLine - 1 + before.split('\n').length}:${offset - before.lastIndexOf('\n')}`;
}

function parseJson(text: string, file: string, firstLine: number): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // Comments and trailing commas are allowed, and the slower parser that knows them also knows where an error is.
    const { jsonc } = loadParsers();
    const onError = (code: ParseErrorCode, offset: number): never => {
      const problem = jsonc
        .printParseErrorCode(code)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase();
      throw syntaxError(file, text, offset, `not valid JSON (${problem})`, firstLine);
    };
    jsonc.visit(text, { onError }, { allowTrailingComma: true });
    return jsonc.getNodeValue(jsonc.parseTree(text, [], { allowTrailingComma: true }) as Node);
  }
}

function parseYaml(text: string, file: string): unknown {
  checkLimit(file, text.length, LIMITS.yamlBytes, 'bytes of YAML', 'Write so large a file as JSON.');
  const document = loadParsers().parseYamlDocument(text, { prettyErrors: false, merge: true, logLevel: 'error' });
  const [error] = document.errors;
  if (error)
    throw syntaxError(file, text, error.pos[0], `not valid YAML (${error.code.toLowerCase().replaceAll('_', ' ')})`);
  try {
    return document.toJS();
  } catch {
    const offset = Math.max(0, text.search(/(?<=[:-]\s+)\*/));
    throw new InputError(
      placeAt(file, text, offset),
      'its aliases cannot be expanded',
      'Write the values out, and put quotes around any that starts with *.',
    );
  }
}

function parseToml(text: string, file: string): unknown {
  const { toml } = loadParsers();
  try {
    const document = toml.parse(text, { integersAsBigInt: 'asNeeded' });
    return JSON.parse(JSON.stringify(document, (_, value) => (typeof value === 'bigint' ? String(value) : value)));
  } catch (error) {
    if (!(error instanceof toml.TomlError)) throw error;
    const lineStart = text.split('\n', error.line - 1).reduce((length, line) => length + line.length + 1, 0);
    throw syntaxError(file, text, lineStart + error.column - 1, error.message.split('\n')[0] as string);
  }
}

/** @param firstLine Where the text starts, for a line of JSON Lines. */
export function parseText(text: string, syntax: Syntax, file: string, firstLine = 1): unknown {
  if (text.trim() === '') throw new InputError(file, 'is empty', 'Check that it was saved.');
  try {
    return { json: parseJson, yaml: parseYaml, toml: parseToml }[syntax](text, file, firstLine);
  } catch (error) {
    throw error instanceof RangeError ? tooDeep(file) : error;
  }
}

/** A catalog's file can also be a saved exchange with a server, which is not one document. */
export function parseCatalogText(text: string, file: string): unknown {
  try {
    return parseText(text, syntaxOf(file) ?? 'json', file);
  } catch (error) {
    const messages = messagesIn(text, file);
    if (!messages) throw error;
    return messages;
  }
}
