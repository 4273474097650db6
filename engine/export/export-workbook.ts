import type { Cell } from '../source/cell.ts';
import { LISTS_SHEET, NOTE_SHEET, noteRows } from '../source/own-export.ts';
import type { Bytes } from '../source/package/zip-writer.ts';
import { writeWorkbook } from '../source/workbook/workbook-writer.ts';
import type {
  ColumnToWrite,
  RowBlock,
  SheetToWrite,
} from '../source/workbook/writing/sheet-to-write.ts';
import { columnLook, HIDDEN_LOOK } from './column-look.ts';
import type { ExportSheet } from './export-sheet.ts';
import { aboutSheet, columnsSheet } from './guide-sheets.ts';

const HIDDEN_COLUMN: ColumnToWrite = { ...HIDDEN_LOOK, hidden: true, width: 38 };

/** An export's workbook, with rows from `sheet.rowOf`. A template has none. */
export function exportWorkbook(
  sheet: ExportSheet,
  blocks: SheetToWrite['blocks'] = [],
  now = Date.now(),
): AsyncIterable<Bytes> {
  let rows = 0;
  async function* counted(): AsyncGenerator<RowBlock> {
    for await (const block of blocks) {
      rows += block.length;
      yield block;
    }
  }
  function* sheets(): Generator<SheetToWrite> {
    yield {
      ...namesFor(sheet),
      headers: sheet.headers,
      columns: [...shownColumns(sheet), HIDDEN_COLUMN, HIDDEN_COLUMN],
      blocks: counted(),
    };
    yield aboutSheet(sheet, rows, now);
    if (sheet.isTemplate) yield columnsSheet(sheet);
    yield listsSheet(sheet);
    const [header = '', ...pieces] = noteRows({ [sheet.tag]: sheet.note });
    yield { name: NOTE_SHEET, hidden: true, headers: [header], blocks: [pieces.map((it) => [it])] };
  }
  return writeWorkbook(sheets());
}

/** Those wanted for the sheet of records, and for its table. */
export function namesFor({ table }: ExportSheet): Pick<SheetToWrite, 'name' | 'table'> {
  const { displayName, logicalName } = table;
  // The hidden sheets are found by their names, so this one must not take either.
  const name = /^dvload /i.test(displayName) ? logicalName : displayName || logicalName;
  return { name, table: logicalName };
}

function shownColumns(sheet: ExportSheet): ColumnToWrite[] {
  return sheet.columns.map((column, at) => {
    const { style, headerStyle, emptyWidth, hint, validation } = columnLook(column, sheet);
    const look = { style, headerStyle, emptyWidth, hint };
    if (validation?.kind !== 'list') return { ...look, validation };
    const list = { sheet: LISTS_SHEET, column: at + 1, length: validation.list.length };
    return { ...look, validation: { ...validation, list } };
  });
}

/** Each list stands in the column that it is for. */
function listsSheet({ columns }: ExportSheet): SheetToWrite {
  const length = Math.max(0, ...columns.map(({ list = [] }) => list.length));
  const rows = Array.from({ length }, (_, at): Cell[] =>
    columns.map(({ list }) => list?.[at] ?? null),
  );
  return {
    name: LISTS_SHEET,
    hidden: true,
    headers: columns.map(({ header }) => header),
    blocks: [rows],
  };
}
