/** The item at an index that the caller knows to exist. */
export function at<T>(items: ArrayLike<T>, index: number): T {
  return items[index] as T;
}

export function cached<K, V>(
  cache: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  let value = cache.get(key);
  if (value === undefined) {
    value = make();
    cache.set(key, value);
  }
  return value;
}

/** A cache that forgets all but its most recently used entries. */
export class RecentCache<K, V> {
  private readonly entries = new Map<K, V>();

  constructor(private readonly capacity: number) {}

  get(key: K): V | undefined {
    const value = this.entries.get(key);
    if (value !== undefined) this.set(key, value);
    return value;
  }

  set(key: K, value: V): void {
    this.entries.delete(key);
    this.entries.set(key, value);
    if (this.entries.size > this.capacity) this.entries.delete(this.entries.keys().next().value as K);
  }
}

const CALLS_REMEMBERED = 8;

/**
 * A pure function that remembers its last few results for as long as its first argument lives. Every argument is
 * compared, so no result can go stale.
 */
export function remembered<Args extends [object, ...unknown[]], Result>(
  run: (...args: Args) => Result,
): (...args: Args) => Result {
  const calls = new WeakMap<object, { args: Args; result: Result }[]>();
  return (...args) => {
    const recent = cached(calls, args[0], () => []);
    const known = recent.find((call) => args.every((value, index) => value === call.args[index]));
    if (known) return known.result;
    const result = run(...args);
    if (recent.unshift({ args, result }) > CALLS_REMEMBERED) recent.pop();
    return result;
  };
}

/** Runs `make` on first use, and at most once. */
export function lazy<T>(make: () => T): () => T {
  let value: T | undefined;
  return () => {
    value ??= make();
    return value;
  };
}

/** Orders by code unit, so that results do not depend on the locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** Orders names that hold version numbers: 2.1.9 comes before 2.1.10. */
export function compareVersions(a: string, b: string): number {
  const sortable = (version: string): string => version.replace(/\d+/g, (digits) => digits.padStart(6, '0'));
  return compareText(sortable(a), sortable(b));
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** How often each item occurs, in the order in which they first do. */
export function tally<T>(items: Iterable<T>): Map<T, number> {
  const counts = new Map<T, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

const MOST_WORDS_REMEMBERED = 200_000;

/** A function of a word that remembers its results, and starts again when it holds too many. */
export function byWord<T>(make: (word: string) => T): (word: string) => T {
  const known = new Map<string, T>();
  return (word) => {
    let result = known.get(word);
    if (result !== undefined) return result;
    if (known.size >= MOST_WORDS_REMEMBERED) known.clear();
    result = make(word);
    known.set(word, result);
    return result;
  };
}
