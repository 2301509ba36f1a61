import { InputError } from '../base/error.js';
import { asObject } from '../base/values.js';

/** A string, a brace, or a line break before a line that cannot be the inside of a JSON object. */
const TOKEN = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[{}]|\n(?=[^\s"}\]])/g;
const EVENT_DATA = /^data: ?/gm;

/**
 * The JSON objects in a saved exchange with a server: an event stream, a stdio log, or pages one after another.
 * Headers, banners and timestamps around them are passed over. Undefined where the text is no such thing.
 */
export function messagesIn(saved: string, place: string): unknown[] | undefined {
  const text = saved.replace(EVENT_DATA, '');
  const pieces = objectTextsIn(text);
  const values = pieces.map(parseOrSkip);
  const messages = values.filter((value) => value !== undefined);
  const lengthOf = (part: string): number => part.replace(/\s+/g, '').length;
  const isOnlyObjects = messages.length > 1 && lengthOf(pieces.join('')) === lengthOf(text);
  if (!isOnlyObjects && !messages.some((message) => 'jsonrpc' in asObject(message))) return undefined;
  if (pieces.some((piece, index) => values[index] === undefined && (isOnlyObjects || /"(tools|name)"/.test(piece))))
    throw new InputError(place, 'holds a message that is cut short or not valid JSON', 'Save it again in full.');
  return messages;
}

/** The text from each outermost `{` to its `}`, or to where it was cut off. */
function objectTextsIn(text: string): string[] {
  const pieces: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === '{' && depth++ === 0) start = index;
    if (depth === 0 || (token !== '}' && token !== '\n')) continue;
    depth = token === '}' ? depth - 1 : 0;
    if (depth === 0) pieces.push(text.slice(start, index + 1));
  }
  return depth > 0 ? [...pieces, text.slice(start)] : pieces;
}

function parseOrSkip(piece: string): unknown {
  try {
    return /^\{\s*"/.test(piece) ? JSON.parse(piece) : undefined;
  } catch {
    return undefined;
  }
}
