import type { Column } from '../dataverse/metadata/table.ts';
import { holds, type Field, type Fields, type StoredRecord } from '../dataverse/records/record.ts';
import type { BoundMapping } from '../mapping/bind-mapping.ts';
import { createsRecords } from '../mapping/modes.ts';
import { deactivates, neededOnCreate } from '../mapping/table-checks.ts';
import { listSome, quote } from '../wording.ts';
import type { Change, Decision } from '../changes/change.ts';
import type { ConvertedRow } from './convert.ts';
import { unreachableLink } from './lookups/link-rows.ts';
import type { Notice } from './notices.ts';
import type { Problem } from '../changes/problem.ts';
import type { RecordIds } from './record-ids.ts';
import {
  ACTIVE,
  pairedState,
  stateColumns,
  stateOfStatus,
} from '../dataverse/records/record-state.ts';

export interface PlannedRow {
  readonly decision: Decision;
  readonly notices: readonly Notice[];
  /** Present when only some of the row's cells were planned. */
  readonly converted?: ConvertedRow;
}

/** Decides what each row does to its record. It reads nothing and writes nothing. */
export class Planner {
  /** The columns whose stored values `plan` needs. */
  readonly columnsToRead: readonly Column[];
  readonly #bound: BoundMapping;
  readonly #ids: RecordIds;
  readonly #takenIds: ReadonlySet<string>;
  /** Mapped columns but for the id, the state and the status, which have rules of their own. */
  readonly #plain: readonly Column[];
  readonly #updatable: readonly Column[];
  readonly #state: readonly Column[];
  readonly #updatesState: boolean;
  readonly #reactivates: boolean;
  readonly #neededOnCreate: readonly Column[];
  readonly #wantedOnCreate: readonly Column[];

  /** In delete mode, the records that the guards and Review have seen. No other is deleted. */
  deletable: ReadonlySet<string> = new Set();

