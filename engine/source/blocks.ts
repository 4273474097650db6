import { yieldToEventLoop } from '../event-loop.ts';
import type { Source, SourceRow } from './source.ts';

/** The rows in blocks of one size, however the reader happens to cut them. */
export async function* evenBlocks(
  source: Pick<Source, 'rows'>,
  size: number,
): AsyncGenerator<SourceRow[]> {
  let block: SourceRow[] = [];
  for await (const rows of source.rows()) {
    for (const row of rows) {
      if (block.push(row) < size) continue;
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
