import { extname } from 'node:path';
import type { Command } from 'commander';
import { InputError } from '../base/error.js';
import type { Inputs } from '../files/inputs.js';
import { checkOutputs, type OutputFile, writeOutputs } from '../files/outputs.js';
import { renderPng } from '../files/png.js';
import { forceFlag } from './flags.js';

export interface ExportFlags {
  readonly chart?: string;
  readonly csv?: string;
}

export function exportFlags(command: Command): Command {
  return forceFlag(command)
    .option('--chart <FILE>', 'also write a chart, as .svg or .png')
    .option('--csv <FILE>', 'also write the table as CSV');
}

export function checkExports({ chart, csv }: ExportFlags, inputs: Inputs): void {
  if (chart !== undefined && !/^\.(svg|png)$/i.test(extname(chart)))
    throw new InputError('--chart', `${chart} names no format`, 'End it in .svg or .png.');
  checkOutputs({ '--chart': [chart, 'chart'], '--csv': [csv, 'table'] }, inputs);
}

export async function writeExports(
  flags: ExportFlags,
  inputs: Inputs,
  make: { chart(): string; csv(): string },
): Promise<void> {
  const files: OutputFile[] = [];
  if (flags.csv !== undefined) files.push({ path: flags.csv, kind: 'table', content: make.csv() });
  if (flags.chart !== undefined) {
    const svg = make.chart();
    files.push({ path: flags.chart, kind: 'chart', content: /\.png$/i.test(flags.chart) ? await renderPng(svg) : svg });
  }
  if (files.length > 0) writeOutputs(files, inputs);
}
