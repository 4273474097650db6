import { type Cell, isErrorCell, isFormatted } from '../../cell.ts';
import { toSerial } from '../date-cells.ts';
import type { ColumnToWrite } from './sheet-to-write.ts';

const WIDTH = { least: 10, most: 50, margin: 2, filterButton: 4 };
/** Chinese, Japanese and Korean characters take the room of two. */
const WIDE = /[\u1100-\u115F\u2E80-\uD7A3\uFF01-\uFF60]/g;

/** In characters: enough for the header and these cells, unless that would be very wide. */
export function fittingWidth(
  header: string,
  cells: readonly Cell[],
  { style: { format } = {}, emptyWidth = 0 }: ColumnToWrite,
): number {
  let width = Math.max(WIDTH.least, shownLength(header) + WIDTH.filterButton);
  // A later number can be longer than these, and one that does not fit shows as ####.
  if (!cells.some((cell) => typeof cell === 'string')) width = Math.max(width, emptyWidth);
  for (const cell of cells) width = Math.max(width, shownLength(cell, format) + WIDTH.margin);
  return Math.min(width, WIDTH.most);
}

function shownLength(cell: Cell, format?: string): number {
  if (cell === null) return 0;
  if (typeof cell === 'string') {
    const start = cell.slice(0, WIDTH.most);
    return start.length + (start.match(WIDE)?.length ?? 0);
  }
  if (cell instanceof Date) return (format ?? toSerial(cell).format).length;
  if (isFormatted(cell)) return cell.shown.length;
  if (isErrorCell(cell)) return cell.error.length;
  const { length } = String(cell);
  // Separators and decimals need room too.
  return format === undefined
    ? length
    : Math.ceil((length * 4) / 3) + (/\.0+/.exec(format)?.[0].length ?? 0);
}
