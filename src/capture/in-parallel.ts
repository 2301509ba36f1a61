/** Maps items with at most `width` at work at once, keeping their order. The first failure stops new work. */
export async function inParallel<T, R>(items: readonly T[], width: number, run: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  let next = 0;
  const work = async (): Promise<void> => {
    try {
      for (let index = next++; index < items.length; index = next++) results[index] = await run(items[index] as T);
    } catch (error) {
      next = items.length;
      throw error;
    }
  };
  await Promise.all(Array.from({ length: width }, work));
  return results;
}
