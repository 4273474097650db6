import * as z from 'zod';
import type { Cell } from '../../../engine/source/cell.ts';
import { inspectStored } from '../../../engine/suggest/inspect-stored.ts';
import { layoutFields } from '../../../engine/suggest/inspect.ts';
import { openSourceAt } from '../../files/source-copy.ts';
import { offset, sourceArguments, sourceFile } from '../arguments.ts';
import { shorten } from '../excerpt.ts';
import { defineTool, QUOTES_DATA, READS_FILES } from '../tool.ts';

const LONGEST_CELL = 100;

export const inspectSourceTool = defineTool({
  name: 'inspect_source',
  title: 'Inspect a workbook or CSV file',
  description: `Shows what dvload sees in a file: its tables and sheets, the headers, what each whole column holds, the number of rows, the first rows as stored, and rows that are malformed. load has the rows as a load reads them, their cells that would fail, and the rows that it leaves out, such as a footer. A column that is ambiguous needs "locale" or "format" in the mapping. ${QUOTES_DATA}`,
  annotations: READS_FILES,
  input: {
    file: sourceFile,
    ...sourceArguments,
    rows: z.int().min(0).max(100).default(10).describe('How many rows to show'),
    offset: offset.describe('How many columns to skip, in a file too wide for one result'),
  },
  async answer(input, { excerpt, signal }) {
    const file = await openSourceAt(input.file);
    const inspection = await inspectStored(file, input, input.rows, { signal });
    const { tables, sheets, headers, rowCount, rowNumbers, malformed, load } = inspection;
    const columns = excerpt.of(
      'columns',
      headers.map((header, at) => ({ header, ...inspection.columns[at] })),
      { room: 6000, offset: input.offset },
    );
    const ofColumnsShown = <Item>(items: readonly Item[]): Item[] =>
      items.slice(input.offset, input.offset + columns.length);
    const rows = excerpt.of(
      'rows',
      inspection.rows.map((cells) => ofColumnsShown(cells).map(shortCell)),
      { room: 12_000, total: rowCount },
    );
    const loaded = excerpt.of(
      'load.rows',
      load.rows.map((cells) => ofColumnsShown(cells).map(shortCell)),
      { room: 4000, total: load.rowCount },
    );
    return {
      fields: {
        tables: excerpt.of('tables', tables, { room: 1500 }),
        sheets: excerpt.of('sheets', sheets, { room: 1500 }),
        ...layoutFields(inspection.layout),
        rowCount,
        columnCount: headers.length,
        columns,
        rows,
        rowNumbers: rowNumbers.slice(0, rows.length),
        malformed: excerpt.of('malformed', malformed, { room: 1500 }),
        load: {
          rowCount: load.rowCount,
          rows: loaded,
          rowNumbers: load.rowNumbers.slice(0, loaded.length),
          leftOut: load.leftOut,
          problems: excerpt.of('load.problems', load.problems, { room: 1500 }),
        },
      },
    };
  },
});

function shortCell(cell: Cell): Cell {
  return typeof cell === 'string' ? shorten(cell, LONGEST_CELL) : cell;
}
