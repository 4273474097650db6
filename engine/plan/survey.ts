import { addTo } from '../collections.ts';
import type { Column } from '../dataverse/metadata/table.ts';
import { digest } from '../digest.ts';
import {
  sidesOf,
  type BoundColumn,
  type BoundMapping,
  type LookupSide,
} from '../mapping/bind-mapping.ts';
import { Refusal, type MappingProblem } from '../refusal.ts';
import { evenBlocks } from '../source/blocks.ts';
import type { Cell } from '../source/cell.ts';
import type { SourceRow } from '../source/source.ts';
import { createCellReader } from '../values/cell-reader.ts';
import { applyValueMap, cellText } from '../values/cell-text.ts';
import { surveyConvention, type ConventionSurvey } from '../values/conventions/convention.ts';
import type { Convention } from '../values/conventions/text-formats.ts';
import { naturalKind, type Kind } from '../values/kind.ts';
import { withinDoubles } from '../values/numbers/doubles.ts';
import type { Reading } from '../values/value.ts';
import { listFaults, quote } from '../wording.ts';
import { ExportedRows } from './dynamics-export/exported-rows.ts';
import type { MappedSource } from './open-source.ts';

/** What the survey needs of a mapping; it can do without the table's own metadata. */
export type SurveyedMapping = Omit<BoundMapping, 'table'> & Partial<Pick<BoundMapping, 'table'>>;

/** Where a mapped column's cells come from. */
interface Feed extends BoundColumn {
  /** The row's cell, or the constant, after `valueMap`. */
  readonly cellOf: (cells: readonly Cell[]) => Cell;
}

/** A mapped column, ready to read. A lookup's cell reads as a value of the column it matches. */
export interface Input extends Feed {
  readonly read: (cell: Cell) => Reading;
  readonly otherSides: readonly (LookupSide & Pick<Input, 'read'>)[];
}

/** What one pass over the source found. It grows with keys and lookup values, not with cells. */
export interface Survey {
  readonly total: number;
  /** Changes when any header or cell does. */
  readonly fingerprint: string;
  readonly inputs: readonly Input[];
  /** By header, for the failed-rows file, whose few rows may not prove them. */
  readonly conventions: Readonly<Record<string, Convention>>;
  /** The distinct cells of each lookup, by its target. */
  readonly lookupCells: ReadonlyMap<string, readonly Cell[]>;
  /** By target and in row order, the cells that identify a row or that link it to another. */
  readonly keyCells: ReadonlyMap<string, readonly Cell[]>;
  readonly rowNumbers: readonly number[];
  /** By row index, the records that an earlier run left incomplete. */
  readonly recordIds: ReadonlyMap<number, string>;
  readonly malformed: ReadonlyMap<number, string>;
  /** The indexes of the rows that the sheet hides or filters out. */
  readonly hidden: ReadonlySet<number>;
  /** Present when the mapping loads an export back. */
  readonly exported?: ExportedRows;
}

/** Part of the fingerprint, which journals keep: changing it would stop their runs resuming. */
const ROWS_PER_DIGEST = 1000;

export async function surveySource(
  source: MappedSource,
  bound: SurveyedMapping,
  { signal, onRows }: { signal?: AbortSignal; onRows?: (total: number) => void } = {},
): Promise<Survey> {
  const identifying = identifyingColumns(bound);
  const isRead = ({ column }: BoundColumn): boolean =>
    bound.mapping.conflictMode !== 'delete' ||
    bound.key.includes(column) ||
    column === bound.idBesideKey;
  const columns = bound.columns.map((column) => ({
    feed: isRead(column) ? feedFor(column, source) : { ...column, cellOf: () => null },
    convention: startConvention(column, bound, source),
    isKey: identifying.includes(column.column),
    distinct: column.lookup && new Map<string, Cell>(),
  }));
  const keyCells = new Map<string, Cell[]>();
  const rowNumbers: number[] = [];
  const malformed = new Map<number, string>();
  const recordIds = new Map<number, string>();
  const hidden = new Set<number>();
  const { mapping } = bound;
  const exported = mapping.exportModifiedOn ? new ExportedRows(mapping, source) : undefined;
  let fingerprint = await digest(JSON.stringify(source.headers));

  for await (const rows of evenBlocks(source, ROWS_PER_DIGEST)) {
    signal?.throwIfAborted();
    for (const row of rows) {
      rowNumbers.push(row.number);
      if (row.recordId) recordIds.set(row.index, row.recordId);
      if (row.malformed) malformed.set(row.index, row.malformed);
      if (row.hidden) hidden.add(row.index);
      for (const { feed, convention, isKey, distinct } of columns) {
        const cell = feed.cellOf(row.cells);
        if (isKey) addTo(keyCells, feed.mapping.target, cell);
        // Cells that may sit under the wrong header prove nothing about it.
        if (row.malformed) continue;
        convention.see(cell, row.number);
        distinct?.set(typeof cell === 'string' ? cell : `\0${JSON.stringify(cell)}`, cell);
      }
    }
    await exported?.add(rows);
    fingerprint = await digest(fingerprint + JSON.stringify(rows.map(contentOf)));
    onRows?.(rowNumbers.length);
  }

  // Another filter would load other rows.
  if (mapping.hiddenRows === 'skip' && hidden.size > 0) {
    fingerprint = await digest(fingerprint + [...hidden].join());
  }
  if (exported) keyCells.set(exported.idTarget, exported.ids);
  const lookupCells = new Map(
    columns.map(({ feed, distinct }) => [feed.mapping.target, [...(distinct?.values() ?? [])]]),
  );
  const total = rowNumbers.length;
  const settled = settleConventions(columns, bound);
  return {
    total,
    fingerprint,
    ...settled,
    lookupCells,
    keyCells,
    rowNumbers,
    recordIds,
    malformed,
    hidden,
    exported,
  };
}

