import { findOriginalColumn, NOTE_SHEET } from '../../engine/source/own-export.ts';
import type { Place } from '../../ui/workbook.ts';
import { BOUNDS, boundsOf, endOf, rowsBetween, toArea, type Bounds } from './bounds.ts';
import { packageCopy, type Copy } from './copy-package.ts';
import { allExports, exportsOn } from './exported-places.ts';
import { extentOf, type Extent } from './extent.ts';
import { mergedAreas, PossibleMerges, tellsOfMerges } from './merged-areas.ts';
import { isEmptyRow, readBlock, readBlocks } from './read-blocks.ts';
import { rowOfTexts, SheetXml, type Block } from './rows-xml.ts';
import { noteSheets } from './note-sheets.ts';
import { inExcel, usesDate1904 } from './workbook-context.ts';

const SHEET_ROWS = 1_048_576;

/** A sort between two blocks would double some rows and lose others. */
async function refuseIfMoved(place: Place, before: Extent, first: Block): Promise<void> {
  const now = await extentOf(before.sheet.context, place);
  const again = await readBlock(before.sheet, first.parts);
  const look = ({ top, left, height, width }: Extent, block?: Block): string =>
    JSON.stringify([top, left, height, width, block?.parts.map(({ values }) => values)]);
  if (look(now, again) === look(before, first)) return;
  throw new Error(
    'The sheet changed while dvload was reading it. Leave it alone for a moment, and read it again.',
  );
}

/** What is typed below a table, down to the next table. Only in an export does it go past a gap. */
async function* rowsBelow(
  sheet: Excel.Worksheet,
  table: Bounds,
  { isExport, withFormulas }: { isExport: boolean; withFormulas: boolean },
): AsyncGenerator<Block> {
  const tables = sheet.tables.load('items/name');
  await sheet.context.sync();
  const ranges = tables.items.map(({ name }) => sheet.tables.getItem(name).getRange().load(BOUNDS));
  await sheet.context.sync();
  let next = endOf(table);
  const tops = ranges
    .map(boundsOf)
    .filter((it) => it.left < table.left + table.width && table.left < it.left + it.width)
    .flatMap(({ top }) => (top >= next ? top : []));
  const below = rowsBetween(table, next, Math.min(SHEET_ROWS, ...tops));
  if (isExport) return yield* readBlocks(sheet, below, withFormulas);
  for await (const block of readBlocks(sheet, below, withFormulas)) {
    if (block.top > next) return;
    const gap = block.hidden.findIndex((_, down) => isEmptyRow(block, down));
    yield gap < 0 ? block : { ...block, hidden: block.hidden.slice(0, gap) };
    if (gap >= 0) return;
    next += block.hidden.length;
  }
}

/** With dvload's note and no export beside it, a sheet passes for one that has lost its hidden columns. */
async function notesFor(context: Excel.RequestContext, place: Place): Promise<Copy['notes']> {
  const notes = await noteSheets(context);
  const isOrdinary = notes.has(NOTE_SHEET) && (await exportsOn(context, place.sheet)).length === 0;
  if (isOrdinary && (await allExports(context)).length > 0) notes.delete(NOTE_SHEET);
  return notes;
}

/** @param onBlock Sees the rows as Excel gave them, and with their formulas. */
export function copyPlace(place: Place, onBlock?: (block: Block) => void): Promise<Blob> {
  return inExcel(async (context) => {
    const date1904 = await usesDate1904(context);
    const extent = await extentOf(context, place);
    const { sheet, top, left, table } = extent;
    const end = endOf(extent) + (table?.hasTotalsRow ? 1 : 0);
    const xml = new SheetXml();
    const add = (block: Block): void => {
      xml.add(block);
      onBlock?.(block);
    };
    if (table?.hasHeaderRow) xml.add(rowOfTexts(top - 1, left, table.columnNames));

    // Excel lets no cell of a table be merged.
    const unseen = table || tellsOfMerges() ? undefined : new PossibleMerges(extent);
    const merges = table || unseen ? [] : await mergedAreas(sheet);
    let first: Block | undefined;
    let blocks = 0;
    for await (const block of readBlocks(sheet, rowsBetween(extent, top, end), !!onBlock)) {
      first ??= block;
      blocks++;
      unseen?.check(block);
      add(block);
    }
    unseen?.checkEnd();
    const whole = rowsBetween(extent, table?.hasHeaderRow ? top - 1 : top, end);
    const below = {
      isExport: !!findOriginalColumn(table?.columnNames ?? []),
      withFormulas: !!onBlock,
    };
    for await (const block of table ? rowsBelow(sheet, whole, below) : []) add(block);
    if (first && blocks > 1) await refuseIfMoved(place, extent, first);

    return packageCopy({
      sheet: place.sheet,
      date1904,
      xml,
      merges: merges.map(toArea),
      notes: await notesFor(context, place),
      table: table && { ...table, name: place.table ?? '', area: toArea(whole) },
    });
  });
}
