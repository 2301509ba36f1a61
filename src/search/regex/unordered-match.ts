import { byWord, cached, RecentCache } from '../../base/collections.js';
import { wordsIn } from '../../catalog/words.js';
import type { Atom, Branches } from './python-pattern.js';

/** Tests a field's words, joined by spaces in any order. */
export type WordsTest = (words: string) => boolean;

const expressions = new RecentCache<string, RegExp>(4000);
const expressionOf = (source: string): RegExp => cached(expressions, source, () => new RegExp(source, 'iu'));
const isWordPart = byWord((literal) => wordsIn(literal + literal).length === 1);

/** Whether an atom can match what lies between words, which a profile does not keep. */
function crossesWords(atom: Atom): boolean {
  if (atom.branches) return atom.branches.some((atoms) => atoms.some(crossesWords));
  if (atom.literal) return !isWordPart(atom.literal);
  return (
    atom.kind === 'reference' ||
    atom.kind === 'anchor' ||
    (atom.unit !== undefined && expressionOf(atom.unit).test(' '))
  );
}

/**
 * The nearest thing to a pattern's test on a field whose word order is unknown: the pattern is split wherever it could
 * cross from one word to another, and each part must match somewhere. So `a.*b` matches where a field holds both.
 */
export function compileUnordered(branches: Branches): WordsTest {
  const alternatives = branches.map(compileParts);
  return (words) => alternatives.some((parts) => parts.every((part) => part(words)));
}

function compileParts(atoms: readonly Atom[]): WordsTest[] {
  const parts: WordsTest[] = [];
  let run = '';
  const endRun = (): void => {
    const expression = expressionOf(run);
    if (run) parts.push((words) => expression.test(words));
    run = '';
  };
  for (const [index, atom] of atoms.entries()) {
    if (atom.kind === 'anchor') run += index === 0 ? '(?<![^ ])' : '(?![^ ])';
    else if (!crossesWords(atom)) run += atom.source;
    else {
      endRun();
      if (atom.literal && wordsIn(atom.literal).length > 0)
        parts.push((words) => words.includes(atom.literal as string));
      if (!atom.branches || atom.isOptional) continue;
      const inner = compileUnordered(atom.branches);
      parts.push(atom.kind === 'negation' ? (words) => !inner(words) : inner);
    }
  }
  endRun();
  // A pattern of punctuation alone cannot be judged from words.
  return parts.length > 0 || atoms.every(({ minWidth }) => minWidth === 0) ? parts : [() => false];
}
