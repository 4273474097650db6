// dvload's hidden sheets, and those in which exports describe themselves.
import { NOTE_SHEET, parseNotes, type OwnNotes } from '../../engine/source/own-export.ts';
import { EXPORT_SHEET, parseExportNote } from '../../engine/source/workbook/dynamics-export.ts';

/** A sheet of records has this name, and is hidden, until it is whole. */
export const UNFINISHED_SHEET = 'dvload unfinished';

/** By name, the texts in the first column of each that the workbook has. */
export async function noteSheets(context: Excel.RequestContext): Promise<Map<string, string[]>> {
  const sheets = context.workbook.worksheets.load('items/name');
  await context.sync();
  const firstCell = (wanted: string): Excel.Range | undefined =>
    sheets.items.find(({ name }) => name === wanted)?.getRangeByIndexes(0, 0, 1, 1);
  const dynamics = firstCell(EXPORT_SHEET)?.load('values');
  const own = firstCell(NOTE_SHEET)
    ?.getEntireColumn()
    .getUsedRangeOrNullObject(true)
    .load('values');
  await context.sync();
  const notes = new Map<string, string[]>();
  const text: unknown = dynamics?.values[0]?.[0];
  if (typeof text === 'string' && parseExportNote(text)) notes.set(EXPORT_SHEET, [text]);
  if (own) notes.set(NOTE_SHEET, own.isNullObject ? [] : own.values.flat().map(String));
  return notes;
}

/** `undefined` when they are damaged, or of a later version. */
export async function ownNotes(context: Excel.RequestContext): Promise<OwnNotes | undefined> {
  const rows = (await noteSheets(context)).get(NOTE_SHEET) ?? [];
  return rows.length === 0 ? {} : parseNotes(rows);
}
