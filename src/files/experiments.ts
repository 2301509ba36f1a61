import { dirname, isAbsolute, join } from 'node:path';
import { didYouMean, InputError, quote, suggest } from '../base/error.js';
import { asObject, field, foldKey, type JsonObject } from '../base/values.js';
import { bundledServer, libraryIndex } from '../catalog/bundled.js';
import { nearNames } from '../catalog/library.js';
import { parseCatalogText, syntaxOf } from '../catalog/syntax.js';
import type { ExperimentPart } from '../settings/experiment.js';
import { type Inputs, statOf } from './inputs.js';
import { MANIFEST_FORMAT, readManifest, type StoredSweep } from './manifest.js';
import { bundledExperiments, experimentPath } from './package.js';

/** A JSON file is more often a catalog, so it counts as an experiment only by what it holds. */
function looksLikeExperiment(document: JsonObject): boolean {
  const servers = field(document, 'servers') ?? field(document, 'catalogs');
  return (
    document.format === MANIFEST_FORMAT ||
    (Array.isArray(servers) && servers.flat().some((name) => typeof name === 'string')) ||
    ['policies', 'turns'].some((key) => field(document, key) !== undefined)
  );
}

/** The experiment that a name or a path gives, or undefined where it is a catalog. */
export function findExperiment(
  source: string,
  inputs: Inputs,
): (ExperimentPart & { readonly stored?: StoredSweep }) | undefined {
  const file = experimentPath(source) ?? source;
  const stats = statOf(file);
  if (!stats && !/[\\/.]/.test(source) && !bundledServer(source)) {
    throw new InputError(
      'sweep',
      `${quote(source)} is not a bundled experiment or catalog, or a file`,
      `${didYouMean(nearNames(source, libraryIndex()))}Experiments: ${suggest(source, bundledExperiments())}`,
    );
  }
  if (!stats?.isFile() || !['yaml', 'json'].includes(syntaxOf(file) ?? '')) return undefined;
  const document = parseCatalogText(inputs.text(file), file);
  const root = asObject(document);
  if (syntaxOf(file) === 'json' && !looksLikeExperiment(root)) return undefined;
  if (root.format === MANIFEST_FORMAT) {
    return { document: root.experiment, file, stored: readManifest(root, file) };
  }

  // Paths in an experiment are relative to its file.
  const beside = (path: string): string => (isAbsolute(path) ? path : join(dirname(file), path));
  const locate = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(locate);
    return typeof value === 'string' && !bundledServer(value) && (/[\\/.]/.test(value) || statOf(beside(value)))
      ? beside(value)
      : value;
  };
  const located = Object.entries(root).map(([key, value]) => [
    key,
    ['servers', 'catalogs'].includes(foldKey(key)) ? locate(value) : value,
  ]);
  return {
    document: document === root ? Object.fromEntries(located) : document,
    file,
    read: (path) => inputs.document(beside(path), 'yaml'),
  };
}
