// The sheets of an export or a template that are there to be read.
import { isInstant } from '../dataverse/metadata/table.ts';
import type { ColumnToWrite, SheetToWrite } from '../source/workbook/writing/sheet-to-write.ts';
import { openTimeZone } from '../values/dates/time-zone.ts';
import { figure, listSome } from '../wording.ts';
import { columnLook, PLAIN_HEADER } from './column-look.ts';
import { SECURED } from './export-cell.ts';
import type { ExportSheet } from './export-sheet.ts';

const MOST_VALUES_LISTED = 20;

function prose(...widths: number[]): ColumnToWrite[] {
  return widths.map((width, at) => ({
    width,
    style: { overflow: 'wrap', bold: at === 0 },
    headerStyle: PLAIN_HEADER,
  }));
}

/** Where and when the file came from, and how to load it. */
export function aboutSheet(sheet: ExportSheet, rows: number, now: number): SheetToWrite {
  const { table, timeZone, isTemplate, columns, note } = sheet;
  const time = new Date(openTimeZone(timeZone).wallClock(now)).toISOString();
  const when = `${time.slice(0, 16).replace('T', ' ')} (${timeZone})`;
  const lines = {
    Table: `${table.displayName} (${table.entitySet})`,
    Environment: note.environmentUrl,
    ...(isTemplate ? { Made: when } : { Exported: when, Records: figure(rows) }),
    Times: columns.some(({ column }) => isInstant(column)) && `In the time zone ${timeZone}.`,
    ...(isTemplate ? FILLING_IN : EDITING),
    'Grey columns':
      columns.some(({ isReadOnly }) => isReadOnly) && 'Read-only: changes there are not loaded.',
    [SECURED]:
      !isTemplate &&
      columns.some(({ column }) => column.secured) &&
      'The column is secured, and its value is hidden from you or empty. Such a cell is not loaded back.',
    'Hidden columns':
      'The last two tell dvload which record each row is. Keep them, and sort or move whole rows only.',
    'Before you share it':
      !isTemplate &&
      'The last hidden column keeps every exported value, also those of a column that you delete.',
    'To load it':
      "Save the file, and open it on dvload's Import tab. You see every change before it is written.",
  };
  return {
    name: 'About',
    headers: ['About this file', isTemplate ? 'A template from dvload' : 'An export from dvload'],
    columns: prose(20, 100),
    blocks: [Object.entries(lines).filter(([, text]) => text !== false)],
  };
}

const FILLING_IN = {
  'To fill it in':
    'Type one record in each row of the first sheet. A column marked * needs a value. The Columns sheet says what each one takes.',
};

const EDITING = {
  'To change a record':
    "Edit its cells. Only the cells that you edit are written, so other people's changes stay.",
  'To add a record': 'Type it in the first empty row.',
  'Deleting a row': 'This deletes nothing in Dataverse.',
};

/** One line for each column of a template. */
export function columnsSheet(sheet: ExportSheet): SheetToWrite {
  const rows = sheet.columns.map((it) => {
    const { isRequired, takes, hint } = columnLook(it, sheet);
    const values = it.list ? `Values: ${listSome(it.list, MOST_VALUES_LISTED)}.` : undefined;
    const explanation = (it.isReadOnly ? [hint] : [takes, hint, values]).filter(Boolean).join(' ');
    return [it.header, isRequired ? 'Yes' : null, explanation, it.column.name];
  });
  return {
    name: 'Columns',
    headers: ['Column', 'Required', 'What to enter', 'Name in Dataverse'],
    columns: prose(30, 11, 80, 30),
    blocks: [rows],
  };
}
