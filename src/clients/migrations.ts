import { asObject, field, foldKey, isObject } from '../base/values.js';
import { definitionFromVersion1, proseFromOldTokens, proseFromVersion1 } from '../catalog/version-1.js';

type Change = (value: unknown) => unknown;

/** Changes the values under some keys, however they are spelt. What is malformed is left for the schema to refuse. */
function changing(changes: Readonly<Record<string, Change>>): Change {
  const byKey = new Map(Object.entries(changes).map(([key, change]) => [foldKey(key), change]));
  return (value) =>
    isObject(value)
      ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, byKey.get(foldKey(key))?.(item) ?? item]))
      : value;
}

const each =
  (change: Change): Change =>
  (value) =>
    Array.isArray(value) ? value.map(change) : value;
const prose: Change = (value) => (typeof value === 'number' ? proseFromVersion1(value) : value);

const builtinTool: Change = (value) => {
  const { tokens, spacedTokens, chars, nameTokens, ...tool } = asObject(value);
  const size = { tokens: Number(tokens), spacedTokens: Number(spacedTokens), chars: Number(chars) };
  return { ...tool, tokens: definitionFromVersion1(size), nameTokens: prose(nameTokens) };
};

/** Version 1 gives each size as one number of o200k tokens. */
export const clientFromVersion1: Change = changing({
  version: () => 2,
  instructionsHeadingTokens: prose,
  results: changing({ keptTokens: prose }),
  hostedSearchTokens: (sizes) =>
    Object.fromEntries(Object.entries(asObject(sizes)).map(([name, old]) => [name, proseFromOldTokens(Number(old))])),
  baselines: each(
    changing({
      systemTokens: prose,
      firstMessageTokens: changing({ eager: prose, lazy: prose }),
      reminderTokens: prose,
      loadNoteTokens: prose,
      periodicReminder: changing({ tokens: prose }),
      builtinTools: each(builtinTool),
    }),
  ),
});

function withoutLayouts(holder: unknown): unknown {
  const entries = Object.entries(asObject(holder));
  const { sent, billed } = asObject(field(asObject(holder), 'layouts'));
  const kept = entries.filter(([key]) => foldKey(key) !== 'layouts' && (!sent || foldKey(key) !== 'naming'));
  const own = Object.fromEntries(
    kept.map(([key, value]) => [key, foldKey(key) === 'naming' && value === 'codex' ? 'json' : value]),
  );
  return isObject(holder) ? { ...own, ...(sent !== undefined && { naming: sent, billedAs: billed }) } : holder;
}

/** Version 2 names a client's own forms under `layouts`, apart from its rendering. */
export const clientFromVersion2: Change = (record) =>
  changing({
    modes: (modes) =>
      Object.fromEntries(Object.entries(asObject(modes)).map(([name, mode]) => [name, withoutLayouts(mode)])),
  })(withoutLayouts(record));
