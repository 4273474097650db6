import type { Item } from '../../changes/change.ts';
import type { RunState } from '../../journal/run-state.ts';
import type { BoundMapping } from '../../mapping/bind-mapping.ts';
import { createsRecords } from '../../mapping/modes.ts';
import type { Matches } from '../matching/matches.ts';
import type { RecordIds } from '../record-ids.ts';
import type { Survey } from '../survey.ts';

/** The record that a row of the file stands for. */
export interface RowRecord {
  readonly id: string;
  /** The index of the row that creates it, where it does not exist yet. */
  readonly createdBy?: number;
}

const [UNPLANNED, PLANNED, FAILED] = [0, 1, 2];

/** Which record each row of the file stands for, as far as planning has come. */
export class RowRecords {
  /** Set once the keys have been matched. Until then, every row counts as new. */
  matches: Matches | undefined;
  readonly #bound: BoundMapping;
  readonly #survey: Survey;
  readonly #ids: RecordIds;
  readonly #statusOf: RunState['statusOf'];
  readonly #planned: Uint8Array;
  /** Rows whose record turned out to be another than the one that they were to create. */
  readonly #elsewhere = new Map<number, string>();

  /** @param run The run so far, if some of its rows have been dealt with. */
  constructor(bound: BoundMapping, survey: Survey, ids: RecordIds, run?: RunState) {
    this.#bound = bound;
    this.#survey = survey;
    this.#ids = ids;
    this.#statusOf = (rowIndex) => run?.statusOf(rowIndex) ?? 'open';
    this.#planned = new Uint8Array(survey.total);
  }

  /** `undefined` for a row that has no record and gets none. */
  of(rowIndex: number): RowRecord | undefined {
    const index = this.matches?.firstWithKeyOf(rowIndex) ?? rowIndex;
    const id =
      this.#elsewhere.get(index) ?? this.#survey.recordIds.get(index) ?? this.matches?.idAt(index);
    if (id !== undefined) return { id };
    if (!createsRecords(this.#bound.mapping.conflictMode)) return undefined;
    const status = this.#statusOf(index);
    const isWritten = status !== 'open' && status !== 'failed';
    return { id: this.#plannedId(index), ...(!isWritten && { createdBy: index }) };
  }

  /** Whether the row has yet to be planned. */
  isOpen(rowIndex: number): boolean {
    return this.#planned[rowIndex] === UNPLANNED && this.#statusOf(rowIndex) === 'open';
  }

  /** Whether the row has failed and left no record. */
  hasFailed(rowIndex: number): boolean {
    return this.#planned[rowIndex] === FAILED || this.#statusOf(rowIndex) === 'failed';
  }

  planned({ row, action, id }: Item): void {
    if (!row) return;
    this.#planned[row.index] = action === 'failed' ? FAILED : PLANNED;
    if (action === 'failed' || action === 'create') return;
    if (id && id !== this.of(row.index)?.id) this.#elsewhere.set(row.index, id);
  }

  #plannedId(index: number): string {
    const { primaryId } = this.#bound.table;
    const input = this.#survey.inputs.find(({ column }) => column.name === primaryId);
    const given = input?.read(this.#survey.keyCells.get(input.mapping.target)?.[index] ?? null);
    return given?.kind === 'value' ? String(given.value) : this.#ids(0, index);
  }
}
