// What a load makes of a source's first rows, as far as that is known without a mapping.
import type { Cell } from '../source/cell.ts';
import { columnNames } from '../source/headers.ts';
import { asColumn } from '../tables/kinds.ts';
import { createCellReader } from '../values/cell-reader.ts';
import { shownText } from '../values/cell-text.ts';
import { blankWordIn, DOUBTFUL_IN_TEXT, showsError } from '../values/leftovers.ts';
import { quote } from '../wording.ts';
import type { Inspection } from './inspect.ts';

export interface CellProblem {
  readonly rowNumber: number;
  readonly column: string;
  readonly message: string;
}

/** A cell as a text column gets it. */
export interface LoadedCell {
  readonly text: string;
  /** Why it would not load, to follow the quoted cell. */
  readonly fault?: string;
  /** It has lost its value. A word that may be a blank has not. */
  readonly isDamaged?: boolean;
}

const DOUBTFUL =
  'may be text or a blank, so a load is refused until it is known. Set "blankValues".';

/** It supposes that every column is mapped. */
export function loadedCellReader({
  columns,
}: Pick<Inspection, 'columns'>): (cell: Cell) => LoadedCell {
  const blanks = columns.flatMap(({ holds, blankWords = [] }) =>
    holds === 'text' || holds === 'nothing' ? [] : blankWords,
  );
  const column = asColumn({ type: 'memo', maxLength: Infinity });
  const read = createCellReader({ kind: 'memo', column, timeZone: 'UTC', convention: {} });
  return (cell) => {
    const text = shownText(cell);
    const word = blankWordIn(cell) ?? '';
    if (blanks.includes(word)) return { text: '' };
    if (DOUBTFUL_IN_TEXT.includes(word)) return { text, fault: DOUBTFUL };
    const reading = read(cell);
    if (reading.kind !== 'problem') return { text };
    const fails = showsError(cell) ? 'fails its row' : 'fails in a text column';
    return { text, fault: `${fails}: it ${reading.cause}`, isDamaged: true };
  };
}

export function asLoaded(inspection: Inspection): { rows: string[][]; problems: CellProblem[] } {
  const [read, names] = [loadedCellReader(inspection), columnNames(inspection.headers)];
  const problems: CellProblem[] = [];
  const rows = inspection.rows.map((cells, row) =>
    cells.map((cell, at) => {
      const { text, fault } = read(cell);
      if (!fault) return text;
      const [rowNumber = 0, column = ''] = [inspection.rowNumbers[row], names[at]];
      const message = `Row ${rowNumber}, ${column}: ${quote(text)} ${fault}`;
      problems.push({ rowNumber, column, message });
      return text;
    }),
  );
  return { rows, problems };
}
