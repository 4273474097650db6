// Changes rows of a sheet that the user is free to sort and edit at the same time. Office.js has no
// transaction, but it runs one request's actions in order. So each request reads its rows just
// before it changes them, and a change that met other rows than it was meant for is taken back.
import { halve } from '../../engine/collections.ts';
import type { Cell } from '../../engine/source/cell.ts';
import { customDisplay } from '../../engine/source/workbook/date-cells.ts';
import type { Place } from '../../ui/workbook.ts';
import type { ExcelValue } from './rows-xml.ts';
import { asText, exportedToExcel } from './to-excel.ts';
import { inExcel } from './workbook-context.ts';
import { fitsOneRequest, isTooLarge, safeRuns, setCells, type Written } from './write-rows.ts';

/** The columns that a row is known by. */
export interface Strip {
  readonly place: Place;
  readonly left: number;
  readonly width: number;
  readonly date1904: boolean;
}

export interface GuardedRow {
  /** From 0. */
  readonly top: number;
  /** Whether the row, as `formulas` gives it, is the one that is meant. */
  readonly isMeant: (formulas: readonly ExcelValue[]) => boolean;
  /** What it is thought to hold, to size requests by. */
  readonly held: readonly ExcelValue[];
  /** By the sheet's column, from 0. None for a row that is to be removed. */
  readonly cells?: ReadonlyMap<number, Cell>;
}

/** Rows that follow each other, and what a request found in them. */
interface Run {
  readonly top: number;
  readonly rows: readonly GuardedRow[];
  readonly range: Excel.Range;
}

/** Each is several objects to Office.js, which is slow with many. */
const ROWS_AT_ONCE = 500;
const UNTOUCHED: Written = { value: null };

/** False if a row was not the one that was meant. It and the rows after it are left as they were. */
export function editRows(strip: Strip, rows: readonly GuardedRow[]): Promise<boolean> {
  return inRequests(strip, rows, {
    change(sheet, { top, rows, range }) {
      const written = rows.map(({ cells }, down) =>
        (range.numberFormat[down] as string[]).map((format, across) => {
          const cell = cells?.get(strip.left + across);
          return cell === undefined ? UNTOUCHED : toWrite(cell, format, strip.date1904);
        }),
      );
      for (const [down, run] of safeRuns(written, (range.rowHidden as boolean | null) === false))
        setCells(sheet.getRangeByIndexes(top + down, strip.left, run.length, strip.width), run);
    },
    takeBack(sheet, { top, rows, range }) {
      asItWas(range).forEach((row, down) =>
        setCells(sheet.getRangeByIndexes(top + down, strip.left, 1, strip.width), [
          row.map((was, across) => (rows[down]?.cells?.has(strip.left + across) ? was : UNTOUCHED)),
        ]),
      );
    },
  });
}

/** Like `editRows`. They are given from the top down. */
export function removeRows(strip: Strip, rows: readonly GuardedRow[]): Promise<boolean> {
  const rangeOf = (sheet: Excel.Worksheet, { top, rows }: Run): Excel.Range =>
    sheet.getRangeByIndexes(top, strip.left, rows.length, strip.width);
  return inRequests(strip, rows, {
    fromBelow: true,
    change: (sheet, run) => rangeOf(sheet, run).delete('Up'),
    takeBack(sheet, run) {
      rangeOf(sheet, run).insert('Down');
      setCells(rangeOf(sheet, run), asItWas(run.range));
    },
  });
}

interface Action {
  readonly fromBelow?: boolean;
  change(sheet: Excel.Worksheet, run: Run): void;
  takeBack(sheet: Excel.Worksheet, run: Run): void;
}

async function inRequests(
  strip: Strip,
  rows: readonly GuardedRow[],
  action: Action,
): Promise<boolean> {
  if (rows.length === 0) return true;
  const inHalves = async (): Promise<boolean> => {
    const halves = halve(rows);
    for (const half of action.fromBelow ? halves.reverse() : halves)
      if (!(await inRequests(strip, half, action))) return false;
    return true;
  };
  // An answer holds each cell twice, as a formula and as a value.
  const sizes = (): unknown[] =>
    rows.flatMap(({ held, cells = [] }) => [...held, ...held, ...cells.values()]);
  if (rows.length > ROWS_AT_ONCE || (rows.length > 1 && !fitsOneRequest(sizes())))
    return inHalves();
  return inOneRequest(strip, rows, action).catch((error: unknown) => {
    if (rows.length > 1 && isTooLarge(error)) return inHalves();
    throw error;
  });
}

async function inOneRequest(
  strip: Strip,
  rows: readonly GuardedRow[],
  action: Action,
): Promise<boolean> {
  const sheetIn = ({ workbook }: Excel.RequestContext): Excel.Worksheet =>
    workbook.worksheets.getItem(strip.place.sheet);
  const read = (context: Excel.RequestContext): Run[] =>
    neighbours(rows).map((run) => ({
      ...run,
      range: sheetIn(context)
        .getRangeByIndexes(run.top, strip.left, run.rows.length, strip.width)
        .load('formulas,values,valueTypes,numberFormat,rowHidden'),
    }));
  const areMeant = ({ rows, range }: Run): boolean =>
    rows.every(({ isMeant }, down) => isMeant(range.formulas[down] as ExcelValue[]));

  const seen = await inExcel(async (context) => context.sync(read(context)));
  if (!seen.every(areMeant)) return false;
  // If it waited for an edit to end, it would be sure to meet a changed sheet.
  const met = await Excel.run(async (context) => {
    const runs = read(context);
    for (const run of action.fromBelow ? seen.toReversed() : seen)
      action.change(sheetIn(context), run);
    return context.sync(runs);
  }).catch((error: { code?: string }) => {
    if (error.code !== 'InvalidOperationInCellEditMode') throw error as Error;
  });
  if (!met) return inOneRequest(strip, rows, action);
  if (met.every(areMeant)) return true;
  await inExcel(async (context) => {
    for (const run of met) action.takeBack(sheetIn(context), run);
    await context.sync();
  });
  return false;
}

function neighbours(rows: readonly GuardedRow[]): Omit<Run, 'range'>[] {
  const runs: { top: number; rows: GuardedRow[] }[] = [];
  for (const row of rows) {
    const last = runs.at(-1);
    if (last && last.top + last.rows.length === row.top) last.rows.push(row);
    else runs.push({ top: row.top, rows: [row] });
  }
  return runs;
}

/** The cell keeps its format, unless that would make a date of a number, or a number of a date. */
function toWrite(cell: Cell, present: string, date1904: boolean): Written {
  const { value, format } = exportedToExcel(cell, date1904);
  const suits = customDisplay(present) === customDisplay(format);
  return typeof value === 'number' && !suits ? { value, format } : { value };
}

function asItWas({ formulas, values, valueTypes, numberFormat }: Excel.Range): Written[][] {
  return (formulas as ExcelValue[][]).map((row, down) =>
    row.map((formula, across) => {
      const isText =
        valueTypes[down]?.[across] === Excel.RangeValueType.string &&
        formula === values[down]?.[across];
      const format = numberFormat[down]?.[across] as string;
      return { value: isText ? asText(String(formula)) : formula, format };
    }),
  );
}
