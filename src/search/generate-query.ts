import type { Random } from '../base/random.js';
import type { Field } from '../catalog/catalog.js';
import { type Keyword, reduceKeywords } from './terms.js';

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

/** The words by which a tool can be remembered. A profile gives the same ones as its source. */
export interface Memory {
  readonly name: readonly string[];
  readonly description: readonly string[];
}

function addMemorable(words: Set<string>, keywords: readonly Keyword[]): Set<string> {
  for (const { text } of keywords) if (text.length <= LONGEST_WORD && !/^\d+$/.test(text)) words.add(text);
  return words;
}

export function memoryOf(name: string, description: Field): Memory {
  const words = (field: Field): string[] => [...reduceKeywords(field, addMemorable, new Set())].sort();
  return { name: words(name), description: words(description) };
}

/**
 * Makes a function that draws a tool's words one by one, each misremembered with the chance that it is given.
 * @param reusesName Once every word is used, it starts again on the name, and does not turn to vague words.
 */
export function wordsFrom(memory: Memory, random: Random, reusesName = false): (chanceWrong: number) => string {
  const unused = { name: memory.name.slice(), description: memory.description.slice() };
  return (chanceWrong) => {
    if (reusesName && unused.name.length + unused.description.length === 0) unused.name = [...memory.name];
    const isWrong = random.fraction() < chanceWrong;
    const isFromName = (random.fraction() < NAME_SHARE && unused.name.length > 0) || unused.description.length === 0;
    const own = isFromName ? unused.name : unused.description;
    return isWrong || own.length === 0 ? random.pick(VAGUE_WORDS) : random.take(own);
  };
}
