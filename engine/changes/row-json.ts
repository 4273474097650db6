// JSON would turn a date cell into text, which it then could not be told from.
import type { SourceRow } from '../source/source.ts';

type Cells = SourceRow['cells'];

interface HasRow {
  readonly row?: SourceRow;
}

const isDate = (cell: unknown): boolean => cell instanceof Date;
const isMarked = (cell: unknown): boolean =>
  typeof cell === 'object' && cell !== null && 'date' in cell;

function marked(cells: Cells): Cells {
  return mapCells(cells, isDate, (cell: Date) => ({ date: cell.toISOString() }));
}

function revived(cells: Cells): Cells {
  return mapCells(cells, isMarked, ({ date }: { date: string }) => new Date(date));
}

function mapCells(
  cells: Cells,
  takes: (cell: unknown) => boolean,
  convert: (cell: never) => unknown,
): Cells {
  if (!cells.some(takes)) return cells;
  return cells.map((cell) => (takes(cell) ? convert(cell as never) : cell)) as Cells;
}

function withCells<Holder extends HasRow>(holder: Holder, change: (cells: Cells) => Cells): Holder {
  const { row } = holder;
  if (!row) return holder;
  const given = row.cells;
  const cells = change(given);
  return cells === given ? holder : { ...holder, row: { ...row, cells } };
}

export function withDatesMarked<Holder extends HasRow>(holder: Holder): Holder {
  return withCells(holder, marked);
}

export function withDatesRevived<Holder extends HasRow>(holder: Holder): Holder {
  return withCells(holder, revived);
}

export function rowsJson(rows: readonly Cells[]): string {
  return JSON.stringify(rows.map(marked));
}

export function rowsFromJson(json: string): Cells[] {
  return (JSON.parse(json) as Cells[]).map(revived);
}
