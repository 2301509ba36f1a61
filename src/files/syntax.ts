import type * as Jsonc from 'jsonc-parser';
import type * as Toml from 'smol-toml';
import type * as Yaml from 'yaml';
import { InputError, messageOf } from '../base/error.js';
import { checkLimit, LIMITS, tooDeep } from '../base/limits.js';
import { require } from './package.js';

// Each parser is loaded only for a file that needs it. No message quotes the file, which may hold secrets.

export type Syntax = 'json' | 'yaml' | 'toml';

function placeAt(file: string, text: string, offset: number, firstLine = 1): string {
  const before = text.slice(0, offset);
  return `${file}:${firstLine - 1 + before.split('\n').length}:${offset - before.lastIndexOf('\n')}`;
}

function parseJson(text: string, file: string, firstLine: number): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // Comments and trailing commas are allowed, and the slower parser that knows them also knows where an error is.
    const jsonc: typeof Jsonc = require('jsonc-parser');
    const onError = (code: Jsonc.ParseErrorCode, offset: number): never => {
      const problem = jsonc
        .printParseErrorCode(code)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase();
      throw new InputError(
        placeAt(file, text, offset, firstLine),
        `not valid JSON (${problem})`,
        'Fix the syntax there, or save the file again in full.',
      );
    };
    jsonc.visit(text, { onError }, { allowTrailingComma: true });
    return jsonc.getNodeValue(jsonc.parseTree(text, [], { allowTrailingComma: true }) as Jsonc.Node);
  }
}

function parseYaml(text: string, file: string): unknown {
  checkLimit(file, text.length, LIMITS.yamlBytes, 'bytes of YAML', 'Write so large a file as JSON.');
  const yaml: typeof Yaml = require('yaml');
  const document = yaml.parseDocument(text, { prettyErrors: false, merge: true, logLevel: 'error' });
  const [error] = document.errors;
  if (error)
    throw new InputError(
      placeAt(file, text, error.pos[0]),
      `not valid YAML (${error.message})`,
      'Fix the syntax there.',
    );
  try {
    return document.toJS();
  } catch (failure) {
    throw new InputError(file, `its aliases cannot be expanded (${messageOf(failure)})`, 'Write the values out.');
  }
}

function parseToml(text: string, file: string): unknown {
  const toml: typeof Toml = require('smol-toml');
  try {
    return toml.parse(text);
  } catch (error) {
    if (!(error instanceof toml.TomlError)) throw error;
    throw new InputError(
      `${file}:${error.line}:${error.column}`,
      error.message.split('\n')[0] as string,
      'Fix the syntax there.',
    );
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
