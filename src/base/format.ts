// Intl takes a fifth of a short run to start, so numbers and lists are written without it.

function fixed(value: number, decimals: number): string {
  // Adding zero turns a rounded -0 into 0.
  const text = (Number(value.toFixed(decimals)) + 0).toFixed(decimals);
  return text.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

export function formatCount(value: number): string {
  return fixed(value, 0);
}

/** Three significant digits at most: 950, 12.3k, 1.05M. */
export function formatShort(value: number): string {
  const rounded = Number(value.toPrecision(3));
  const [scale, suffix] = (
    [
      [1e9, 'B'],
      [1e6, 'M'],
      [1e3, 'k'],
    ] as const
  ).find(([size]) => Math.abs(rounded) >= size) ?? [1, ''];
  return `${Number((rounded / scale).toPrecision(3))}${suffix}`;
}

/** Two significant digits, for a figure that is an estimate: 8.1k, 20k. */
export function formatRough(value: number): string {
  return formatShort(Number(value.toPrecision(2)));
}

/** Whole cents, or more digits where an amount would otherwise show as nearly nothing. */
export function formatUsd(usd: number, decimals = usd !== 0 && Math.abs(usd) < 0.1 ? 4 : 2): string {
  return `$${fixed(usd, decimals)}`.replace('$-', '-$');
}

export function formatPercent(percent: number, decimals = 1): string {
  return `${fixed(percent, decimals)}%`;
}

/** A difference, with its sign always shown. */
export function signed(value: number, format: (value: number) => string): string {
  const text = format(value);
  return value > 0 && /[1-9]/.test(text) ? `+${text}` : text;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${Number.isInteger(count) ? formatCount(count) : fixed(count, 1)} ${count === 1 ? noun : nouns}`;
}

/** "a, b and c". */
export function listAll(items: readonly string[]): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`;
}

/** The first few names, and how many more there are. */
export function listSome(names: readonly string[], most = 3): string {
  const rest = names.length - most;
  return names.slice(0, most).join(', ') + (rest > 0 ? ` and ${formatCount(rest)} more` : '');
}

/** `toolsNeeded` as "tools needed", or with another separator as a flag or a column. */
export function wordsOf(name: string, separator = ' '): string {
  return name.replace(/[A-Z]/g, (letter) => separator + letter.toLowerCase());
}
