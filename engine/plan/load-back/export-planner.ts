import type { Allowances } from '../../changes/allowances.ts';
import { failedRow, isChange } from '../../changes/change.ts';
import { bothValues, type Conflict } from '../../changes/conflict.ts';
import type { Problem } from '../../changes/problem.ts';
import {
  columnsNamed,
  findColumn,
  type Column,
  type Table,
} from '../../dataverse/metadata/table.ts';
import { holds, isReference, type StoredRecord } from '../../dataverse/records/record.ts';
import type { BoundMapping } from '../../mapping/bind-mapping.ts';
import { isBlank, type Cell } from '../../source/cell.ts';
import type { SourceRow } from '../../source/source.ts';
import { MODIFIED_ON } from '../../source/workbook/dynamics-export.ts';
import { openTimeZone, type TimeZone } from '../../values/dates/time-zone.ts';
import { listSome, quote } from '../../wording.ts';
import type { ConvertedRow, Converter } from '../convert.ts';
import type { RepeatedKeys } from '../matching/repeated-keys.ts';
import type { Notice } from '../notices.ts';
import type { PlannedRow, RowPlanner } from '../row-planner.ts';
import type { Input } from '../column-survey.ts';
import type { Survey } from '../survey.ts';
import { exportedText, isAsExported, isSameSecond, readableText } from './as-exported.ts';
import type { ExportedRows } from './exported-rows.ts';

const MODIFIED_BY = 'modifiedby';
const FOR_A_NEW_RECORD =
  'To make a new record of a row, unhide the first three columns and clear its cells there.';

export interface ExportPlannerOptions extends Pick<Allowances, 'overwriteConflicts'> {
  readonly bound: BoundMapping;
  readonly survey: Survey;
  readonly exported: ExportedRows;
  readonly converter: Converter;
  readonly planner: RowPlanner;
  readonly repeatedKeys: RepeatedKeys;
}

/** What tells whether a record has changed since its export, and describes it if it has. */
export function versionColumns(table: Table): Column[] {
  return columnsNamed(table, [MODIFIED_ON, MODIFIED_BY, table.primaryName]);
}

/** Plans the rows of a Dynamics 365 export, so that only edits are written and nobody's are lost. */
export class ExportPlanner {
  readonly #options: ExportPlannerOptions;
  readonly #zone: TimeZone;
  readonly #chosen: ReadonlySet<string> | undefined;
  readonly #idLabel: string;
  readonly #updatable: readonly Input[];

