import { createHash } from 'node:crypto';
import { dirname, relative, resolve } from 'pathe';
import { checkVersion, VERSIONS } from '../base/validate.js';
import { asArray, asObject, type JsonObject } from '../base/values.js';
import { bundledServer } from '../catalog/bundled.js';
import type { CellChange, Experiment } from '../settings/experiment.js';
import { type Options, parseOptions, SETTINGS } from '../settings/settings.js';
import type { Sweep } from '../studies/sweep/sweep.js';
import { packageVersion } from './package.js';

export const MANIFEST_FORMAT = 'toolsim-manifest';

/** An experiment as a document again, with every range written out and every file's contents in place. */
function documentOf({ axes, question, hasUsualPolicies: _, ...rest }: Experiment): JsonObject {
  const keys = axes.map(({ name, values }) =>
    name === 'case'
      ? ['cases', Object.fromEntries(values.map(({ label, change }) => [label, change]))]
      : [name, values.map(({ change }) => change[name as keyof CellChange])],
  );
  return { description: question, ...rest, ...Object.fromEntries(keys) };
}

/** The files that a sweep reads, by their paths from the working folder. */
export interface SweepFiles {
  /** By the name that the experiment gives each. */
  readonly catalogs: ReadonlyMap<string, string>;
  readonly queries?: string;
  readonly rankings?: string;
}

export interface StoredSweep extends SweepFiles {
  readonly workload?: Options;
  readonly manifest: JsonObject;
}

/** A manifest's paths start from its own folder. In version 1 they start from the working folder. */
export function readManifest(manifest: JsonObject, file: string): StoredSweep {
  const base = checkVersion(manifest, 'manifest', file) === 1 ? '.' : dirname(file);
  const located = (path: unknown): string | undefined => (typeof path === 'string' ? resolve(base, path) : undefined);
  const inputs = asArray(manifest.inputs).map(asObject);
  return {
    catalogs: new Map(inputs.map(({ name, path }) => [String(name), located(path) ?? String(name)])),
    queries: located(manifest.queries),
    rankings: located(manifest.rankings),
    workload: manifest.workload === undefined ? undefined : parseOptions(asObject(manifest.workload), file),
    manifest,
  };
}

/** What is needed to make a sweep's files again. It holds no time, so the same sweep gives the same bytes. */
export function manifestOf({ experiment, catalogs, base }: Sweep, folder: string, files?: SweepFiles): JsonObject {
  const fromFolder = (path?: string): string | undefined =>
    path === undefined ? undefined : relative(resolve(folder), resolve(path));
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
      path: bundledServer(name) ? undefined : fromFolder(files?.catalogs.get(name)),
      sha256: createHash('sha256')
        .update(JSON.stringify([servers, setup ?? request]))
        .digest('hex'),
      source: servers.length === 1 ? servers[0]?.source : undefined,
    })),
    queries: fromFolder(files?.queries),
    rankings: fromFolder(files?.rankings),
    workload: base.workload,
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
