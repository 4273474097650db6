import {
  BOUNDS,
  boundsOf,
  endOf,
  leftAndRight,
  rangeAt,
  upperAndLower,
  type Bounds,
} from './bounds.ts';
import type { Block } from './rows-xml.ts';

/** Excel fails to list more than this many at once. */
const MOST_LISTED = 512;

export function tellsOfMerges(): boolean {
  return Office.context.requirements.isSetSupported('ExcelApi', '1.13');
}

export async function mergedAreas(sheet: Excel.Worksheet): Promise<Bounds[]> {
  // With formats, since a merge can reach beyond the last value.
  const used = sheet.getUsedRange(false).load(BOUNDS);
  await sheet.context.sync();
  // One that crosses the line between two requests may be in both answers.
  const byCorner = new Map<string, Bounds>();
  for (const area of await mergedWithin(sheet, boundsOf(used)))
    byCorner.set(`${area.top} ${area.left}`, area);
  return [...byCorner.values()];
}

async function mergedWithin(sheet: Excel.Worksheet, within: Bounds): Promise<Bounds[]> {
  const merged = (): Excel.RangeAreas => rangeAt(sheet, within).getMergedAreasOrNullObject();
  try {
    const any = merged().load('areaCount');
    await sheet.context.sync();
    if (any.isNullObject) return [];
    const areas = merged().areas.load(BOUNDS.replace(/^|,/g, '$&items/'));
    await sheet.context.sync();
    return areas.items.map(boundsOf);
  } catch (error) {
    if (within.height === 1 && within.width <= MOST_LISTED) throw error;
    const found: Bounds[][] = [];
    for (const half of within.height > 1 ? upperAndLower(within) : leftAndRight(within))
      found.push(await mergedWithin(sheet, half));
    return found.flat();
  }
}

/**
 * For an Excel that does not tell of merges. A cell that is merged down looks like a value with
 * empty cells below it, and a load would clear those. A sheet with no such place is safe to read.
 */
export class PossibleMerges {
  readonly #within: Bounds;
  /** By column, the row of its latest value below the first row. */
  readonly #lastValues = new Map<number, number>();

  constructor(within: Bounds) {
    this.#within = within;
  }

  /** Takes the blocks from the top down. */
  check({ top, parts }: Block): void {
    for (const { left, values } of parts) {
      values.forEach((row, down) =>
        row.forEach((value, across) => {
          if (value === '' || top + down === this.#within.top) return;
          this.#expectValueAbove(top + down, left + across);
          this.#lastValues.set(left + across, top + down);
        }),
      );
    }
  }

  checkEnd(): void {
    for (const column of this.#lastValues.keys())
      this.#expectValueAbove(endOf(this.#within), column);
  }

  #expectValueAbove(row: number, column: number): void {
    if ((this.#lastValues.get(column) ?? row) >= row - 1) return;
    throw new Error(
      'This sheet has empty cells, and this version of Excel cannot tell dvload whether they are merged with the cells above. Update Excel, or make the rows a table (Insert, Table), or save the workbook and add it as a file.',
    );
  }
}
