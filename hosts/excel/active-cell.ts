import { findOriginalColumn } from '../../engine/source/own-export.ts';
import type { ActiveCell, Place } from '../../ui/workbook.ts';
import { BOUNDS, boundsOf, type Bounds } from './bounds.ts';
import { extentOf } from './extent.ts';
import type { ExcelValue } from './rows-xml.ts';
import { asText } from './to-excel.ts';
import { inExcel } from './workbook-context.ts';

/** Exported columns, and the first row below their headers. */
interface Exported extends Pick<Bounds, 'top' | 'left' | 'width'> {
  readonly place: Place;
  readonly headers: readonly string[];
}

/** The sheet's tables that hold an export, or the sheet itself once its table is a plain range. */
async function exportsOn(context: Excel.RequestContext, name: string): Promise<Exported[]> {
  const sheet = context.workbook.worksheets.getItem(name);
  const tables = sheet.tables.load('items/name');
  await context.sync();
  const found: Exported[] = [];
  for (const table of tables.items) {
    const place = { sheet: name, table: table.name };
    const extent = await extentOf(context, place);
    found.push({ ...extent, place, headers: extent.table?.columnNames ?? [] });
  }
  if (found.length === 0) {
    const { top, left, width } = await extentOf(context, { sheet: name });
    const first = sheet.getRangeByIndexes(top, left, 1, width).load('values');
    await context.sync();
    const headers = first.values.flat().map(String);
    found.push({ top: top + 1, left, width, place: { sheet: name }, headers });
  }
  return found.filter(({ headers }) => findOriginalColumn(headers));
}

export function placesOf(tag: string): Promise<Place[]> {
  return inExcel(async (context) => {
    const sheets = context.workbook.worksheets.load('items/name');
    await context.sync();
    const found: Exported[] = [];
    for (const { name } of sheets.items) found.push(...(await exportsOn(context, name)));
    return found.flatMap(({ place, headers }) =>
      findOriginalColumn(headers)?.tag === tag ? place : [],
    );
  });
}

/** As Excel numbers it. A table knows its own. */
export async function headerRowOf(
  context: Excel.RequestContext,
  place: Place,
): Promise<number | undefined> {
  return place.table ? undefined : (await exportsOn(context, place.sheet))[0]?.top;
}

async function find(context: Excel.RequestContext): Promise<[ActiveCell, Bounds] | []> {
  const active = context.workbook.getActiveCell().load(BOUNDS);
  const sheet = active.worksheet.load('name');
  await context.sync();
  const cell = boundsOf(active);
  const all = await exportsOn(context, sheet.name);
  const around = all.findLast(
    ({ top, left, width }) => cell.top >= top && cell.left >= left && cell.left < left + width,
  );
  const exported = around ?? all[0];
  if (!exported) return [];
  const { place, headers, left, width } = exported;
  const row = context.workbook.worksheets
    .getItem(place.sheet)
    .getRangeByIndexes(cell.top, left, 1, width)
    .load('values');
  await context.sync();
  const [rowNumber, values] = [cell.top + 1, row.values[0] as ExcelValue[]];
  return [{ place, headers, rowNumber, position: around && cell.left - left, values }, cell];
}

export function activeCell(): Promise<ActiveCell | undefined> {
  return inExcel(async (context) => (await find(context))[0]);
}

export function fill(meant: ActiveCell, text: string): Promise<boolean> {
  return inExcel(async (context) => {
    const [now, cell] = await find(context);
    const addressOf = ({ place, rowNumber, headers, position = -1 }: ActiveCell): string =>
      JSON.stringify([place, rowNumber, headers[position]]);
    if (!now || !cell || addressOf(now) !== addressOf(meant)) return false;
    const sheet = context.workbook.worksheets.getItem(now.place.sheet);
    sheet.getRangeByIndexes(cell.top, cell.left, 1, 1).values = [[asText(text)]];
    await context.sync();
    return true;
  });
}
