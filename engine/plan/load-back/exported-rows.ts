import type { Cell } from '../../source/cell.ts';
import type { SourceRow } from '../../source/source.ts';
import type { Input } from '../column-survey.ts';
import { EarlierRounds } from './earlier-rounds.ts';
import { COPY, UNSURE } from './identify-rows.ts';
import { NOTHING_TO_READ, type CellsToRead } from './row-edits.ts';
import { EXPORTED, RowScan, type RowKind } from './row-scan.ts';
import { settleRows, type ReadAgain, type Recall } from './settle-rows.ts';

/** Which record each row of an edited export stands for, and which of its cells are to be read. */
export class ExportedRows extends RowScan {
  readonly warnings: string[] = [];
  /** None are known until the rows have been settled. */
  rounds = new EarlierRounds(new Map(), {
    name: this.source.name,
    layout: this.layout,
    zone: this.zone,
    columns: this.columns,
  });

  /** Follows the first pass. It refuses a sheet that cannot be merged. */
  async settle(recall: Recall | undefined, readAgain: ReadAgain): Promise<void> {
    this.warnings.push(...(this.check?.check() ?? []));
    this.rounds = await settleRows(this, recall, readAgain);
    this.warnings.push(...this.rounds.warnings());
  }

  kindOf(rowIndex: number): RowKind {
    return this.kinds[rowIndex] ?? EXPORTED;
  }

  /** The id of the record to read for a row. A new row has the one that its record is to get. */
  keyOf(rowIndex: number): Cell {
    const row = this.kindOf(rowIndex);
    if (row.kind === 'added') return row.id;
    return (row.kind === 'exported' && this.ids[rowIndex]) || null;
  }

  cellsToRead(row: SourceRow): CellsToRead {
    const { kind } = this.kindOf(row.index);
    if (kind !== 'exported' && kind !== 'added') return NOTHING_TO_READ;
    const id = this.ids[row.index] ?? '';
    const original = kind === 'exported' ? this.layout.original(row) : undefined;
    const isOvertaken = original?.id !== id || this.rounds.writesOf(row, id).length > 0;
    return isOvertaken ? this.edits.all(row, kind === 'added') : this.edits.edited(row, original);
  }

  /** Those of the inputs that are read in a row, and the cell for each. */
  reading(row: SourceRow, inputs: readonly Input[]): [Input[], (input: Input) => Cell] {
    const { idTarget, tag } = this.layout;
    const { cells, targets } = this.cellsToRead(row);
    const takesConstants = !tag || this.kindOf(row.index).kind === 'added';
    const isRead = ({ mapping: { target, constant } }: Input): boolean =>
      constant === undefined ? target === idTarget || targets.has(target) : takesConstants;
    return [
      inputs.filter(isRead),
      (input) => (input.mapping.target === idTarget ? this.keyOf(row.index) : input.cellOf(cells)),
    ];
  }

  /** The row for the change set and the journal, with an id cell that says what it turned out to be. */
  marked(row: SourceRow): SourceRow {
    const found = this.kindOf(row.index);
    const isCopy = found.kind === 'added' && !this.contents.has(row.index);
    const word = found.kind === 'unsure' ? UNSURE : isCopy && COPY;
    return word ? { ...row, cells: row.cells.with(this.layout.idAt, word) } : row;
  }
}
