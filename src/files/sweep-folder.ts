import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../base/error.js';
import { loadPlot, loadRasterizer } from '../base/runtime.js';
import { asArray, asObject, type JsonObject } from '../base/values.js';
import { chartNames, planCharts } from '../report/charts/chart-plan.js';
import { chartsInTurn } from '../report/charts/sweep-charts.js';
import { breakEvenCsv, growthCsv, resultsCsv, wideCsv } from '../report/csv.js';
import { safeJson } from '../report/safe-text.js';
import { assumptionsLine } from '../report/text/layout.js';
import { NO_TOOLS_WARNING } from '../studies/shared/context.js';
import { type BreakEven, findBreakEvens } from '../studies/sweep/break-even.js';
import { type Cell, notesOn, type Sweep, sweepAssumptions } from '../studies/sweep/sweep.js';
import { Inputs, statOf } from './inputs.js';
import { MANIFEST_FORMAT, manifestOf, type SweepFiles } from './manifest.js';
import { checkOutput, type OutputFile, Spool, writeOutputs } from './outputs.js';
import { renderPng } from './png.js';
import { cellsOf } from './sweep-workers.js';

const MANIFEST = 'manifest.json';
const CSV_FILES = ['results.csv', 'growth.csv', 'wide.csv', 'wide-saving.csv', 'break-even.csv'] as const;
const CHART_FILE = /^(savings|break-even|growth)(-\d+)?(\.svg|\.png|-chart\.csv)$/;

export interface SweepFolderOptions {
  readonly inputs?: Inputs;
  /** For the manifest: where the sweep's inputs are. */
  readonly files?: SweepFiles;
  onProgress?(done: number, total: number): void;
}

export interface SweepFolder {
  readonly folder: string;
  readonly files: readonly string[];
  readonly cells: readonly Cell[];
  readonly breakEvens: readonly BreakEven[];
  readonly manifest: JsonObject;
  readonly incomplete: boolean;
  readonly notes: readonly string[];
  readonly warnings: readonly string[];
}

/** Runs a sweep into a folder. The folder's earlier results stay as they are until all the new ones are ready. */
export async function writeSweep(sweep: Sweep, folder: string, options: SweepFolderOptions = {}): Promise<SweepFolder> {
  const { inputs = new Inputs(), onProgress } = options;
  const { experiment } = sweep;
  const chartFiles = chartNames(planCharts(experiment)).flatMap((name) => [
    `${name}.svg`,
    `${name}.png`,
    `${name}-chart.csv`,
  ]);
  const recipe = manifestOf(sweep, folder, options.files);
  const earlierManifest = manifestIn(folder, inputs);
  const earlierFiles = asArray(earlierManifest?.files).map(String);
  for (const name of [...CSV_FILES, ...chartFiles]) {
    const path = join(folder, name);
    checkOutput(path, 'file of a sweep', inputs);
    if (!inputs.isForced && statOf(path) && !earlierFiles.includes(name))
      throw new InputError(
        path,
        'is not from an earlier sweep, and would be replaced',
        'Write to another folder, or give --force.',
      );
  }
  // A sweep that repeats its own folder's manifest exactly has no need to replace that input.
  const keepsManifest =
    JSON.stringify({ ...earlierManifest, notes: undefined }) === JSON.stringify({ ...recipe, files: earlierFiles });
  if (!keepsManifest) checkOutput(join(folder, MANIFEST), 'manifest', inputs);

  const [results, growth] = [new Spool(folder), new Spool(folder)];
  const cells: Cell[] = [];
  const warnings = new Set<string>();
  let idleEverywhere: string[] | undefined;
  let [incomplete, hasTools, hasGrowth] = [false, false, false];
  for await (const cell of cellsOf(sweep)) {
    results.append(resultsCsv(cell));
    growth.append(growthCsv(experiment, cell));
    const { context: _context, growth: _growth, idleWarnings, ...kept } = cell;
    idleEverywhere = idleWarnings.filter((warning) => idleEverywhere?.includes(warning) ?? true);
    cells.push(kept);
    for (const warning of cell.context.warnings) warnings.add(warning);
    hasGrowth ||= cell.growth.some(({ length }) => length > 0);
    hasTools ||= cell.context.toolCount > 0;
    incomplete ||= cell.context.incomplete;
    // The libraries for charts are loaded early, while any other threads still have cells to run.
    if (cells.length === 1 && chartFiles.length > 0) for (const load of [loadPlot, loadRasterizer]) load();
    onProgress?.(cells.length, sweep.size);
  }

  if (hasTools) warnings.delete(NO_TOOLS_WARNING);

  const breakEvens = findBreakEvens(experiment, cells);
  const charts = Promise.all(
    Array.from(
      chartsInTurn(sweep, cells),
      async ({ name, svg, csv }) =>
        [
          [`${name}.svg`, svg],
          [`${name}.png`, await renderPng(svg)],
          [`${name}-chart.csv`, csv],
        ] as const,
    ),
  );
  const tables: Record<(typeof CSV_FILES)[number], OutputFile['content']> = {
    'results.csv': results,
    'growth.csv': growth,
    'wide.csv': wideCsv(experiment, cells, (result) => result.usdPerSession),
    'wide-saving.csv': wideCsv(experiment, cells, (result) => result.saving?.percent.mean),
    'break-even.csv': breakEvenCsv(experiment, breakEvens),
  };
  const isEmpty = (name: string): boolean =>
    (name === 'break-even.csv' && breakEvens.length === 0) || (name === 'growth.csv' && !hasGrowth);
  const contents = [...Object.entries(tables).filter(([name]) => !isEmpty(name)), ...(await charts).flat()];
  const files = [...contents.map(([name]) => name), MANIFEST];
  const manifest = { ...recipe, files, notes: [...notesOn(cells), assumptionsLine(sweepAssumptions(sweep, cells))] };
  const all = keepsManifest ? contents : [...contents, [MANIFEST, safeJson(manifest)] as const];
  writeOutputs(
    all.map(([name, content]) => ({ path: join(folder, name), kind: 'file of a sweep', content })),
    inputs,
  );
  // A file left from an earlier sweep would pass for one of this sweep's.
  for (const name of earlierFiles)
    if ((CHART_FILE.test(name) || isEmpty(name)) && !files.includes(name)) rmSync(join(folder, name), { force: true });
  return {
    folder,
    files,
    cells,
    breakEvens,
    manifest,
    incomplete,
    notes: notesOn(cells),
    warnings: [...warnings, ...(idleEverywhere ?? [])],
  };
}

function manifestIn(folder: string, { isForced }: Inputs): JsonObject | undefined {
  const path = join(folder, MANIFEST);
  if (!statOf(path)?.size) return undefined;
  checkOutput(path, 'manifest', new Inputs(isForced));
  return new Inputs().text(path).includes(MANIFEST_FORMAT) ? asObject(new Inputs().document(path)) : undefined;
}
