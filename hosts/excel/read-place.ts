import type { OpenWorkbook, Place } from '../../ui/workbook.ts';
import { packageCopy } from './copy-package.ts';
import { extentOf, type Extent } from './extent.ts';
import { rowsXml, type Block, type ExcelValue } from './rows-xml.ts';
import { exportNoteText, inExcel, usesDate1904 } from './workbook-context.ts';

/** With their types and formats, about a third of the 5 MB that Excel on the web sends at once. */
const CELLS_AT_ONCE = 30_000;

/** `undefined` when the block is too large: Excel then throws, or gives no values. */
async function readBlock(
  context: Excel.RequestContext,
  { sheet, left, width }: Extent,
  top: number,
  height: number,
): Promise<Block | undefined> {
  const range = sheet
    .getRangeByIndexes(top, left, height, width)
    .load('values,valueTypes,numberFormat,rowHidden');
  try {
    await context.sync();
  } catch (error) {
    if (height > 1) return undefined;
    throw error;
  }
  const values = range.values as ExcelValue[][] | null;
  if (values?.length !== height && height === 1)
    throw new Error(`Excel would not give row ${top + 1}.`);
  if (values?.length !== height) return undefined;
  const { valueTypes, numberFormat } = range;
  // `null` stands for a mix of hidden rows and others.
  const forAll = range.rowHidden as boolean | null;
  const hidden =
    forAll === null
      ? await hiddenRows(context, sheet.getRangeByIndexes(top, left, height, 1))
      : values.map(() => forAll);
  return { top, left, values, valueTypes, numberFormat: numberFormat as string[][], hidden };
}

/** `range` must be new: Office.js cannot call a method of one that an earlier sync has used. */
async function hiddenRows(context: Excel.RequestContext, range: Excel.Range): Promise<boolean[]> {
  const rows = range.getRowProperties({ rowHidden: true });
  await context.sync();
  return rows.value.map(({ rowHidden }) => rowHidden === true);
}

async function* readBlocks(context: Excel.RequestContext, extent: Extent): AsyncGenerator<Block> {
  const end = extent.top + extent.height;
  let height = Math.max(1, Math.floor(CELLS_AT_ONCE / extent.width));
  for (let top = extent.top; top < end;) {
    height = Math.min(height, end - top);
    const block = await readBlock(context, extent, top, height);
    if (block) {
      yield block;
      top += height;
    } else height = Math.ceil(height / 2);
  }
}

/** A sort between two blocks would double some rows and lose others. */
async function refuseIfMoved(
  context: Excel.RequestContext,
  place: Place,
  before: Extent,
  first: Block,
): Promise<void> {
  const now = await extentOf(context, place);
  const again = await readBlock(context, before, first.top, first.values.length);
  const look = ({ top, left, height, width }: Extent, block?: Block): string =>
    JSON.stringify([top, left, height, width, block?.values]);
  if (look(now, again) === look(before, first)) return;
  throw new Error(
    'The sheet changed while dvload was reading it. Leave it alone for a moment, and read it again.',
  );
}

export const copyPlace: OpenWorkbook['copy'] = (place) =>
  inExcel(async (context) => {
    const date1904 = await usesDate1904(context);
    const extent = await extentOf(context, place);
    const { top, left, height, width, table } = extent;
    const parts = table?.hasHeaderRow
      ? [new Blob([rowsXml({ top: top - 1, left, values: [table.columnNames] })])]
      : [];
    let first: Block | undefined;
    for await (const block of readBlocks(context, extent)) {
      first ??= block;
      parts.push(new Blob([rowsXml(block)]));
    }
    if (first && first.values.length < height) await refuseIfMoved(context, place, extent, first);

    const area = {
      top: table?.hasHeaderRow ? top : top + 1,
      left: left + 1,
      bottom: top + height,
      right: left + width,
    };
    const copy = {
      sheet: place.sheet,
      date1904,
      rowsXml: parts,
      exportNote: await exportNoteText(context),
      table: table && { ...table, name: place.table ?? '', area },
    };
    return packageCopy(copy);
  });
