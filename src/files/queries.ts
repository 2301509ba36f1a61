import { rollup, sort } from 'd3-array';
import { InputError, messageOf, quote } from '../base/error.js';
import { loadCsvParser } from '../base/runtime.js';
import { asArray, asObject, asText, field } from '../base/values.js';
import { parseText, syntaxOf } from '../catalog/syntax.js';
import { type LabelledQuery, namesIn, parseLabelledQuery } from '../search/labelled-queries.js';
import { searchFromRankings } from '../search/own-search.js';
import type { Search } from '../search/search.js';
import { Inputs } from './inputs.js';

const HEADER = /(?:^|([,;\t|]))\s*"?query"?\s*(?:([,;\t|])|$)/i;

/** Reads labelled queries from CSV, JSON Lines, or a JSON or YAML list. */
export function loadQueries(path: string, inputs = new Inputs()): LabelledQuery[] {
  return recordsIn(path, inputs).map(({ record, place }) => parseLabelledQuery(record, place));
}

/** Reads a search's answers, in the same kinds of file: a "query" and its "ranking" in each record. */
export function loadRankings(path: string, inputs = new Inputs()): Search {
  const rankings = recordsIn(path, inputs).map(({ record, place }): [string, string[]] => {
    const [query, ranking] = ['query', 'ranking'].map((name) => field(asObject(record), name));
    if (typeof query !== 'string' || !(typeof ranking === 'string' || Array.isArray(ranking)))
      throw new InputError(place, 'lacks a query or its ranking', 'Give each record the fields "query" and "ranking".');
    const names = (typeof ranking === 'string' ? namesIn(ranking) : ranking).map((item) => {
      const name =
        asText(item) ??
        ['name', 'toolName', 'tool', 'id'].map((key) => asText(field(asObject(item), key))).find(Boolean);
      if (name !== undefined) return name.trim();
      throw new InputError(
        place,
        `its ranking holds ${quote(item)}, which names no tool`,
        'Give each match as a name, or as an object with a "name".',
      );
    });
    return [query.trim(), names];
  });
  // Several tools can have the same query. Its rankings are then taken in turn, the best of each first.
  const merged = rollup(
    rankings,
    (own) =>
      sort(
        own.flatMap(([, names]) => [...names.entries()]),
        ([rank]) => rank,
      ).map(([, name]) => name),
    ([query]) => query,
  );
  return searchFromRankings(merged, path);
}

function recordsIn(path: string, inputs: Inputs): Records {
  const records = /\.[ct]sv$/i.test(path)
    ? csvRecords(inputs.text(path), path)
    : syntaxOf(path)
      ? listRecords(inputs.document(path), path)
      : lineRecords(inputs.text(path), path);
  if (records.length === 0)
    throw new InputError(path, 'holds no queries', 'Give one record for each, with the fields "query" and "expected".');
  return records;
}

type Records = { record: unknown; place: string }[];

function listRecords(document: unknown, path: string): Records {
  return asArray(document).map((record, index) => ({ record, place: `${path}, entry ${index + 1}` }));
}

function lineRecords(text: string, path: string): Records {
  return text.split('\n').flatMap((line, index) => {
    const place = `${path}:${index + 1}`;
    return /^\s*(#|\/\/|$)/.test(line) ? [] : { record: parseText(line, 'json', path, index + 1), place };
  });
}

/** The header is the first row with a "query" column. It also shows which delimiter the file uses. */
function csvRecords(text: string, path: string): Records {
  const lines = text.split('\n');
  const start = lines.findIndex((line) => HEADER.test(line));
  if (start < 0) throw new InputError(path, 'has no "query" column', 'Start it with the header row query,expected.');
  const [, before, after] = HEADER.exec(lines[start] as string) ?? [];
  try {
    const options = {
      delimiter: before ?? after,
      columns: true,
      info: true,
      trim: true,
      relax_quotes: true,
      relax_column_count_less: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
      comment: '#',
      comment_no_infix: true,
    } as const;
    const rows = loadCsvParser().parse<{ record: unknown; info: { lines: number } }>(
      lines.map((line, index) => (index < start ? '' : line)).join('\n'),
      options,
    );
    return rows.map(({ record, info }) => ({ record, place: `${path}:${info.lines}` }));
  } catch (error) {
    throw new InputError(
      path,
      `not valid CSV (${messageOf(error)})`,
      'Put quotes around any cell that holds the delimiter.',
    );
  }
}
