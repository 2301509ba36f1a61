import { compareText, unique } from '../base/collections.js';
import type { Random } from '../base/random.js';
import type { Field } from '../catalog/catalog.js';
import { partsOf, wordsIn } from '../catalog/words.js';
import type { SearchKind } from '../providers/clients.js';
import { MOST_PATTERN_CHARS } from './regex.js';
import { STOP_WORDS } from './terms.js';

/**
 * What a model says when it misremembers. The list is fixed, so that a tool's queries do not depend on its neighbours
 * and two catalogs are searched with the same ones.
 */
const VAGUE_WORDS = `account action add analyze api browse build calculate change check content convert create current
  data database delete details document download edit entry execute export fetch file find folder generate get history
  image info information item latest list load location lookup manage message metadata modify name new online open page
  project query read record remove report request resource result retrieve run save search send service set settings
  show status summary task text time tool update upload user value view web write`.split(/\s+/);

/** The chance that a remembered word comes from the name and not the description. Assumed. */
const NAME_SHARE = 0.5;
const LONGEST_WORD = 30;
/** Stands for `.*`, and keeps matching linear on a field of any length. */
const GAP = '.{0,500}';

/** The words by which a tool can be remembered. A profile gives the same ones as its source. */
export interface Memory {
  readonly name: readonly string[];
  readonly description: readonly string[];
}

export function memoryOf(name: string, description: Field): Memory {
  const words = (field: Field): string[] =>
    unique(wordsIn(field).flatMap(partsOf))
      .filter((word) => !STOP_WORDS.has(word) && word.length <= LONGEST_WORD && !/^\d+$/.test(word))
      .sort(compareText);
  return { name: words(name), description: words(description) };
}

/**
 * A query for a tool: 2 to 6 words, or a pattern of 2 or 3 pairs of words in either order. Each word, or
 * each pair, is misremembered with the chance `noise`.
 */
export function generateQuery(kind: SearchKind, memory: Memory, noise: number, random: Random): string {
  const unused = { name: [...memory.name], description: [...memory.description] };
  const word = (chanceWrong: number): string => {
    if (kind === 'regex' && unused.name.length + unused.description.length === 0) unused.name = [...memory.name];
    const isWrong = random.fraction() < chanceWrong;
    const isFromName = (random.fraction() < NAME_SHARE && unused.name.length > 0) || unused.description.length === 0;
    const own = isFromName ? unused.name : unused.description;
    return isWrong || own.length === 0 ? random.pick(VAGUE_WORDS) : random.take(own);
  };
  if (kind !== 'regex') return Array.from({ length: 2 + random.below(5) }, () => word(noise)).join(' ');
  const pair = (): string => {
    const [first, second] = [word(0), word(noise)];
    return `${first}${GAP}${second}|${second}${GAP}${first}`;
  };
  // One pair always fits, since words are short.
  return Array.from({ length: 2 + random.below(2) }, pair).reduce((pattern, next) =>
    pattern.length + next.length < MOST_PATTERN_CHARS ? `${pattern}|${next}` : pattern,
  );
}
