import { EXPORT_SHEET, parseExportNote } from '../../engine/source/workbook/dynamics-export.ts';

/** The text in which a Dynamics 365 export describes itself, if the open workbook is one. */
export async function exportNoteText(context: Excel.RequestContext): Promise<string | undefined> {
  const sheets = context.workbook.worksheets.load('items/name');
  await context.sync();
  const sheet = sheets.items.find(({ name }) => name === EXPORT_SHEET);
  if (!sheet) return undefined;
  const cell = sheet.getRangeByIndexes(0, 0, 1, 1).load('values');
  await context.sync();
  const text: unknown = cell.values[0]?.[0];
  return typeof text === 'string' && parseExportNote(text) ? text : undefined;
}

/** Waits while a cell is being edited, when every call would fail. */
export function inExcel<Result>(
  work: (context: Excel.RequestContext) => Promise<Result>,
): Promise<Result> {
  return Excel.run({ delayForCellEdit: true }, work);
}

/** Office.js has no setting that says so, but a known day's number does. */
export async function usesDate1904(context: Excel.RequestContext): Promise<boolean> {
  const firstOf1970 = context.workbook.functions.date(1970, 1, 1).load('value');
  await context.sync();
  if (firstOf1970.value === 25_569 || firstOf1970.value === 24_107)
    return firstOf1970.value === 24_107;
  throw new Error(
    'Excel does not say which date system this workbook uses. Save it, and add it as a file.',
  );
}
