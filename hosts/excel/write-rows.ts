import { halve } from '../../engine/collections.ts';
import type { ExcelValue } from './rows-xml.ts';

/** Usually well under the 5 MB that Excel on the web takes at once. */
const CELLS_AT_ONCE = 15_000;
/** A character takes up to three bytes, as all those of an export's hidden cells do. */
const CHARACTERS_AT_ONCE = 1_000_000;

/** `null` leaves a cell as it is. */
export interface Written {
  readonly value: ExcelValue | null;
  readonly format?: string;
}

export function fitsOneRequest(values: readonly unknown[]): boolean {
  const characters = (sum: number, value: unknown): number => sum + String(value).length;
  return values.length <= CELLS_AT_ONCE && values.reduce(characters, 0) <= CHARACTERS_AT_ONCE;
}

export function isTooLarge(error: unknown): boolean {
  return /^(Request|Response)PayloadSizeLimitExceeded$/.test((error as { code: string }).code);
}

/** To be sent with the next sync. */
export function setCells(range: Excel.Range, rows: readonly (readonly Written[])[]): void {
  if (rows.some((row) => row.some(({ format }) => format)))
    range.numberFormat = rows.map((row) => row.map(({ format }) => format ?? null));
  range.values = rows.map((row) => row.map(({ value }) => value));
}

/**
 * Rows that can be written as one range, each run with its offset. Excel is reported to put values
 * into the wrong rows of a range that a filter hides some of.
 */
export function safeRuns<Row>(rows: readonly Row[], areShown: boolean): [number, readonly Row[]][] {
  return areShown ? [[0, rows]] : rows.map((row, down) => [down, [row]]);
}

export async function writeRows(
  sheet: Excel.Worksheet,
  top: number,
  left: number,
  rows: readonly (readonly Written[])[],
): Promise<void> {
  if (rows.length === 0) return;
  const inHalves = async (): Promise<void> => {
    const [first = [], second = []] = halve(rows);
    await writeRows(sheet, top, left, first);
    await writeRows(sheet, top + first.length, left, second);
  };
  if (rows.length > 1 && !fitsOneRequest(rows.flat().map(({ value }) => value))) return inHalves();
  const width = rows[0]?.length ?? 1;
  const all = sheet.getRangeByIndexes(top, left, rows.length, 1).load('rowHidden');
  await sheet.context.sync();
  // `null` stands for a mix of hidden rows and others.
  for (const [down, run] of safeRuns(rows, (all.rowHidden as boolean | null) === false))
    setCells(sheet.getRangeByIndexes(top + down, left, run.length, width), run);
  await sheet.context.sync().catch((error: unknown) => {
    if (rows.length > 1 && isTooLarge(error)) return inHalves();
    throw error;
  });
}
