import type { Area } from '../../engine/source/workbook/cell-address.ts';

/** A rectangle of cells. Rows and columns count from 0, as Office.js does. */
export interface Bounds {
  readonly top: number;
  readonly left: number;
  readonly height: number;
  readonly width: number;
}

/** What to load of a range for `boundsOf`. */
export const BOUNDS = 'rowIndex,columnIndex,rowCount,columnCount';

export function boundsOf({ rowIndex, columnIndex, rowCount, columnCount }: Excel.Range): Bounds {
  return { top: rowIndex, left: columnIndex, height: rowCount, width: columnCount };
}

export function rangeAt(sheet: Excel.Worksheet, { top, left, height, width }: Bounds): Excel.Range {
  return sheet.getRangeByIndexes(top, left, height, width);
}

/** The first row below it. */
export function endOf({ top, height }: Bounds): number {
  return top + height;
}

export function rowsBetween({ left, width }: Bounds, top: number, end: number): Bounds {
  return { top, left, height: end - top, width };
}

export function upperAndLower(bounds: Bounds): Bounds[] {
  const middle = bounds.top + Math.ceil(bounds.height / 2);
  return [rowsBetween(bounds, bounds.top, middle), rowsBetween(bounds, middle, endOf(bounds))];
}

export function leftAndRight(bounds: Bounds): Bounds[] {
  const width = Math.ceil(bounds.width / 2);
  return [
    { ...bounds, width },
    { ...bounds, left: bounds.left + width, width: bounds.width - width },
  ];
}

export function toArea({ top, left, height, width }: Bounds): Area {
  return { top: top + 1, left: left + 1, bottom: top + height, right: left + width };
}
