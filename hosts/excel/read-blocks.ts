// Reads a sheet's cells in requests that follow what it holds, and not how far apart that lies.
import {
  BOUNDS,
  boundsOf,
  endOf,
  leftAndRight,
  rangeAt,
  rowsBetween,
  type Bounds,
} from './bounds.ts';
import type { Block, ExcelValue } from './rows-xml.ts';

/** With their types and formats, about a third of the 5 MB that Excel on the web sends at once. */
const CELLS_AT_ONCE = 30_000;
/** Among so few columns, reading the empty ones costs less than asking which they are. */
const WIDEST_STRIP = 32;

/** Narrow rectangles that hold all the values between them, from left to right. */
async function filledStrips(sheet: Excel.Worksheet, within: Bounds): Promise<Bounds[]> {
  const strips: Bounds[] = [];
  for (let open = within.height > 0 ? [within] : []; open.length > 0;) {
    const used = open.map((it) => rangeAt(sheet, it).getUsedRangeOrNullObject(true).load(BOUNDS));
    await sheet.context.sync();
    const filled = used.filter(({ isNullObject }) => !isNullObject).map(boundsOf);
    strips.push(...filled.filter(({ width }) => width <= WIDEST_STRIP));
    open = filled.filter(({ width }) => width > WIDEST_STRIP).flatMap(leftAndRight);
  }
  return strips.sort((a, b) => a.left - b.left);
}

/**
 * `undefined` when the block is too large: Excel then throws, or gives no values.
 *
 * @param parts They have the same rows.
 */
export async function readBlock(
  sheet: Excel.Worksheet,
  parts: readonly Bounds[],
  withFormulas = false,
): Promise<Block | undefined> {
  const [first] = parts as [Bounds];
  const { top, height } = first;
  const wanted = `values,valueTypes,numberFormat${withFormulas ? ',formulas' : ''}`;
  const ranges = parts.map((it) => rangeAt(sheet, it).load(wanted));
  const rows = rangeAt(sheet, { ...first, width: 1 }).load('rowHidden');
  try {
    await sheet.context.sync();
  } catch (error) {
    if (height > 1) return undefined;
    throw error;
  }
  if (ranges.some(({ values }) => (values as unknown[] | null)?.length !== height)) {
    if (height > 1) return undefined;
    throw new Error(`Excel would not give row ${top + 1}.`);
  }
  // `null` stands for a mix of hidden rows and others.
  const forAll = rows.rowHidden as boolean | null;
  return {
    top,
    hidden:
      forAll === null
        ? await hiddenRows(rangeAt(sheet, { ...first, width: 1 }))
        : Array.from({ length: height }, () => forAll),
    parts: ranges.map((range, at) => ({
      ...(parts[at] as Bounds),
      values: range.values as ExcelValue[][],
      valueTypes: range.valueTypes,
      numberFormat: range.numberFormat as string[][],
      formulas: withFormulas ? (range.formulas as ExcelValue[][]) : undefined,
    })),
  };
}

/** `range` must be new: Office.js cannot call a method of one that an earlier sync has used. */
async function hiddenRows(range: Excel.Range): Promise<boolean[]> {
  const rows = range.getRowProperties({ rowHidden: true });
  await range.context.sync();
  return rows.value.map(({ rowHidden }) => rowHidden === true);
}

/** The values within some bounds, from the top down. Long runs of empty rows are passed over. */
export async function* readBlocks(
  sheet: Excel.Worksheet,
  within: Bounds,
  withFormulas = false,
): AsyncGenerator<Block, void> {
  let strips = await filledStrips(sheet, within);
  let [next, mostRows] = [within.top, Infinity];
  while (strips.length > 0) {
    const top = Math.max(next, Math.min(...strips.map((it) => it.top)));
    const width = strips.reduce((sum, it) => sum + it.width, 0);
    const height = Math.min(mostRows, Math.max(1, Math.floor(CELLS_AT_ONCE / width)));
    const inReach = strips.filter((it) => it.top < top + height);
    const end = Math.min(top + height, Math.max(...inReach.map(endOf)));
    const block = await readBlock(
      sheet,
      inReach.map((it) => rowsBetween(it, top, end)),
      withFormulas,
    );
    if (!block) {
      mostRows = Math.ceil((end - top) / 2);
      continue;
    }
    yield block;
    next = end;
    strips = strips.filter((it) => endOf(it) > end);
    if (strips.length > 0 && isEmptyRow(block, end - top - 1))
      strips = await filledStrips(sheet, rowsBetween(within, end, endOf(within)));
  }
}

export function isEmptyRow({ parts }: Block, down: number): boolean {
  return parts.every(({ values }) => values[down]?.every((value) => value === ''));
}
