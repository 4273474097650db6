// How suggestions read a cell. It is the load's own reading, with every setting that could help.
import type { Column } from '../dataverse/metadata/table.ts';
import { looseToken } from '../dataverse/records/key.ts';
import { isBlank, isErrorCell, storedCell, type Cell } from '../source/cell.ts';
import { createCellReader } from '../values/cell-reader.ts';
import { cellText } from '../values/cell-text.ts';
import { surveyConvention, type ConventionSurvey } from '../values/conventions/convention.ts';
import { DATE_ORDERS, DECIMAL_MARKS } from '../values/conventions/text-formats.ts';
import { parseDateText } from '../values/dates/date-text.ts';
import { dateWords } from '../values/dates/date-words.ts';
import { naturalKind } from '../values/kind.ts';
import { blankWordIn, showsError, unwrapped } from '../values/leftovers.ts';
import { parseNumberText } from '../values/numbers/number-text.ts';
import type { ReadingRules } from '../values/reading-rules.ts';
import type { Reading } from '../values/value.ts';
import type { Source } from '../source/source.ts';

/** "3. März 2026", which needs a `locale`. */
const SPELLED_DATE = /^\d\d?[.\s/-]+(?:de )?\p{L}{3,}[.\s/-]+(?:de )?\d\d(?:\d\d)?\b/u;
const COMPACT_DATES = ['yyyyMMdd', 'ddMMyyyy', 'MMddyyyy'];
/** Text that is only a little too long is most likely meant for the column, and worth fixing. */
const TOLERATED_LENGTH = 1.5;

type Reader = (cell: Cell) => Reading;

/** The cell as a load takes it, or `null` for one that gives no value whatever its column. */
export function cellToTry(cell: Cell): Cell {
  if (typeof cell !== 'string') return isErrorCell(cell) ? null : cell;
  const text = unwrapped(cell);
  return isBlank(text) || blankWordIn(text) || showsError(text) ? null : text;
}

export function isNumberOrDate(cell: Cell): boolean {
  if (typeof cell !== 'string') return typeof cell !== 'boolean';
  return !!(parseNumberText(cell) ?? parseDateText(cell, dateWords()));
}

export function readerFor(column: Column, rules: Partial<ReadingRules> = {}): Reader {
  const kind = naturalKind(column) ?? 'string';
  return createCellReader({ kind, column, timeZone: 'UTC', convention: {}, ...rules });
}

/** One for each way in which the column's values may be written. */
function readersFor(column: Column): Reader[] {
  const reader = (rules: Partial<ReadingRules> = {}): Reader => readerFor(column, rules);
  if ('precision' in column) {
    const anyNumber = { rounding: 'nearest', percent: 'points' } as const;
    return DECIMAL_MARKS.map((mark) => reader({ ...anyNumber, convention: { ways: [mark] } }));
  }
  if (column.type !== 'datetime') return [reader()];
  return [
    ...DATE_ORDERS.map((order) => reader({ convention: { ways: [order] }, twoDigitYears: 1950 })),
    ...COMPACT_DATES.map((format) => reader({ format })),
  ];
}

/** Gives why a filled cell does not belong in the column, to follow the quoted cell. */
export function misfitTest(column: Column): (cell: Cell) => string | undefined {
  if (column.type === 'lookup') return () => undefined;
  if ('maxLength' in column) {
    const tooLong = `is far longer than the ${column.maxLength} characters that the column holds.`;
    const longest = column.maxLength * TOLERATED_LENGTH;
    return (cell) => (cellText(cell).trim().length > longest ? tooLong : undefined);
  }
  const readers = readersFor(column);
  const isDate = column.type === 'datetime';
  const needsSetting = (cell: Cell): boolean =>
    isDate && typeof cell === 'string' && SPELLED_DATE.test(cell.trim());
  return (cell) => {
    let cause: string | undefined;
    for (const read of readers) {
      const reading = read(cell);
      // Old systems write 0001-01-01 for no date.
      if (reading.kind !== 'problem' || (isDate && reading.understood)) return undefined;
      cause ??= reading.cause;
    }
    // The rest of a cause is advice for a column that is mapped.
    return needsSetting(cell) ? undefined : cause?.replace(/\. [A-Z].*/s, '.');
  };
}

/** Gives a text that two cells share if Dataverse may hold them equal, or `''` for a blank. */
export function tokenReader(column: Column): (cell: Cell) => string {
  const asText = (cell: Cell): string => looseToken([cellText(cell)]).trim();
  if (column.type === 'lookup' || 'maxLength' in column) return asText;
  const readers = readersFor(column);
  return (cell) => {
    const readings = readers.map((read) => read(storedCell(cell)));
    const values = readings.flatMap((one) => (one.kind === 'value' ? String(one.value) : []));
    return values.length > 0 ? [...new Set(values)].join('|') : asText(cell);
  };
}

/** Finds whether a load would ask how the column's numbers or dates are written. */
export function conventionSurvey(
  column: Column,
  source: Source,
  position: number,
): ConventionSurvey {
  return surveyConvention(
    naturalKind(column) ?? 'string',
    {
      delimiter: source.layout.delimiter,
      proved: source.mark?.conventions[source.headers[position] ?? ''],
    },
    column.type,
  );
}