/** Whether the mapping leaves a row out. Its record, if it has one, stays as it is. */
export function isLeftOut(
  { mapping }: Pick<BoundMapping, 'mapping'>,
  { hidden }: Survey,
  rowIndex: number,
): boolean {
  return mapping.hiddenRows === 'skip' && hidden.has(rowIndex);
}

/** The key and the id, and both ends of each lookup that can point at a row of the same file. */
function identifyingColumns({ key, idBesideKey, columns, table }: SurveyedMapping): Column[] {
  const links = columns.flatMap((bound) =>
    sidesOf(bound).flatMap((side) => {
      const isInFile =
        side.table === table && columns.some(({ column }) => column === side.keyColumn);
      return isInFile ? [bound.column, side.keyColumn] : [];
    }),
  );
  return [...key, ...(idBesideKey ? [idBesideKey] : []), ...links];
}

function feedFor(column: BoundColumn, source: MappedSource): Feed {
  const { source: header, constant = null, valueMap } = column.mapping;
  const position = header === undefined ? undefined : source.positions.get(header);
  const cellOf = (cells: readonly Cell[]): Cell =>
    applyValueMap(position === undefined ? constant : (cells[position] ?? null), valueMap);
  return { ...column, cellOf };
}

function kindRead({ mapping, lookup }: BoundColumn): Kind {
  return (lookup && naturalKind(lookup.keyColumn)) ?? mapping.kind;
}

function startConvention(
  column: BoundColumn,
  { mapping }: SurveyedMapping,
  { layout, mark }: MappedSource,
): ConventionSurvey {
  const { source: header, format, locale = mapping.locale } = column.mapping;
  const ofFile = header !== undefined && {
    delimiter: layout.delimiter,
    proved: mark?.conventions[header],
  };
  return surveyConvention(kindRead(column), { format, locale, ...ofFile });
}

function settleConventions(
  columns: readonly { feed: Feed; convention: ConventionSurvey }[],
  { mapping, key, flaws }: SurveyedMapping,
): Pick<Survey, 'inputs' | 'conventions'> {
  const inputs: Input[] = [];
  const proved = new Map<string, Convention>();
  const faults: string[] = [];
  const problems: MappingProblem[] = [];
  for (const [column, { feed, convention: survey }] of columns.entries()) {
    const conclusion = survey.conclude();
    const { source: header, format, optionMap } = feed.mapping;
    if (conclusion.kind === 'ambiguous') {
      const message =
        header === undefined
          ? `The constant ${quote(cellText(feed.cellOf([])))} for ${feed.label} can be read in two ways. Write a number without quotes, or a date as 2026-01-31.`
          : conclusion.message;
      problems.push({ column, message });
      faults.push(header === undefined ? message : `Column ${quote(header)}: ${message}`);
      continue;
    }
    const { convention } = conclusion;
    // One header may feed a text column too, which proves nothing.
    if (header !== undefined) proved.set(header, { ...proved.get(header), ...convention });
    const readerFor = (held: Column): Input['read'] => {
      const reader = createCellReader({
        kind: kindRead(feed),
        column: held,
        format,
        optionMap,
        locale: feed.mapping.locale ?? mapping.locale,
        timeZone: mapping.timeZone ?? 'UTC',
        convention,
      });
      const isMatched = feed.lookup !== undefined || key.includes(held);
      return flaws?.roundsNumbers ? withinDoubles(reader, held, isMatched) : reader;
    };
    inputs.push({
      ...feed,
      read: readerFor(feed.lookup?.keyColumn ?? feed.column),
      otherSides: (feed.otherSides ?? []).map((side) => ({
        ...side,
        read: readerFor(side.keyColumn),
      })),
    });
  }
  if (faults.length > 0) {
    throw new Refusal('AMBIGUOUS', listFaults('Nothing was loaded, rather than guess', faults), {
      problems,
    });
  }
  return { inputs, conventions: Object.fromEntries(proved) };
}

function contentOf({ cells, malformed, recordId }: SourceRow): unknown {
  return malformed || recordId ? [cells, Boolean(malformed), recordId] : cells;
}
