import { readdirSync } from 'node:fs';
import { sum } from 'd3-array';
import { bundledServers, loadHistory, replay } from '../../src/index.js';
import { DATA, readLines } from './data.js';

const FIELDS = {
  inputTokens: 'input_tokens',
  cacheWriteTokens: 'cache_creation_input_tokens',
  cacheReadTokens: 'cache_read_input_tokens',
  outputTokens: 'output_tokens',
};
/** Input, read and output, in dollars per million. Every write in these files is for an hour, at twice the input price. */
const pricesOf = (model) => (model.includes('fable') ? [10, 1, 50] : [5, 0.5, 25]);

/** Sums a transcript with none of the product's code. */
function independentBill(file) {
  const messages = readLines(file).flatMap(({ type, message }) =>
    type === 'assistant' && message.model !== '<synthetic>' ? [[message.id, message]] : [],
  );
  const last = [...new Map(messages).values()];
  const usd = sum(last, ({ model, usage }) => {
    const [input, read, output] = pricesOf(model);
    return (
      (input * (usage.input_tokens + 2 * usage.cache_creation_input_tokens) +
        read * usage.cache_read_input_tokens +
        output * usage.output_tokens) /
      1e6
    );
  });
  return {
    requests: last.length,
    usd,
    ...Object.fromEntries(Object.entries(FIELDS).map(([name, key]) => [name, sum(last, ({ usage }) => usage[key])])),
  };
}

export async function checkTranscripts() {
  const results = [];
  for (const name of readdirSync(`${DATA}/transcripts`).filter((file) => file.endsWith('.jsonl'))) {
    const file = `${DATA}/transcripts/${name}`;
    const { billed, actual } = replay(await loadHistory([file]), { bundled: bundledServers() });
    const isSameBill = Object.entries(independentBill(file)).every(
      ([key, value]) => Math.abs(billed[key] - value) < 1e-6,
    );
    results.push({ version: name.split('-')[0], isSameBill, error: actual.inputErrorPercent });
  }
  return results;
}
