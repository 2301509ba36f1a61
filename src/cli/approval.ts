import { createInterface } from 'node:readline/promises';
import { InputError } from '../base/error.js';
import { plural } from '../base/format.js';
import type { Launch } from '../capture/launch.js';
import { shownPath } from '../catalog/host.js';
import { thisMachine } from '../files/host.js';
import { tell } from './terminal.js';

/** Shows what would be started, and asks unless it is approved already. */
export async function approve(launches: readonly Launch[], isApproved: boolean): Promise<void> {
  for (const [index, { entry, display }] of launches.entries()) {
    if (entry.origin.file !== launches[index - 1]?.entry.origin.file)
      tell(`From ${shownPath(entry.origin.file, thisMachine())} (values that could be secrets are hidden):`);
    const variables = Object.keys(entry.env);
    tell(`  ${entry.name}: ${display}${variables.length > 0 ? `, with ${variables.join(', ')}` : ''}`);
  }
  if (isApproved) return;
  if (!process.stdin.isTTY)
    throw new InputError(
      'capture',
      'would start the programs above, and there is no terminal to ask at',
      'Add --yes if you trust them.',
    );
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await prompt
    .question(`Start ${plural(launches.length, 'server')} to list their tools? [y/N] `)
    .catch(() => '');
  prompt.close();
  if (!/^y(es)?$/i.test(answer.trim()))
    throw new InputError(
      'capture',
      'was not approved, so nothing was started',
      'Answer y, or name a config that you trust.',
    );
}
