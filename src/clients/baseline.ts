import { least } from 'd3-array';
import type { Model } from '../providers/model-record.js';
import { lineageOf } from '../providers/provider.js';
import { lookUpModel } from '../providers/providers.js';
import type { Baseline, Client, ClientRecord } from './records.js';

/** The model's own baseline, or the nearest: by tokenizer generation, then provider, then family, then version. */
export function baselineFor(client: Client, model: Model): Baseline | undefined {
  const wanted = lineageOf(model.id);
  const own = client.baselines.find((baseline) => baseline.model === model.id);
  if (own) return own;
  const nearest = least(client.baselines, (baseline) => {
    const { family, version } = lineageOf(baseline.model);
    const { generation, provider } = lookUpModel(baseline.model) ?? {};
    return (
      Number(generation !== model.generation) * 1000 +
      Number(provider !== model.provider) * 500 +
      Number(family !== wanted.family) * 100 +
      (Math.abs(version - wanted.version) || 0)
    );
  });
  // A window and a compaction line belong to the model that they were recorded on.
  return nearest && { ...nearest, windowTokens: undefined, compactAtTokens: undefined };
}

/** The names of a client's own tools, on any model. */
export function builtinNames({ baselines }: Pick<ClientRecord, 'baselines'>): Set<string> {
  return new Set(baselines.flatMap(({ builtinTools }) => builtinTools.map(({ name }) => name)));
}
