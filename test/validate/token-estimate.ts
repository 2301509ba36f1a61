import { groups, quantile, sum } from 'd3-array';
import { definitionTokens, proseTokens } from '../../src/tokens/estimate.js';
import { measure } from '../../src/tokens/size.js';
import { lookUpModel } from '../../src/vendors/models.js';
import { errorPercent } from './data.js';

/** The vendor's preambles where a tool is forced, by the unforced figure. Sonnet 4 and 3.7 use 313. */
const FORCED_PREAMBLES = { 313: 315, 496: 588, 497: 589, 675: 804, 354: 474, 286: 406 };

/** Reduces recorded requests to figures, with no text. */
export function featuresOf(requests) {
  const toolSets = [...new Set(requests.map(toolSetOf))];
  return requests.map((request) => {
    const sizes = measure(
      request.tools.map(({ name, description, input_schema }) => ({ name, description, input_schema })),
    );
    const preamble = lookUpModel(request.model)?.preambleTokens ?? 313;
    const isForced = ['any', 'tool'].includes(request.toolChoice?.type);
    return {
      generation: request.generation,
      toolSet: toolSets.indexOf(toolSetOf(request)),
      definitions: sizes.map(({ spacedTokens, bytes }) => [spacedTokens, bytes]),
      prose: sum(measure([request.system ?? '', request.userText ?? '']), ({ tokens }) => tokens),
      preamble: isForced ? FORCED_PREAMBLES[preamble] : preamble,
      total: request.inputTokens,
    };
  });
}

function toolSetOf({ tools }) {
  return tools
    .map(({ name }) => name)
    .sort()
    .join();
}

const vectorOf = ({ definitions, prose }) => [
  sum(definitions, ([tokens]) => tokens),
  sum(definitions, ([, bytes]) => bytes),
  definitions.length,
  prose,
];
const netOf = ({ total, preamble }) => total - preamble;
const dot = (a, b) => sum(a, (value, index) => value * b[index]);

/** Gauss-Jordan elimination on an augmented, positive definite matrix. */
function solve(rows) {
  for (const [index, pivot] of rows.entries()) {
    for (const row of rows.filter((other) => other !== pivot)) {
      const factor = row[index] / pivot[index];
      for (const column of row.keys()) row[column] -= factor * pivot[column];
    }
  }
  return rows.map((row, index) => row.at(-1) / row[index]);
}

/** Least relative error, with a Huber loss at 3% so that an odd recording does not pull the fit. */
export function fit(samples) {
  const scaled = samples.map((sample) => [...vectorOf(sample).map((value) => value / netOf(sample)), 1]);
  let coefficients = [0, 0, 0, 0];
  for (let round = 0; round < 30; round++) {
    const weights = scaled.map((row) => 1 / Math.max(0.03, Math.abs(dot(coefficients, row) - 1)));
    coefficients = solve(
      coefficients.map((_, i) =>
        scaled[0].map((_, j) => sum(scaled, (row, index) => weights[index] * row[i] * row[j])),
      ),
    );
  }
  return coefficients;
}

const spreadOf = (errors) => ({ median: quantile(errors, 0.5), p90: quantile(errors, 0.9) });

/** Each tool set is predicted by a fit to all the others. `net` leaves out the preamble, which is known and flatters. */
export function crossValidate(samples) {
  const pairs = groups(samples, ({ toolSet }) => toolSet).flatMap(([held, own]) => {
    const coefficients = fit(samples.filter(({ toolSet }) => toolSet !== held));
    return own.map((sample) => ({ sample, predicted: dot(coefficients, vectorOf(sample)) }));
  });
  return {
    net: spreadOf(pairs.map(({ sample, predicted }) => errorPercent(predicted, netOf(sample)))),
    whole: spreadOf(pairs.map(({ sample, predicted }) => errorPercent(predicted + sample.preamble, sample.total))),
  };
}

/** The error of the constants in the source, net of the preamble. */
export function shippedError(samples) {
  return spreadOf(
    samples.map((sample) => {
      const units = { tokenizer: 'claude', generation: sample.generation };
      const definitions = sum(sample.definitions, ([spacedTokens, bytes]) =>
        definitionTokens({ spacedTokens, bytes }, units),
      );
      return errorPercent(definitions + proseTokens({ tokens: sample.prose }, units), netOf(sample));
    }),
  );
}
