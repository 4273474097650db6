import { yieldToEventLoop } from '../event-loop.ts';
import { Gauge } from '../size.ts';
import type { Source, SourceRow } from './source.ts';

/** A source's fingerprint goes by its blocks: changing this or `storedSize` would stop resumes. */
export const LARGEST_BLOCK = 8_000_000;
const LONGEST_MESSAGE = 1000;

/** Goes by what the file stores, and not by how it is shown or how a message is worded. */
export function storedSize({
  cells,
  malformed = '',
}: Pick<SourceRow, 'cells' | 'malformed'>): number {
  // A long message holds the values that lie beyond the last header.
  let size = malformed.length - (malformed.length % LONGEST_MESSAGE);
  for (const cell of cells) {
    if (typeof cell === 'string') size += cell.length + 4;
    else size += cell === null ? 4 : 12;
  }
  return size;
}

/** The rows in blocks of one length, or shorter ones of large rows, however the reader cuts them. */
export async function* evenBlocks(
  source: Pick<Source, 'rows'>,
  mostRows: number,
  mostSize = LARGEST_BLOCK,
): AsyncGenerator<SourceRow[]> {
  const gauge = new Gauge(mostRows, mostSize);
  let block: SourceRow[] = [];
  for await (const rows of source.rows()) {
    for (const row of rows) {
      block.push(row);
      if (!gauge.isFullWith(storedSize(row))) continue;
      await yieldToEventLoop();
      yield block;
      block = [];
    }
  }
  if (block.length > 0) yield block;
}

/** Rows that are in memory, as a source gives them. */
export async function* inOneBlock(
  rows: readonly SourceRow[],
): AsyncGenerator<readonly SourceRow[]> {
  await yieldToEventLoop();
  yield rows;
}
