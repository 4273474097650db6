import { chunk } from '../collections.ts';
import type { Fields } from '../dataverse/records/record.ts';
import type { Cell } from '../source/source.ts';
import { writeWorkbook } from '../source/workbook/workbook-writer.ts';
import { cellText } from '../values/cell-text.ts';
import type { Change } from '../changes/change.ts';
import type { Layout } from '../jobs/job.ts';
import { problemMessage } from '../changes/problem.ts';
import {
  alters,
  columnOf,
  conflictOf,
  showField,
  type ReviewLine,
  type RecordedPlan,
} from './review-lines.ts';

const ROWS_PER_SHEET = 1_000_000;
const NOTHING_PLANNED: Layout = { tables: new Map(), columns: [] };

interface Sheet {
  readonly name: string;
  readonly headers: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
}

/** A run's plan as a workbook of old and new values. */
export function changesWorkbook(plan: RecordedPlan): Promise<Uint8Array> {
  const { layout = NOTHING_PLANNED, lookupRecords } = plan;
  const lines = plan.lines();
  const changes = (wanted: ReviewLine['action']): Change[] =>
    lines.flatMap(({ action, change }) => (action === wanted && change) || []);
  const sheets = [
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
  const filled = sheets.flatMap(({ name, headers, rows }) =>
    chunk(rows, ROWS_PER_SHEET).map((part, at) => ({
      name: at === 0 ? name : `${name} ${at + 1}`,
      headers,
      rows: part,
    })),
  );
  return writeWorkbook(filled.length > 0 ? filled : sheets.slice(0, 1));
}

/** One line for each cell that changes. */
function updatesSheet(layout: Layout, changes: readonly Change[]): Sheet {
  const keyPositions = layout.columns.flatMap(({ isKey, positions }) => (isKey ? positions : []));
  const rows = changes.flatMap((change): Cell[][] => {
    const { row, id, table, values, old = {} } = change;
    const key = keyPositions.map((at) => cellText(row?.cells[at] ?? null)).join(', ');
    const start = [row?.number ?? null, key];
    const altered = Object.keys(values)
      .flatMap((name) => columnOf(layout, table, name) ?? [])
      .filter((column) => alters(change, column));
    if (altered.length === 0) return [[...start, 'Rewritten as it is', null, null, null, id]];
    return altered.map((column) => [
      ...start,
      values[column.name] === null ? 'Clear' : 'Change',
      column.name,
      showField(column, old[column.name]),
      showField(column, values[column.name]),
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
): Sheet {
  const fieldsOf = ({ old, values, afterwards }: Change): Fields =>
    old ?? { ...values, ...afterwards };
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
function conflictsSheet(lines: readonly ReviewLine[]): Sheet {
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

function problemsSheet(lines: readonly ReviewLine[]): Sheet {
  const rows = lines.flatMap(({ row, problems = [] }) =>
    problems.map((problem) => [
      row?.number ?? null,
      problem.column ?? null,
      problemMessage(problem),
    ]),
  );
  return { name: 'Problems', headers: ['Row', 'Column', 'Problem'], rows };
}
