import { loadParsers } from '#runtime';
import { InputError } from '../base/error.js';
import { checkVersion, VERSIONS } from '../base/validate.js';
import { foldKey, isObject } from '../base/values.js';
import { syntaxOf } from '../catalog/syntax.js';
import { PRESET_NAMES } from '../settings/presets.js';
import type { Options } from '../settings/settings.js';
import { parseOptions } from '../settings/settings.js';
import type { Inputs } from './inputs.js';

/** A preset's name, or a file of settings under the keys that an experiment uses. */
export function readWorkload(path: string, inputs: Inputs): Options {
  const preset = PRESET_NAMES.find((name) => name === path.toLowerCase());
  const document = preset ? { preset } : inputs.document(path, 'yaml');
  if (!isObject(document))
    throw new InputError(
      path,
      'is not a set of keys and values',
      'Write it like "turns: 12", or save one with toolsim replay --save-workload.',
    );
  checkVersion(document, 'workload', path);
  const settings = Object.entries(document).filter(([key]) => !['version', 'format'].includes(foldKey(key)));
  return parseOptions(Object.fromEntries(settings), path, (other) => inputs.document(other, 'yaml'));
}

export function formatWorkload(workload: Options, path: string): string {
  const document = { format: 'toolsim-workload', version: VERSIONS.workload, ...workload };
  return syntaxOf(path) === 'json'
    ? `${JSON.stringify(document, null, 2)}\n`
    : `# Fitted by toolsim replay. Use it with --workload.\n${loadParsers().stringifyYaml(document)}`;
}
