// Copilot CLI's search on Claude, as recorded from 1.0.102.

import { sort } from 'd3-array';
import { compareText, unique } from '../../base/collections.js';
import { messageOf } from '../../base/error.js';
import { asObject, asText } from '../../base/values.js';
import { type Argument, hasText, type Tool } from '../../catalog/catalog.js';
import { countWords } from '../../catalog/words.js';
import { checkQueryLength, type Ranker, type Searchable, SearchError } from '../ranker.js';
import type { QuerySyntax, Search } from '../search.js';
import { MOST_PATTERN_CHARS, PATTERN_QUERIES } from './pattern-queries.js';
import { fieldOf, indexFields, REGEX } from './regex.js';

/** A profile lists arguments at every depth, and its headings hold the words of the top-level ones. */
function topArguments(tool: Tool): readonly Argument[] {
  if (hasText(tool))
    return Object.entries(asObject(tool.inputSchema.properties)).map(([name, own]) => ({
      name,
      description: asText(asObject(own).description) ?? '',
    }));
  const { headings } = tool;
  return tool.arguments.filter(
    ({ name }) => name && Object.keys(countWords(name)).every((word) => !headings || Object.hasOwn(headings, word)),
  );
}

/** Matches in a name come first, then in a description, then in a top-level argument. Each group is in name order. */
function createRanked(tools: readonly Searchable[]): Ranker {
  const sorted = sort(tools.entries(), ([, a], [, b]) => compareText(a.sentName, b.sentName));
  const fields = [
    ...sorted.map(([index, { sentName }]) => fieldOf(sentName, index)),
    ...sorted.map(([index, { source }]) => fieldOf(source.description, index)),
    ...sorted.flatMap(([index, { source }]) =>
      topArguments(source).flatMap(({ name, description }) => [fieldOf(name, index), fieldOf(description, index)]),
    ),
  ].filter(({ text }) => text !== '');
  const indexed = indexFields(fields);

  return (pattern, limit) => {
    checkQueryLength(pattern, MOST_PATTERN_CHARS);
    let expression: RegExp;
    try {
      expression = new RegExp(pattern, 'i');
    } catch (error) {
      throw new SearchError('invalid_tool_input', messageOf(error));
    }
    // The index reads Python's patterns, which mean the same unless they have an escape, a group's options or a count.
    return /\\[^.dws]|\(\?|\{,|[*+?]\+/.test(pattern)
      ? unique(fields.filter(({ text }) => expression.test(text)).map(({ tool }) => tool)).slice(0, limit)
      : indexed(pattern, limit);
  };
}

/** The model has the list of names, so it is assumed to search for the one that it wants, and then to add the server's. */
const LISTED_NAMES: QuerySyntax = {
  ...PATTERN_QUERIES,
  generate: ({ name, service }, _noise, _random, isRetry) =>
    (isRetry ? `${service[0] ?? ''}.*${name.join('.?')}$` : name.join('.?')).slice(0, MOST_PATTERN_CHARS),
};

export const COPILOT_REGEX: Search = {
  ...REGEX,
  name: 'copilot-regex',
  index: createRanked,
  syntax: LISTED_NAMES,
  returnsUpFront: false,
};