  constructor(options: ExportPlannerOptions) {
    const { bound, survey, overwriteConflicts } = options;
    this.#options = options;
    this.#zone = openTimeZone(bound.mapping.timeZone ?? 'UTC');
    this.#chosen = typeof overwriteConflicts === 'object' ? new Set(overwriteConflicts) : undefined;
    this.#idLabel = survey.inputs.find(({ column }) => bound.key.includes(column))?.label ?? '';
    this.#updatable = survey.inputs.filter(
      ({ column, mapping }) =>
        column.updatable && !mapping.createOnly && !bound.key.includes(column),
    );
  }

  plan(converted: ConvertedRow, records: readonly StoredRecord[]): PlannedRow {
    const { exported, planner } = this.#options;
    const { row, key } = converted;
    const [record] = records;
    // A record that an earlier run left incomplete is this row's own, to finish.
    if (record && record.id !== row.recordId) return this.#compare(row, record);
    if (record || row.malformed || exported.isNew(row.index)) {
      return planner.plan(converted, records);
    }
    if (key) {
      const cause =
        'The record has been deleted since the export, or you cannot see it in this environment. It is not created again.';
      return failed(row, { code: 'DELETED', cause: `${cause} ${FOR_A_NEW_RECORD}` });
    }
    if (!isBlank(exported.ids[row.index] ?? null)) return planner.plan(converted, records);
    const cause = `The row has a Modified On but no id. Put the id back. ${FOR_A_NEW_RECORD}`;
    return failed(row, { code: 'KEY', column: this.#idLabel, cause });
  }

  #compare(row: SourceRow, record: StoredRecord): PlannedRow {
    const { exported, planner, survey, overwriteConflicts } = this.#options;
    const edited = this.#editedInputs(row, record);
    const isNew = exported.isNew(row.index);
    const notice = (text: string): Notice => ({ column: this.#idLabel, text });
    if (edited.length === 0) {
      const again =
        'the cell is blank, but an earlier load created this very row. It is not created twice.';
      const item = { action: 'unchanged', row, id: record.id } as const;
      return { item, notices: isNew ? [notice(again)] : [] };
    }
    const group = this.#options.repeatedKeys.rowsWithKeyOf(row.index);
    if (group) {
      const rows = listSome(group.map((index) => survey.rowNumbers[index] ?? 0));
      const cause = `Several rows have this id, as a copied row brings its hidden cells along. Keep one. ${FOR_A_NEW_RECORD}`;
      const detail = `They are rows ${rows}.`;
      return failed(row, { code: 'KEY', column: this.#idLabel, cause, detail });
    }

    if (
      !isNew &&
      !(exported.modifiedOn[row.index] instanceof Date) &&
      overwriteConflicts !== true
    ) {
      const cause =
        'This hidden cell is no longer a date, so a change to the record since the export would go unseen. Put it back, or export again.';
      return failed(row, {
        code: 'COERCE',
        column: this.#options.bound.mapping.exportModifiedOn,
        cause,
      });
    }

    const conflict = this.#isCurrent(row, record) ? undefined : this.#conflict(row, record, edited);
    if (conflict && !(this.#chosen?.has(conflict.version) ?? overwriteConflicts)) {
      const since = isNew ? 'an earlier load created it from this row' : 'the export';
      const cause = `The record has changed since ${since}, so the row is a conflict and is not written.`;
      const detail = bothValues(conflict).join(' ');
      return failed(row, { code: 'CONFLICT', cause, detail, conflict });
    }
    const converted = this.#convertOnly(edited, row, record);
    const { item, notices } = planner.plan(converted, [record]);
    if (!isChange(item)) return { item, notices, converted };
    const overwritten = notice('the record has changed since the export, and is overwritten.');
    return {
      item: { ...item, etag: record.etag, overwrites: conflict },
      notices: conflict ? [...notices, overwritten] : notices,
      converted,
    };
  }

  /** The columns whose cells differ from the record. */
  #editedInputs(row: SourceRow, record: StoredRecord): Input[] {
    const { converter, bound } = this.#options;
    const isKept = (input: Input): boolean => {
      const { column } = input;
      const cell = this.#cell(row, input);
      // A secured column is exported blank for a user who may not read it.
      if (column.secured && isBlank(cell)) return true;
      const stored = record.fields[column.name] ?? record.shown?.[column.name] ?? null;
      return isAsExported(cell, column, stored, this.#zone);
    };
    // Where several headers feed one lookup, a blank under one must not clear what another keeps.
    const kept = this.#updatable.filter(isKept);
    const unlike = this.#updatable.filter(
      (input) =>
        !kept.includes(input) &&
        !(isBlank(this.#cell(row, input)) && kept.some(({ column }) => column === input.column)),
    );
    if (unlike.length === 0) return [];

    const { fields, problems } = converter.convert(row, unlike);
    return unlike.filter(({ column, mapping }) => {
      const field = fields[column.name];
      if (problems.some(({ target }) => target === mapping.target)) return true;
      return field !== undefined && !holds(record, column, field, bound.flaws);
    });
  }

  /** The row as if it had no other cells. */
  #convertOnly(edited: readonly Input[], row: SourceRow, record: StoredRecord): ConvertedRow {
    const converted = this.#options.converter.convert(row, edited);
    const problems = converted.problems.map((problem) => this.#withName(problem, record));
    return { ...converted, problems };
  }

  /** Renaming a record leaves its old name in the export, where it looks like an edit. */
  #withName(problem: Problem, { fields }: StoredRecord): Problem {
    const input = this.#updatable.find(({ mapping }) => mapping.target === problem.target);
    const stored = input && fields[input.column.name];
    if (!isReference(stored) || !stored.name) return problem;
    const hint = `To keep the lookup as it is, write ${quote(stored.name)}.`;
    return { ...problem, detail: problem.detail ? `${problem.detail} ${hint}` : hint };
  }

  #cell(row: SourceRow, { mapping }: Input): Cell {
    return mapping.constant ?? this.#options.exported.cell(row, mapping.source);
  }

  #isCurrent({ index }: SourceRow, { fields }: StoredRecord): boolean {
    const [cell, stored] = [this.#options.exported.modifiedOn[index], fields[MODIFIED_ON]];
    if (!(cell instanceof Date) || typeof stored !== 'string') return false;
    return isSameSecond(cell, this.#zone.wallClock(Date.parse(stored)));
  }

  #conflict(row: SourceRow, { id, etag, fields }: StoredRecord, edited: Input[]): Conflict {
    const { table } = this.#options.bound;
    const shown = (name = ''): string => {
      const column = findColumn(table, name);
      return column ? exportedText(column, fields[name] ?? null, this.#zone) : '';
    };
    const modifiedOn = shown(MODIFIED_ON);
    return {
      id,
      version: `${id} ${etag ?? modifiedOn}`,
      name: shown(table.primaryName) || undefined,
      modifiedOn,
      modifiedBy: shown(MODIFIED_BY) || undefined,
      cells: edited.map((input) => ({
        column: input.label,
        file: readableText(input.cellOf(row.cells)),
        dataverse: shown(input.column.name),
      })),
    };
  }
}

function failed(row: SourceRow, problem: Problem): PlannedRow {
  return { item: failedRow(row, [problem]), notices: [] };
}
