import { chunk } from '../../engine/collections.ts';
import type { Place, PlacedCells, SheetChanges, Snapshot } from '../../ui/workbook.ts';
import { endOf } from './bounds.ts';
import { extentOf, type Extent } from './extent.ts';
import { editRows, removeRows, type GuardedRow, type Strip } from './guarded-rows.ts';
import { copyPlace } from './read-place.ts';
import type { Block, ExcelValue } from './rows-xml.ts';
import { inExcel, usesDate1904 } from './workbook-context.ts';

const BLANKS_AT_ONCE = 100_000;

/** A row as `formulas` gives it, and the columns in which that is a formula. */
interface HeldRow {
  readonly formulas: ExcelValue[];
  readonly calculated: number[];
}

const EMPTY_ROW: HeldRow = { formulas: [], calculated: [] };

function shapeOf({ top, left, height, width, table }: Extent): string {
  return JSON.stringify([top, left, width, table && [height, table.columnNames]]);
}

export async function takeSnapshot(place: Place): Promise<Snapshot> {
  const { extent, date1904, isFiltered } = await inExcel(async (context) => {
    const extent = await extentOf(context, place);
    const filter = (extent.table?.proxy ?? extent.sheet).autoFilter.load('isDataFiltered');
    return { extent, date1904: await usesDate1904(context), isFiltered: filter.isDataFiltered };
  });
  const { left, width } = extent;
  const strip = { place, left, width, date1904 };
  const rows = new Map<number, HeldRow>();
  const blob = await copyPlace(place, (block) => hold(block, left, rows));
  const rowAt = (top: number): HeldRow => rows.get(top) ?? EMPTY_ROW;

  const guarded = (number: number, cells?: PlacedCells): GuardedRow => {
    const held = rowAt(number - 1).formulas;
    const isMeant: GuardedRow['isMeant'] = (now) => now.every((it, at) => it === (held[at] ?? ''));
    return { top: number - 1, held, isMeant, cells };
  };
  const change = async ({ edited, removed, added }: SheetChanges): Promise<boolean> => {
    const now = await inExcel((context) => extentOf(context, place));
    const edits = [...edited].map(([number, cells]) => guarded(number, cells));
    const removals = removed.map((number) => guarded(number));
    return (
      shapeOf(now) === shapeOf(extent) &&
      (await editRows(strip, edits)) &&
      (await removeRows(strip, removals)) &&
      (added.length === 0 || (await addRows(strip, extent.table?.columnNames, added)))
    );
  };
  const hasFormula: Snapshot['hasFormula'] = (number, column) =>
    rowAt(number - 1).calculated.includes(column - left);
  return { blob, isFiltered, hasFormula, change };
}

function hold({ top, parts }: Block, left: number, rows: Map<number, HeldRow>): void {
  for (const part of parts) {
    part.formulas?.forEach((formulas, down) => {
      const row = rows.get(top + down) ?? { formulas: [], calculated: [] };
      rows.set(top + down, row);
      formulas.forEach((formula, across) => {
        row.formulas[part.left - left + across] = formula;
        if (formula !== part.values[down]?.[across]) row.calculated.push(part.left - left + across);
      });
    });
  }
}

/** Makes room at the end, and fills it as any other rows are. */
async function addRows(
  strip: Strip,
  columnNames: readonly string[] | undefined,
  added: readonly PlacedCells[],
): Promise<boolean> {
  const top = await inExcel(async (context) => {
    const extent = await extentOf(context, strip.place);
    const { sheet, table, left, width } = extent;
    if (!table) return endOf(extent);
    if (table.columnNames.join() !== columnNames?.join()) return undefined;
    // A table of no records has one empty row.
    const last = sheet.getRangeByIndexes(endOf(extent) - 1, left, 1, width).load('formulas');
    await context.sync();
    const spare = last.formulas[0]?.every((formula) => formula === '') ? 1 : 0;
    // `null` lets Excel fill in the formula of a calculated column.
    const blank = Array.from({ length: width }, () => null as unknown as string);
    for (const some of chunk(added.slice(spare), Math.ceil(BLANKS_AT_ONCE / width))) {
      table.proxy.rows.add(
        undefined,
        some.map(() => blank),
      );
      await context.sync();
    }
    return endOf(extent) - spare;
  });
  if (top === undefined) return false;
  const rows = added.map((cells, down): GuardedRow => ({
    top: top + down,
    held: [],
    // A calculated column has its formula there already.
    isMeant: (now) => now.every((it) => it === '' || String(it).startsWith('=')),
    cells,
  }));
  return editRows(strip, rows);
}
