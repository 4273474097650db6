import type { Change } from '../changes/change.ts';
import { columnOf, showField, showOld, type Layout } from '../changes/layout.ts';
import { OPERATIONS } from '../changes/operations/operations.ts';
import { problemMessage } from '../changes/problem.ts';
import { chunk } from '../collections.ts';
import type { Fields } from '../dataverse/records/record.ts';
import type { Cell } from '../source/cell.ts';
import { writeWorkbook } from '../source/workbook/workbook-writer.ts';
import { cellText } from '../values/cell-text.ts';
import { conflictOf, shownFields, type ReviewedLoad, type ReviewLine } from './review-lines.ts';

const ROWS_PER_SHEET = 1_000_000;

interface ChangeSheet {
  readonly name: string;
  readonly headers: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
}

const NOTHING_PLANNED: ReviewedLoad = {
  layout: { tables: [], columns: [] },
  lines: [],
  lookupRecords: [],
};
/** Excel takes 31 characters for a sheet's name, and the longest of ours has 18. */
const LONGEST_PREFIX = 10;

/** Changes as a workbook of old and new values. Each step of a plan has sheets of its own. */
export function changesWorkbook(loads: readonly ReviewedLoad[]): AsyncIterable<Uint8Array> {
  const filled = loads.flatMap((load, position) => {
    const step = load.step?.replace(/[^\p{L}\p{N} _-]/gu, '_');
    const prefix =
      step === undefined ? '' : `${`${position + 1} ${step}`.slice(0, LONGEST_PREFIX)} `;
    return sheetsOf(load).flatMap(({ name, headers, rows }) =>
      chunk(rows, ROWS_PER_SHEET).map((part, at) => ({
        name: prefix + (at === 0 ? name : `${name} ${at + 1}`),
        headers,
        blocks: [part],
      })),
    );
  });
  return writeWorkbook(
    filled.length > 0 ? filled : [{ ...updatesSheet(NOTHING_PLANNED.layout, []), blocks: [] }],
  );
}

/** The headers that a sheet of this name starts with, if a workbook of changes can have one. */
export function headersOfSheet(sheet: string): readonly string[] | undefined {
  const isNamed = ({ name }: ChangeSheet): boolean =>
    new RegExp(`^(\\d.* )?${name}( \\d+)?$`).test(sheet);
  return sheetsOf(NOTHING_PLANNED).find(isNamed)?.headers;
}

function sheetsOf({ layout, lines, lookupRecords }: ReviewedLoad): ChangeSheet[] {
  const changes = (wanted: ReviewLine['action']): Change[] =>
    lines.flatMap(({ action, change }) => (action === wanted && change) || []);
  return [
    updatesSheet(layout, changes('update')),
    wideSheet(layout, 'Creates', changes('create'), {
      Row: ({ row }) => row?.number ?? null,
    }),
    wideSheet(layout, 'Removals', changes('remove'), {
      Action: ({ action }) => (action === 'delete' ? 'Delete' : 'Deactivate'),
      'Record id': ({ id }) => id,
    }),
    wideSheet(layout, 'New lookup records', lookupRecords, { Table: ({ table }) => table }),
    conflictsSheet(lines),
    problemsSheet(lines),
  ];
}

/** One line for each cell that changes. */
function updatesSheet(layout: Layout, changes: readonly Change[]): ChangeSheet {
  const keyPositions = layout.columns.flatMap(({ isKey, positions }) => (isKey ? positions : []));
  const rows = changes.flatMap((change): Cell[][] => {
    const { row, id, table } = change;
    const key = keyPositions.map((at) => cellText(row?.cells[at] ?? null)).join(', ');
    const start = [row?.number ?? null, key];
    const altered = OPERATIONS.update.describe(change);
    if (altered.length === 0) return [[...start, 'Rewritten as it is', null, null, null, id]];
    return altered.map(({ name, before, after }) => [
      ...start,
      after === null ? 'Clear' : 'Change',
      name,
      showOld(columnOf(layout, table, name), before),
      showField(columnOf(layout, table, name), after),
      id,
    ]);
  });
  const headers = ['Row', 'Key', 'Action', 'Column', 'Old value', 'New value', 'Record id'];
  return { name: 'Updates', headers, rows };
}

/** One line for each record: the `leading` cells, and then a column for each of its values. */
function wideSheet(
  layout: Layout,
  name: string,
  changes: readonly Change[],
  leading: Readonly<Record<string, (change: Change) => Cell>>,
): ChangeSheet {
  const fieldsOf = (change: Change): Fields => shownFields(layout, change);
  const names = [...new Set(changes.flatMap((change) => Object.keys(fieldsOf(change))))];
  const rows = changes.map((change) => {
    const fields = fieldsOf(change);
    return [
      ...Object.values(leading).map((cellOf) => cellOf(change)),
      ...names.map((column) => showField(columnOf(layout, change.table, column), fields[column])),
    ];
  });
  return { name, headers: [...Object.keys(leading), ...names], rows };
}

/** One line for each cell that differs. */
function conflictsSheet(lines: readonly ReviewLine[]): ChangeSheet {
  const rows = lines.flatMap((line) => {
    const conflict = conflictOf(line);
    if (!conflict) return [];
    const { name = null, modifiedOn, modifiedBy = null, id } = conflict;
    const start = [line.row?.number ?? null, name, line.overwrites ? 'Overwrite' : 'Leave'];
    return conflict.cells.map(({ column, file, dataverse }) => [
      ...start,
      column,
      file,
      dataverse,
      modifiedOn,
      modifiedBy,
      id,
    ]);
  });
  const headers = [
    'Row',
    'Record',
    'Action',
    'Column',
    'In the file',
    'In Dataverse',
    'Modified on',
    'Modified by',
    'Record id',
  ];
  return { name: 'Conflicts', headers, rows };
}

function problemsSheet(lines: readonly ReviewLine[]): ChangeSheet {
  const rows = lines.flatMap(({ row, problems = [] }) =>
    problems.map((problem) => [
      row?.number ?? null,
      problem.column ?? null,
      problemMessage(problem),
    ]),
  );
  return { name: 'Problems', headers: ['Row', 'Column', 'Problem'], rows };
}
