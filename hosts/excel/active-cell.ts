import type { ActiveCell } from '../../ui/workbook.ts';
import { BOUNDS, boundsOf, type Bounds } from './bounds.ts';
import { exportsOn } from './exported-places.ts';
import type { ExcelValue } from './rows-xml.ts';
import { asText } from './to-excel.ts';
import { inExcel } from './workbook-context.ts';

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
