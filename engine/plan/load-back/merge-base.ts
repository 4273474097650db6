// The third side of a merge: what a cell and its record held when they last agreed.
import type { Flaws } from '../../dataverse/gateway.ts';
import type { Column } from '../../dataverse/metadata/table.ts';
import {
  holds,
  shownField,
  type Field,
  type StoredRecord,
} from '../../dataverse/records/record.ts';
import { looksMasked } from '../../dataverse/records/secured.ts';
import {
  comparable,
  isAsOriginal,
  isOriginalValue,
  type OriginalCell,
} from '../../export/original.ts';
import { isBlank, type Cell } from '../../source/cell.ts';
import type { SourceRow } from '../../source/source.ts';
import type { TimeZone } from '../../values/dates/time-zone.ts';
import { isRoundingOf } from '../../values/numbers/doubles.ts';
import { exportedText, isAsExported, readableText } from './as-exported.ts';
import type { EarlierWrite } from './earlier-loads.ts';
import type { EarlierRounds } from './earlier-rounds.ts';
import type { ExportLayout } from './export-layout.ts';

export interface MergeBase {
  /** To show beside the other two sides. */
  readonly text: string;
  /** The value behind the cell, where that is known. */
  readonly field?: Field;
  /** For a value that is too long to have been kept. */
  readonly length?: number;
  /** Whether the user has left the cell alone since. */
  isKept(cell: Cell): boolean;
  /** Whether everyone else has left the record's value alone. */
  readonly isHeld: boolean;
  /** An earlier load wrote it, which may have been of another copy of the export. */
  readonly isUnclear?: boolean;
}

export interface BaseQuery {
  readonly row: SourceRow;
  readonly record: StoredRecord;
  readonly target: string;
  readonly column: Column;
  readonly cell: Cell;
  readonly layout: ExportLayout;
  readonly rounds: EarlierRounds;
  readonly zone: TimeZone;
  readonly flaws?: Flaws;
}

/** `undefined` where nothing tells which side has changed. */
export function mergeBase(query: BaseQuery): MergeBase | undefined {
  const { row, record, target, column, cell, layout, rounds } = query;
  const writes = rounds.writesOf(row, record.id).filter(({ cells }) => cells.has(target));
  const ofColumn = writes.filter(({ values }) => column.name in values);
  if (writes[0] && ofColumn.length === 0) return unwrittenBase(writes[0], query);
  let beforeWrites: MergeBase | undefined;
  for (const write of ofColumn) {
    const then = write.cells.get(target) ?? null;
    const relation = write.version === '' ? 'round' : rounds.relationOf(write.load);
    // What is corrected in the failed rows never reaches the file that they came from.
    const isElsewhere =
      relation === 'copy' ||
      (write.load.isOfFailedRows && rounds.isAsHandedOut(cell, target, row, write));
    const base = writtenBase(then, write.values[column.name] ?? null, query);
    if (!isElsewhere && (write.isSure || (base.isHeld && !column.secured))) {
      return relation === 'unclear' ? { ...base, isHeld: false, isUnclear: base.isHeld } : base;
    }
    beforeWrites = valueBase(write.old?.[column.name] ?? null, query);
  }
  const original = layout.original(row);
  const kept = original?.id === record.id ? original.cells[target] : undefined;
  return kept ? originalBase(kept, query) : beforeWrites;
}

/** The base of a cell whose record is known to be as it was exported. */
export function valueBase(field: Field, query: BaseQuery): MergeBase {
  const { column, zone } = query;
  return {
    field,
    text: exportedText(column, field, zone),
    // A secured column is exported blank for a user who may not read it.
    isKept: (cell) => (column.secured && isBlank(cell)) || isAsExported(cell, column, field, zone),
    isHeld: isValue(field, query),
  };
}

function originalBase(original: OriginalCell, { record, column, flaws }: BaseQuery): MergeBase {
  const { field, text, long } = original;
  const stored = shownField(record, column);
  return {
    field: long ? undefined : field,
    length: long?.length,
    text: long ? `${text}…` : column.type === 'datetime' ? text.replace('T', ' ') : text,
    isKept: (cell) => isAsOriginal(cell, original),
    isHeld:
      isOriginalValue(column, stored, original) ||
      (flaws?.roundsNumbers === true && isRoundingOf(column, stored, field)),
  };
}

function writtenBase(then: Cell, field: Field, query: BaseQuery): MergeBase {
  return { ...cellBase(then), field, isHeld: isValue(field, query) };
}

/** The cell was in a row that loaded, so it showed the record's value or was left to a default. */
function unwrittenBase(write: EarlierWrite, query: BaseQuery): MergeBase {
  const { record, target, column, zone, rounds } = query;
  const then = write.cells.get(target) ?? null;
  const created = rounds.writes.get(record.id)?.find(({ isCreate }) => isCreate);
  const mayBeDefault = isBlank(then) && write.version === '';
  const byDefault = mayBeDefault ? created?.load.defaults[column.name] : undefined;
  const isHeld =
    isUnseen(query) ||
    isAsExported(then, column, shownField(record, column), zone) ||
    (byDefault !== undefined && isValue(byDefault, query));
  return { ...cellBase(then), isHeld };
}

function cellBase(then: Cell): Pick<MergeBase, 'text' | 'isKept'> {
  return { text: readableText(then), isKept: (cell) => comparable(cell) === comparable(then) };
}

/** Nothing shows whether such a secured column still has a value. */
function isUnseen({ record, column }: BaseQuery): boolean {
  const shown = shownField(record, column);
  return column.secured === true && (shown === null || looksMasked(column, shown));
}

function isValue(field: Field, query: BaseQuery): boolean {
  const { record, column, flaws } = query;
  return (
    isUnseen(query) ||
    holds(record, column, field) ||
    (flaws?.roundsNumbers === true && isRoundingOf(column, record.fields[column.name], field))
  );
}
