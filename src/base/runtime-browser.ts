// The page holds profiles and generates its own queries, so it has no text to count and no user's pattern to stop.
function unavailable(): never {
  throw new Error('The page runs profiles and generated queries only.');
}

export { unavailable as readO200k, unavailable as readVocabulary, unavailable as runWithin };
