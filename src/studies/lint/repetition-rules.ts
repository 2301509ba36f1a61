import { greatest, groups, sum } from 'd3-array';
import { at, unique } from '../../base/collections.js';
import { listSome, plural } from '../../base/format.js';
import { argumentsOf } from '../../catalog/schema.js';
import { definitionsIn, withoutDefinitions } from '../../catalog/schema-references.js';
import { spacedJson } from '../../tokens/tool-line.js';
import { excerpt, FEWEST_TOKENS_WORTH_SAVING, type Rule, type Subject, textTools, tokensOf } from './rule.js';

const SHORTEST_BOILERPLATE_CHARS = 60;
const FEWEST_REPEATS = 3;
const SMALLEST_SHARE_OF_SERVER = 0.03;
/** Guidance on when to use a tool earns its tokens, however often it is repeated. */
const GUIDANCE =
  /\b(use (this|it|when|for|only)|when to use|do not|don't|never|not for|instead|prefer|avoid|only (use|when|call))\b/i;

/** A heading of guidance, and the list under it. */
const GUIDANCE_LIST = new RegExp(`^(?=.{0,80}:\\s*$).*${GUIDANCE.source}.*\\n(.+\\n?)*`, 'gim');

/** The floor is checked first, since the share needs all of the server's tools counted. */
function isWorthSaving({ tools }: Subject, tokens: number): boolean {
  return tokens >= FEWEST_TOKENS_WORTH_SAVING && tokens >= SMALLEST_SHARE_OF_SERVER * sum(tools, (tool) => tool.tokens);
}

export const wastedDefinitions: Rule = (subject) => {
  const listed = textTools(subject).flatMap(({ tool }) =>
    definitionsIn(tool.inputSchema).map(({ name, body, isReached }) => ({
      name,
      body: { [name]: body },
      isReached,
      tool: tool.name,
    })),
  );
  if (listed.length === 0) return [];
  const entries = listed.map((entry) => ({ ...entry, tokens: tokensOf(subject, spacedJson(entry.body)) }));
  const unused = entries.filter(({ isReached }) => !isReached);
  const repeats = groups(
    entries.filter(({ isReached }) => isReached),
    ({ body }) => JSON.stringify(body),
  ).flatMap(([, copies]) => copies.slice(1));

  const finding = (rule: string, wasted: typeof entries, problem: string, fix: string): ReturnType<Rule> => {
    const tools = unique(wasted.map(({ tool }) => tool));
    const tokens = sum(wasted, (entry) => entry.tokens);
    const message = `${plural(tools.length, 'tool carries', 'tools carry')} ${problem}: ${listSome(unique(wasted.map(({ name }) => name)))}.`;
    return isWorthSaving(subject, tokens)
      ? [{ rule, tool: tools.length === 1 ? at(tools, 0) : null, tokens, message, fix }]
      : [];
  };
  return [
    ...finding(
      'unused-defs',
      unused,
      '$defs that no argument refers to',
      'Emit for each tool only the definitions that it reaches.',
    ),
    ...finding(
      'repeated-defs',
      repeats,
      '$defs that another tool also sends',
      'Tools cannot share definitions: shrink these, or merge the tools that need them.',
    ),
  ];
};

export const boilerplate: Rule = (subject) => {
  if (subject.tools.length < FEWEST_REPEATS) return [];
  const sentences = textTools(subject).flatMap(({ tool }) => {
    const own = argumentsOf({ ...tool, inputSchema: withoutDefinitions(tool.inputSchema) });
    const texts = [tool.description, ...own.map(({ description }) => description as string)];
    return unique(
      texts
        .filter((text) => text.length >= SHORTEST_BOILERPLATE_CHARS)
        .flatMap((text) =>
          text
            .replace(GUIDANCE_LIST, '')
            .split(/(?<=[.!?。])\s|\n/)
            .map((sentence) => sentence.trim()),
        ),
    );
  });
  const repeated = groups(
    sentences.filter((sentence) => sentence.length >= SHORTEST_BOILERPLATE_CHARS),
    String,
  ).filter(([sentence, copies]) => copies.length >= FEWEST_REPEATS && !GUIDANCE.test(sentence));
  if (repeated.length === 0) return [];
  const wasted = repeated.map(([sentence, copies]) => ({
    sentence,
    copies: copies.length,
    tokens: (copies.length - 1) * tokensOf(subject, sentence),
  }));
  const tokens = sum(wasted, (entry) => entry.tokens);
  const worst = greatest(wasted, (entry) => entry.tokens);
  if (!worst || !isWorthSaving(subject, tokens)) return [];
  const message = `${plural(wasted.length, 'sentence recurs', 'sentences recur')} across tools. The costliest is in ${worst.copies}: ${excerpt(worst.sentence)}.`;
  return [
    {
      rule: 'boilerplate',
      tool: null,
      tokens,
      message,
      fix: "Say it once in the server's instructions, or shorten it.",
    },
  ];
};