  /** @param takenIds Of the ids that rows give beside their key, those that records have. */
  constructor(bound: BoundMapping, ids: RecordIds, takenIds: ReadonlySet<string>) {
    const { table, columns } = bound;
    this.#bound = bound;
    this.#ids = ids;
    this.#takenIds = takenIds;
    this.#state = stateColumns(table);
    const mapped = [...new Set(columns.map(({ column }) => column))];
    const createOnly = columns.flatMap(({ mapping, column }) => (mapping.createOnly ? column : []));
    const mappedState = mapped.filter((column) => this.#state.includes(column));
    this.#plain = mapped.filter(
      (column) => column.name !== table.primaryId && !mappedState.includes(column),
    );
    this.#updatable = this.#plain.filter((c) => c.updatable && !createOnly.includes(c));
    this.#updatesState = mappedState.some((column) => !createOnly.includes(column));
    this.#reactivates = deactivates(bound) && !this.#updatesState;
    this.#neededOnCreate = neededOnCreate(table);
    this.#wantedOnCreate = table.columns.filter(
      (column) => column.required === 'application' && column.creatable && !column.hasDefault,
    );
    const readsState = mappedState.length > 0 || this.#reactivates;
    const written = bound.mapping.conflictMode === 'delete' ? this.#plain : this.#updatable;
    this.columnsToRead = [...written, ...(readsState ? this.#state : [])];
  }

  plan(converted: ConvertedRow, records: readonly StoredRecord[]): PlannedRow {
    const { row, fields } = converted;
    const { conflictMode } = this.#bound.mapping;
    if (conflictMode === 'delete')
      return { decision: this.#delete(converted, records), notices: [] };
    const [record] = records;
    // An earlier run created this row's record and could not finish it.
    const finishing = record !== undefined && record.id === row.recordId;
    const leftAlone = record !== undefined && conflictMode === 'skip-if-exists' && !finishing;

    const problems = [...converted.problems, ...this.#stateProblems(fields)];
    if (!finishing) problems.push(...this.#matchProblems(converted, records));
    const hasOrGetsOne = record !== undefined || createsRecords(conflictMode);
    const knowsRecord =
      !row.malformed && hasOrGetsOne && (converted.key ?? conflictMode === 'insert');
    const empty = (columns: readonly Column[]): Column[] =>
      knowsRecord && !leftAlone ? this.#leftEmpty(columns, converted) : [];
    const ofUpdate = (level: Column['required']): Column[] =>
      this.#updatable.filter(({ required, name }) => required === level && name in fields);

    for (const column of empty(record ? ofUpdate('system') : this.#neededOnCreate)) {
      const advice = this.#plain.includes(column)
        ? 'Fill it in.'
        : 'Map a column or a constant to it.';
      const cause = `Dataverse requires a value for ${quote(column.name)}, and the row has none. ${advice}`;
      problems.push({ code: 'REQUIRED', column: this.#label(column), cause });
    }
    for (const { input, canWait } of record ? [] : converted.awaited) {
      if (!canWait) problems.push(unreachableLink(input, converted));
    }
    if (problems.length > 0) return { decision: { kind: 'failed', row, problems }, notices: [] };
    const id = record?.id ?? '';
    if (leftAlone) return { decision: { kind: 'exists', row, id }, notices: [] };

    const change = record ? this.#update(converted, record, finishing) : this.#create(converted);
    if (!change) return { decision: { kind: 'unchanged', row, id }, notices: converted.notices };
    const unfilled = empty(record ? ofUpdate('application') : this.#wantedOnCreate).map(
      (column) => ({
        column: this.#label(column),
        text: 'the column is left empty, though forms require it. Whoever edits the record must fill it in.',
      }),
    );
    return {
      decision: { kind: 'write', row, change },
      notices: [...converted.notices, ...unfilled],
    };
  }

  #delete(converted: ConvertedRow, records: readonly StoredRecord[]): Decision {
    const { row } = converted;
    const problems = [...converted.problems, ...this.#matchProblems(converted, records)];
    const [record] = records;
    if (problems.length === 0 && record && !this.deletable.has(record.id)) {
      const cause =
        'The row matches another record than when the load was checked, so nothing was deleted. Load it again.';
      problems.push({ code: 'KEY', cause });
    }
    if (problems.length > 0) return { kind: 'failed', row, problems };
    if (!record) return { kind: 'exists', row, id: '' };
    // The journal is all that will be left of the record.
    const { id, etag, fields: old } = record;
    const table = this.#bound.table.logicalName;
    const change: Change = {
      purpose: 'row',
      row,
      action: 'delete',
      table,
      id,
      values: {},
      old,
      etag,
    };
    return { kind: 'write', row, change };
  }

  #create({ row, fields, awaited }: ConvertedRow): Change {
    const { table, key } = this.#bound;
    const values: Record<string, Field> = {};
    const afterwards: Record<string, Field> = {};
    for (const { name, type, creatable, hasDefault } of this.#plain) {
      const field = fields[name];
      // An empty value is sent only where leaving it out would bring in a default.
      const mayDefault = creatable && (hasDefault || type === 'choice');
      if (field === undefined || (field === null && !mayDefault)) continue;
      const waits = awaited.some(({ input }) => input.column.name === name);
      (creatable && !waits ? values : afterwards)[name] = field;
    }
    const state = pairedState(table, fields);
    // Every record is born active: a create with any other state is refused or ignored.
    if (state.statecode !== ACTIVE) Object.assign(afterwards, state);
    else if (typeof fields.statuscode === 'number') values.statuscode = fields.statuscode;

    const givenId = fields[table.primaryId];
    const keyNames = key.map(({ name }) => name).filter((name) => name !== table.primaryId);
    return {
      purpose: 'row',
      row,
      action: 'create',
      table: table.logicalName,
      id: typeof givenId === 'string' ? givenId : this.#ids(0, row.index),
      values,
      ...(Object.keys(afterwards).length > 0 && { afterwards }),
      ...(awaited.length > 0 && { awaitsRows: true }),
      ...(typeof givenId === 'string' && { provedBy: keyNames }),
    };
  }

  /** `undefined` when there is nothing to send. */
  #update(
    { row, fields }: ConvertedRow,
    record: StoredRecord,
    finishing: boolean,
  ): Change | undefined {
    const { table, key, mapping, flaws } = this.#bound;
    const needed = (column: Column, field: Field | undefined): field is Field =>
      field !== undefined && !(mapping.skipUnchanged && holds(record, column, field, flaws));
    const values: Record<string, Field> = {};
    for (const column of this.#updatable) {
      const field = fields[column.name];
      // The key found the record, so it is equal already; `abc` must not respell `ABC`.
      if (needed(column, field) && (finishing || !key.includes(column)))
        values[column.name] = field;
    }
    const state = pairedState(table, this.#wantedState(fields, record, finishing), record.fields);
    if (this.#state.some((column) => needed(column, state[column.name]))) {
      Object.assign(values, state);
    }
    const names = Object.keys(values);
    if (names.length === 0) return undefined;
    const old = Object.fromEntries(names.map((name) => [name, record.fields[name] ?? null]));
    const { logicalName } = table;
    return {
      purpose: 'row',
      row,
      action: 'update',
      table: logicalName,
      id: record.id,
      values,
      old,
    };
  }

  #wantedState(fields: Fields, record: StoredRecord, finishing: boolean): Fields {
    if (this.#updatesState || finishing) return fields;
    const returns = this.#reactivates && (record.fields.statecode ?? ACTIVE) !== ACTIVE;
    return returns ? { statecode: ACTIVE } : {};
  }

  #matchProblems({ fields, key }: ConvertedRow, records: readonly StoredRecord[]): Problem[] {
    const { table, mapping, key: keyColumns } = this.#bound;
    const [record] = records;
    const [keyColumn] = keyColumns;
    if (!keyColumn || !key) return [];
    const ofKey = { code: 'KEY', column: this.#label(keyColumn), value: key.join(', ') };
    const givenId = fields[table.primaryId];
    if (!record && mapping.conflictMode === 'update') {
      const cause = 'matches no record, and update mode creates none. Fix the key, or use upsert.';
      return [{ ...ofKey, cause }];
    }
    if (!record) {
      if (typeof givenId !== 'string' || !this.#takenIds.has(givenId)) return [];
      const cause = `matches no record, but the row's ${table.primaryId} does. To change a key, match on the id.`;
      return [{ ...ofKey, cause }];
    }
    if (records.length > 1) {
      const cause = 'matches several records. Merge them, or match on columns that are unique.';
      const ids = records.map(({ id }) => id);
      return [{ ...ofKey, cause, detail: `They are ${listSome(ids, 3)}.` }];
    }
    if (mapping.conflictMode === 'insert') {
      return [{ ...ofKey, cause: 'is the id of a record that exists. Use upsert to update it.' }];
    }
    if (typeof givenId !== 'string' || givenId === record.id) return [];
    const cause = `matches a record whose id is not the row's ${table.primaryId}. Fix the key or the id.`;
    return [{ ...ofKey, cause, detail: `The record is ${record.id}.` }];
  }

  #stateProblems({ statecode, statuscode }: Fields): Problem[] {
    const implied =
      statuscode === undefined ? undefined : stateOfStatus(this.#bound.table, statuscode);
    if (implied === undefined || typeof statecode !== 'number' || implied === statecode) return [];
    const status = this.#state.find(({ type }) => type === 'status');
    const cause =
      "The status does not belong to the row's state. Fix one of them, or map only the status.";
    return [{ code: 'COERCE', column: status && this.#label(status), cause }];
  }

  /** A cell that has a problem of its own is not reported as empty too. */
  #leftEmpty(columns: readonly Column[], { fields, problems }: ConvertedRow): Column[] {
    return columns.filter(
      (column) =>
        (fields[column.name] ?? null) === null &&
        !problems.some((problem) => problem.column === this.#label(column)),
    );
  }

  #label(column: Column): string {
    return this.#bound.columns.find((bound) => bound.column === column)?.label ?? column.name;
  }
}
