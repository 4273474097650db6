// JSON would turn a date cell into text, which it then could not be told from.
import type { SourceRow } from '../source/source.ts';

interface HasRow {
  readonly row?: SourceRow;
}

function mapCells<Holder extends HasRow>(
  holder: Holder,
  isDate: (cell: unknown) => boolean,
  convert: (cell: never) => unknown,
): Holder {
  const { row } = holder;
  if (!row?.cells.some(isDate)) return holder;
  const cells = row.cells.map((cell) => (isDate(cell) ? convert(cell as never) : cell));
  return { ...holder, row: { ...row, cells } };
}

export function withDatesMarked<Holder extends HasRow>(holder: Holder): Holder {
  return mapCells(
    holder,
    (cell) => cell instanceof Date,
    (cell: Date) => ({ date: cell.toISOString() }),
  );
}

export function withDatesRevived<Holder extends HasRow>(holder: Holder): Holder {
  return mapCells(
    holder,
    (cell) => typeof cell === 'object' && cell !== null && 'date' in cell,
    ({ date }: { date: string }) => new Date(date),
  );
}
