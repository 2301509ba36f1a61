declare module 'wink-bm25-text-search' {
  interface Engine {
    defineConfig(config: { fldWeights: Readonly<Record<string, number>> }): void;
    addDoc(document: Readonly<Record<string, readonly string[]>>, id: number): void;
    consolidate(decimals: number): void;
    getTokens(): Record<string, number>;
    getDocs(): Record<number, { freq: Record<number, number> }>;
  }
  export default function createEngine(): Engine;
}

declare module 'wink-porter2-stemmer' {
  export default function stem(word: string): string;
}
