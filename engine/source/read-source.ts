// What the reader of a format gives: every row below the header, before the records are told apart.
import type { LeftOutRow, Source, SourceFile, SourceRequest, SourceRow } from './source.ts';

/** What only the reader of a format can see of a row. */
export interface RowHints {
  /** It is no record, wherever the data ends. */
  readonly leftOut?: LeftOutRow['reason'];
  /** The positions of the cells that are merged down from a row above. */
  readonly inherited?: readonly number[];
  /** A formula in it sums or counts the cells above. */
  readonly hasTotalFormula?: boolean;
  /** A line of text with fewer fields than the header. */
  readonly isShort?: boolean;
  /** `lastRow` names it as the last record. */
  readonly isNamedLast?: boolean;
}

export interface ReadRow extends SourceRow {
  readonly hints?: RowHints;
}

export interface ReadSource extends Omit<Source, 'rows'> {
  rows(onLeftOut?: (row: LeftOutRow) => void): AsyncIterable<readonly ReadRow[]>;
}

export interface ReadFile extends Omit<SourceFile, 'open'> {
  open(request: SourceRequest): Promise<ReadSource>;
}

/** The row's cells without those that are merged down into it. */
export function ownCells({ cells, hints }: ReadRow): ReadRow['cells'] {
  const inherited = hints?.inherited;
  return inherited ? cells.map((cell, at) => (inherited.includes(at) ? null : cell)) : cells;
}
