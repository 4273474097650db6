import { columnLook, HIDDEN_LOOK } from '../../engine/export/column-look.ts';
import type { ExportSheet } from '../../engine/export/export-sheet.ts';
import { namesFor } from '../../engine/export/export-workbook.ts';
import type { Cell } from '../../engine/source/cell.ts';
import { LISTS_SHEET, NOTE_SHEET, noteRows } from '../../engine/source/own-export.ts';
import { columnName } from '../../engine/source/workbook/cell-address.ts';
import { fittingWidth } from '../../engine/source/workbook/writing/column-width.ts';
import { Names } from '../../engine/source/workbook/writing/names.ts';
import type { Place, SheetEditing } from '../../ui/workbook.ts';
import { BOUNDS } from './bounds.ts';
import { setStyle, setValidation, setWidth } from './column-style.ts';
import { ownNotes, UNFINISHED_SHEET } from './note-sheets.ts';
import { asText, exportedToExcel } from './to-excel.ts';
import { inExcel, usesDate1904 } from './workbook-context.ts';
import { setCells, writeRows, type Written } from './write-rows.ts';

type Blocks = Parameters<SheetEditing['addExport']>[1];

const inColumn = (texts: readonly string[]): Written[][] =>
  texts.map((text) => [{ value: asText(text) }]);

export const addExport: SheetEditing['addExport'] = async (exported, blocks) => {
  const { id, place } = await inExcel(async (context) => {
    await notesToKeep(context);
    const sheets = context.workbook.worksheets.load('items/name');
    const tables = context.workbook.tables.load('items/name');
    const defined = context.workbook.names.load('items/name');
    await context.sync();
    const namesOf = (items: readonly { name: string }[]): string[] => items.map(({ name }) => name);
    const names = new Names(namesOf(sheets.items), namesOf([...tables.items, ...defined.items]));
    const wanted = { ...namesFor(exported), headers: exported.headers };
    const place = { sheet: names.ofSheet(wanted), table: names.ofTable(wanted) };
    // The pane was closed while it was filling this.
    sheets.items.find(({ name }) => name === UNFINISHED_SHEET)?.delete();
    const sheet = sheets.add(UNFINISHED_SHEET).load('id');
    sheet.visibility = Excel.SheetVisibility.hidden;
    await context.sync();
    return { id: sheet.id, place };
  });
  try {
    await inExcel((context) =>
      fillSheet(context.workbook.worksheets.getItem(id), place, exported, blocks),
    );
    return place;
  } catch (error) {
    await inExcel(async (context) => {
      context.workbook.worksheets.getItem(id).delete();
      await context.sync();
    });
    throw error;
  }
};

async function notesToKeep(context: Excel.RequestContext): ReturnType<typeof ownNotes> {
  const notes = await ownNotes(context);
  if (notes) return notes;
  throw new Error(
    `This workbook's hidden sheet "${NOTE_SHEET}" is damaged, or is from a later dvload. Use another workbook.`,
  );
}

async function fillSheet(
  sheet: Excel.Worksheet,
  place: Place,
  exported: ExportSheet,
  blocks: Blocks,
): Promise<void> {
  const { context } = sheet;
  const { headers } = exported;
  const date1904 = await usesDate1904(context);
  const looks = exported.columns.map((column) => columnLook(column, exported));
  const headerCell = (at: number): Excel.Range => sheet.getRangeByIndexes(0, at, 1, 1);
  headers.forEach((_, at) => {
    const { style, headerStyle } = looks[at] ?? HIDDEN_LOOK;
    setStyle(headerCell(at).getEntireColumn(), style);
    setStyle(headerCell(at), headerStyle);
  });
  await writeRows(sheet, 0, 0, [headers.map((header) => ({ value: asText(header) }))]);

  let [height, first]: [number, (readonly (readonly Cell[])[])?] = [0];
  for await (const rows of blocks) {
    first ??= rows;
    const written = rows.map((row) =>
      row.map((cell) => ({ value: exportedToExcel(cell, date1904).value })),
    );
    await writeRows(sheet, height + 1, 0, written);
    height += rows.length;
  }

  const table = sheet.tables.add(
    sheet.getRangeByIndexes(0, 0, Math.max(height, 1) + 1, headers.length),
    true,
  );
  if (place.table) table.name = place.table;
  const lists = await addLists(
    context,
    looks.map(({ validation }) => (validation?.kind === 'list' ? validation.list : [])),
  );
  looks.forEach((look, at) => {
    const cells = first?.map((row) => row[at] ?? null) ?? [];
    setWidth(
      headerCell(at),
      fittingWidth(headers[at] ?? '', cells, { ...look, validation: undefined }),
    );
    setValidation(sheet, at, look, lists[at]);
  });
  sheet.getRangeByIndexes(0, looks.length, 1, headers.length - looks.length).columnHidden = true;
  await context.sync();

  const notes = noteRows({ ...(await notesToKeep(context)), [exported.tag]: exported.note });
  const noteSheet = await hiddenSheet(context, NOTE_SHEET);
  sheet.name = place.sheet;
  sheet.visibility = Excel.SheetVisibility.visible;
  sheet.activate();
  sheet.freezePanes.freezeRows(1);
  // Last, and in one piece: half a note would be the loss of every sheet's.
  setCells(noteSheet.getRangeByIndexes(0, 0, notes.length, 1), inColumn(notes));
  await context.sync();
}

async function hiddenSheet(context: Excel.RequestContext, name: string): Promise<Excel.Worksheet> {
  const sheets = context.workbook.worksheets.load('items/name');
  await context.sync();
  if (!sheets.items.some((it) => it.name === name)) {
    sheets.add(name).visibility = Excel.SheetVisibility.veryHidden;
  }
  return sheets.getItem(name);
}

/** Puts each beside the lists of earlier sheets, and gives the formulas that name them. */
async function addLists(
  context: Excel.RequestContext,
  lists: readonly (readonly string[])[],
): Promise<(string | undefined)[]> {
  if (lists.every(({ length }) => length === 0)) return [];
  const sheet = await hiddenSheet(context, LISTS_SHEET);
  const used = sheet.getUsedRange(true).load(BOUNDS);
  await context.sync();
  let left = used.columnIndex + used.columnCount;
  const formulas: (string | undefined)[] = [];
  for (const [at, list] of lists.entries()) {
    if (list.length === 0) continue;
    await writeRows(sheet, 0, left, inColumn(list));
    const letter = columnName(++left);
    formulas[at] = `='${LISTS_SHEET}'!$${letter}$1:$${letter}$${list.length}`;
  }
  return formulas;
}
