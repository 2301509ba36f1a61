import { readdirSync, readFileSync } from 'node:fs';
import { packagePath } from '../base/runtime.js';

export function packageVersion(): string {
  return JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version;
}

export function bundledExperiments(): string[] {
  return readdirSync(packagePath('experiments'))
    .flatMap((file) => /^(.+)\.yaml$/.exec(file)?.[1] ?? [])
    .sort();
}

/** The file of a bundled experiment, if the name is one. */
export function experimentPath(name: string): string | undefined {
  const lower = name.toLowerCase();
  return bundledExperiments().includes(lower) ? packagePath('experiments', `${lower}.yaml`) : undefined;
}
