import type { Model } from './model-record.js';

/** A maker of models: its prices, its cache rules and its spelling of names. */
export interface Provider {
  readonly id: string;
  readonly models: readonly Model[];
  /** The model that a client runs on it when nothing names one. */
  readonly defaultModel: string;
  /** The id that a name stands for, as the provider and its clouds spell names, and any window or price modifier that it implies. */
  readModelName(name: string): { readonly id: string; readonly windowTokens?: number; readonly modifier?: string };
  /** What a modifier of a response, such as `speed=fast`, multiplies a model's prices by. Undefined where that is not known. */
  multiplierOf?(modifier: string, model: Model): number | undefined;
}

/** The family and version in an id: `claude-opus-4-8` is opus 4.8, and `claude-3-7-sonnet` is sonnet 3.7. */
export function lineageOf(id: string): { family: string; version: number } {
  return {
    family: id.match(/[a-z]+/g)?.at(-1) ?? '',
    version: Number(/\d+([-.]\d\b)?/.exec(id)?.[0].replace('-', '.')),
  };
}
