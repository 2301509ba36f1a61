import { createHash } from 'node:crypto';
import { VERSIONS } from '../base/validate.js';
import { asArray, asObject, type JsonObject } from '../base/values.js';
import type { Catalog } from '../catalog/catalog.js';
import type { CellChange, Experiment } from '../settings/experiment.js';
import { SETTINGS } from '../settings/settings.js';
import { packageVersion } from './package.js';

export const MANIFEST_FORMAT = 'toolsim-manifest';

/** An experiment as a document again, with every range written out and every file's contents in place. */
function documentOf({ axes, ...rest }: Experiment): JsonObject {
  const keys = axes.map(({ name, values }) =>
    name === 'case'
      ? ['cases', Object.fromEntries(values.map(({ label, change }) => [label, change]))]
      : [name, values.map(({ change }) => change[name as keyof CellChange])],
  );
  return { ...rest, ...Object.fromEntries(keys) };
}

/** What is needed to make a sweep's files again. It holds no time, so the same sweep gives the same bytes. */
export function manifestOf(
  experiment: Experiment,
  catalogs: ReadonlyMap<string, Catalog>,
  queries: string | undefined,
): JsonObject {
  const seeds = experiment.axes.find(({ name }) => name === 'seed')?.values.map(({ label }) => label) ?? [
    SETTINGS.seed.default,
  ];
  return {
    format: MANIFEST_FORMAT,
    version: VERSIONS.manifest,
    toolsim: packageVersion(),
    seed: seeds.length === 1 ? seeds[0] : seeds,
    inputs: [...catalogs].map(([name, { servers, setup, request }]) => ({
      name,
      sha256: createHash('sha256')
        .update(JSON.stringify([servers, setup ?? request]))
        .digest('hex'),
      source: servers.length === 1 ? servers[0]?.source : undefined,
    })),
    queries,
    experiment: documentOf(experiment),
  };
}

/** How a run differs from the manifest that it repeats. */
export function differencesFrom(earlier: JsonObject, now: JsonObject): string[] {
  // Another version holds catalogs in another form, so its hashes say nothing.
  if (earlier.toolsim !== now.toolsim)
    return [`The manifest is from toolsim ${earlier.toolsim}, and this is ${now.toolsim}.`];
  const hashes = new Map(
    asArray(now.inputs)
      .map(asObject)
      .map(({ name, sha256 }) => [name, sha256]),
  );
  const changed = asArray(earlier.inputs)
    .map(asObject)
    .filter(({ name, sha256 }) => hashes.get(name) !== sha256);
  return changed.map(({ name }) => `${name} has changed since the manifest was written.`);
}
