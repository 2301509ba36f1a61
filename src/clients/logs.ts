import { sort } from 'd3-array';
import { isObject, type JsonObject } from '../base/values.js';
import type { History, LineCounts } from './history.js';
import { mergeSeen } from './history.js';
import { PRODUCTS } from './products.js';

/** Reads logs line by line, and hands each line to the first product that knows it. */
export class HistoryReader {
  private readonly counts: LineCounts = { files: 0, lines: 0, repeated: 0, unknownType: 0, unreadable: 0 };
  private readonly readers = PRODUCTS.flatMap((product) => product.logs?.createReader(this.counts, product) ?? []);
  private folder = '';
  /** Whether the file that is being read has had a line that some product knows. */
  hasKnownLine = false;

  /** @param folder Stands for the project where the lines name none. */
  startFile(folder: string): void {
    this.counts.files++;
    this.folder = folder;
    this.hasKnownLine = false;
    for (const reader of this.readers) reader.startFile?.();
  }

  addLine(text: string): void {
    if (text.trim() === '') return;
    this.counts.lines++;
    const line = parseLine(text);
    if (!line) this.counts.unreadable++;
    else if (this.readers.some((reader) => reader.add(line, this.folder))) this.hasKnownLine = true;
    else if (text.includes('"usage"')) this.counts.unknownType++;
  }

  finish(): History {
    const conversations = this.readers
      .flatMap((reader) => reader.finish())
      .filter(({ responses }) => responses.length > 0);
    return {
      conversations: sort(
        conversations,
        ({ responses }) => responses[0]?.seconds,
        ({ sessionId }) => sessionId,
      ),
      counts: this.counts,
      seen: mergeSeen(this.readers),
    };
  }
}

function parseLine(text: string): JsonObject | undefined {
  try {
    const line: unknown = JSON.parse(text.trim());
    return isObject(line) ? line : undefined;
  } catch {
    return undefined;
  }
}
