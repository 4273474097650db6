import { BLOCK_SIZE, sizeOf } from '../../size.ts';
import type { Json } from '../gateway.ts';
import type { RecordQuery } from './find-records.ts';

/** What the records of one read may hold. They are not copied as often as a block is. */
export const READ_SIZE = 2 * BLOCK_SIZE;
/** Text columns that hold no more than this between them are not worth a look. */
const ORDINARY_TEXT = 8000;
const MOST_SAMPLED = 50;

/**
 * About how large the records are that a query reads. Their columns' limits say little, since many
 * a column of a million characters holds a line. So where the limits would let `count` records be
 * too large for one read, a few that have such text are read first.
 */
export async function typicalSize(
  { client, table, columns }: Pick<RecordQuery, 'client' | 'table' | 'columns'>,
  count: number,
): Promise<number> {
  const ofColumns = sizeOf(columns.map(() => null));
  const memos = columns.flatMap((column) => (column.type === 'memo' ? column : []));
  const most = memos.reduce((sum, { maxLength }) => sum + maxLength, 0);
  if (most <= ORDINARY_TEXT || most * count <= READ_SIZE) return ofColumns;

  const names = memos.map(({ name }) => name);
  const filter = names.map((name) => `${name}%20ne%20null`).join('%20or%20');
  const top = Math.min(MOST_SAMPLED, Math.ceil(READ_SIZE / most));
  const answer = await client.readIfAllowed(
    `${table.entitySet}?$select=${names.join()}&$filter=${filter}&$top=${top}`,
  );
  // Small reads cost only a few requests, since they grow once the records prove short.
  if (!answer) return ofColumns + most;
  const sample = answer.value as readonly Json[];
  return ofColumns + sizeOf(sample) / Math.max(sample.length, 1);
}

export function recordsPerRead(size: number): number {
  return Math.ceil(READ_SIZE / Math.max(size, 1));
}
