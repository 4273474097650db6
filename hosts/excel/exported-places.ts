// Where in the workbook exports are. Their hidden header tells, whatever their sheets are called.
import { findOriginalColumn } from '../../engine/source/own-export.ts';
import type { Place } from '../../ui/workbook.ts';
import type { Bounds } from './bounds.ts';
import { extentOf } from './extent.ts';

/** Exported columns, and the first row below their headers. */
export interface Exported extends Pick<Bounds, 'top' | 'left' | 'width'> {
  readonly place: Place;
  readonly headers: readonly string[];
}

/** The sheet's tables that hold an export, or the sheet itself once its table is a plain range. */
export async function exportsOn(context: Excel.RequestContext, name: string): Promise<Exported[]> {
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

export async function allExports(context: Excel.RequestContext): Promise<Exported[]> {
  const sheets = context.workbook.worksheets.load('items/name,items/visibility');
  await context.sync();
  const found: Exported[] = [];
  for (const { name, visibility } of sheets.items)
    if (visibility !== 'VeryHidden') found.push(...(await exportsOn(context, name)));
  return found;
}

export async function placesOf(context: Excel.RequestContext, tag: string): Promise<Place[]> {
  const all = await allExports(context);
  return all.flatMap(({ place, headers }) =>
    findOriginalColumn(headers)?.tag === tag ? place : [],
  );
}

/** As Excel numbers it. A table knows its own. */
export async function headerRowOf(
  context: Excel.RequestContext,
  place: Place,
): Promise<number | undefined> {
  return place.table ? undefined : (await exportsOn(context, place.sheet))[0]?.top;
}
