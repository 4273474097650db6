// Rows as text, for as long as a job runs. `JSON.parse` would enter each short text in V8's table
// of names, which takes most of its time and leaves garbage that only a full collection frees.
import type { Cell } from '../source/cell.ts';

const [CELL_END, ROW_END, AS_JSON, AS_DATE] = ['\x1F', '\x1E', '\x01', '\x02'];
/** Half of a surrogate pair would not survive UTF-8. */
// eslint-disable-next-line no-control-regex
const NOT_PLAIN = /[\x01\x02\x1E\x1F\uD800-\uDFFF]/;

export function packRows(rows: readonly (readonly Cell[])[]): string {
  // Joining makes one flat text, where adding would keep every piece.
  const parts: string[] = [];
  for (const cells of rows) {
    for (const cell of cells) parts.push(packCell(cell ?? null), CELL_END);
    parts.push(ROW_END);
  }
  return parts.join('');
}

export function unpackRows(text: string): Cell[][] {
  return pieces(text, ROW_END).map((row) => pieces(row, CELL_END).map(unpackCell));
}

function pieces(text: string, end: string): string[] {
  const all = text.split(end);
  all.pop();
  return all;
}

function packCell(cell: Cell): string {
  if (typeof cell === 'string' && !NOT_PLAIN.test(cell)) return cell;
  return cell instanceof Date ? AS_DATE + cell.getTime() : AS_JSON + JSON.stringify(cell);
}

function unpackCell(text: string): Cell {
  if (text[0] === AS_JSON) return JSON.parse(text.slice(1)) as Cell;
  return text[0] === AS_DATE ? new Date(Number(text.slice(1))) : text;
}
