import type { BoundMapping } from '../../mapping/bind-mapping.ts';
import { createsRecords } from '../../mapping/modes.ts';
import type { Decision } from '../../changes/change.ts';
import type { RunState } from '../../journal/run-state.ts';
import type { Matches } from '../matching/matches.ts';
import type { RecordIds } from '../record-ids.ts';
import type { Survey } from '../survey.ts';
import type { RowRecord } from './file-rows.ts';

/** Which record each row of the file stands for, as far as the run knows by now. */
export class RowRecords {
  /** Set once the keys have been matched. Until then, every row counts as new. */
  matches: Matches | undefined;
  readonly #bound: BoundMapping;
  readonly #survey: Survey;
  readonly #ids: RecordIds;
  readonly #state: RunState;
  /** Rows whose record turned out to be another than the one that they were to create. */
  readonly #elsewhere = new Map<number, string>();

  constructor(bound: BoundMapping, survey: Survey, ids: RecordIds, state: RunState) {
    this.#bound = bound;
    this.#survey = survey;
    this.#ids = ids;
    this.#state = state;
  }

  /** `undefined` for a row that has no record and gets none. */
  of(rowIndex: number): RowRecord | undefined {
    const index = this.matches?.firstWithKeyOf(rowIndex) ?? rowIndex;
    const id =
      this.#elsewhere.get(index) ?? this.#survey.recordIds.get(index) ?? this.matches?.idAt(index);
    if (id !== undefined) return { id };
    if (!createsRecords(this.#bound.mapping.conflictMode)) return undefined;
    const isWritten = this.#state.isSettled(index) && !this.hasFailed(index);
    return { id: this.#plannedId(index), ...(!isWritten && { createdBy: index }) };
  }

  /** Whether the row has failed and left no record. */
  hasFailed(rowIndex: number): boolean {
    return this.#state.leftNoRecord(rowIndex);
  }

  planned(decision: Decision): void {
    if (decision.kind === 'failed') return;
    const { id } = decision.kind === 'write' ? decision.change : decision;
    const { index } = decision.row;
    const creates = decision.kind === 'write' && decision.change.action === 'create';
    if (creates) this.#elsewhere.delete(index);
    else if (id !== this.of(index)?.id || this.of(index)?.createdBy !== undefined) {
      this.#elsewhere.set(index, id);
    }
  }

  #plannedId(index: number): string {
    const { primaryId } = this.#bound.table;
    const input = this.#survey.inputs.find(({ column }) => column.name === primaryId);
    const given = input?.read(this.#survey.keyCells.get(input.mapping.target)?.[index] ?? null);
    return given?.kind === 'value' ? String(given.value) : this.#ids(0, index);
  }
}
