import type { SourceRow } from '../source/source.ts';
import { changeKey, type Change, type Fate } from '../changes/change.ts';
import { problemMessage, type Problem } from '../changes/problem.ts';
import type { EndEntry, Entry, RunEntry } from './entry.ts';
import { UndoState } from './undo-state.ts';

export interface FailedRow {
  readonly row: SourceRow;
  readonly problems: readonly Problem[];
  /** The record that stands for this row already, though it is incomplete. */
  readonly recordId?: string;
}

const [OPEN, DONE, FAILED, INCOMPLETE] = [0, 1, 2, 3];
const COUNTED_AS = { create: 'created', update: 'updated', delete: 'deleted' } as const;

/** Where a run stands. A live run and one read back from its journal add up in the same way. */
export class RunState {
  readonly run: RunEntry;
  /** `deleted` counts rows, and `removed` counts sync's removals. */
  readonly counts = { created: 0, updated: 0, deleted: 0, unchanged: 0, exists: 0, removed: 0 };
  readonly failedRows: FailedRow[] = [];
  readonly failedRemovals = new Map<string, Problem>();
  /** The table of each record that `createIfMissing` made, by its id. */
  readonly lookupRecords = new Map<string, string>();
  /** Changes that may have been sent and have no fate, by `changeKey`. */
  readonly inDoubt = new Map<number | string, Change>();
  /** By row index, creates that have been made and whose `link` change has not. */
  readonly awaitingLinks = new Map<number, Change>();
  /** Absent while the run goes on, and after it was killed. */
  end: EndEntry | undefined;
  /** Present once an undo has begun. The rest of the state then stays as the run left it. */
  undo: UndoState | undefined;
  retries = 0;
  readonly #settled: Uint8Array;
  #frontier = 0;

  constructor(run: RunEntry) {
    this.run = run;
    this.#settled = new Uint8Array(run.source.total);
  }

  get finished(): boolean {
    return this.end !== undefined && this.end.stop === undefined;
  }

  get isResumable(): boolean {
    return !this.finished && !this.undo;
  }

  /** Whether starting over would write some record a second time. */
  get mayHaveWritten(): boolean {
    const { created, updated, deleted } = this.counts;
    const incomplete = this.failedRows.some(({ recordId }) => recordId !== undefined);
    return created + updated + deleted + this.inDoubt.size > 0 || incomplete;
  }

  get settledRows(): number {
    const { created, updated, deleted, unchanged, exists } = this.counts;
    return created + updated + deleted + unchanged + exists + this.failedRows.length;
  }

  /** The index of the first row that still has to be dealt with. */
  get frontier(): number {
    while (this.#settled[this.#frontier]) this.#frontier++;
    return this.#frontier;
  }

  isSettled(rowIndex: number): boolean {
    return this.#settled[rowIndex] !== OPEN;
  }

  hasFailed(rowIndex: number): boolean {
    return this.#settled[rowIndex] === INCOMPLETE || this.leftNoRecord(rowIndex);
  }

  leftNoRecord(rowIndex: number): boolean {
    return this.#settled[rowIndex] === FAILED;
  }

  add(entry: Entry): void {
    if (entry.type === 'undo') this.undo ??= new UndoState();
    if (this.undo) return this.undo.add(entry);
    switch (entry.type) {
      case 'resume':
        this.end = undefined;
        // Removals are planned afresh, so those that failed are tried again.
        this.failedRemovals.clear();
        break;
      case 'decided':
        for (const kind of ['unchanged', 'exists'] as const) {
          for (const index of entry[kind]) this.#settled[index] = DONE;
          this.counts[kind] += entry[kind].length;
        }
        for (const { row, problems } of entry.failed) this.#fail(row, problems, row.recordId);
        break;
      case 'intent':
        for (const change of entry.changes) this.inDoubt.set(changeKey(change), change);
        break;
      case 'fates':
        for (const key of entry.written) this.#settle(key, { kind: 'written' });
        for (const [key, fate] of entry.others) this.#settle(key, fate);
        break;
      case 'end':
        this.end = entry;
        this.retries += entry.retries;
        break;
      default:
    }
  }

  #settle(key: number | string, fate: Fate): void {
    const change = this.inDoubt.get(key);
    if (!change || fate.kind === 'unknown') return;
    this.inDoubt.delete(key);
    const { row, purpose, action, id, table } = change;
    if (purpose === 'link' && row) this.#settleLink(row, id, fate);
    else if (fate.kind === 'written') {
      if (purpose === 'lookup') this.lookupRecords.set(id, table);
      else if (!row) this.counts.removed++;
      else {
        this.#settled[row.index] = DONE;
        this.counts[COUNTED_AS[action]]++;
        if (change.awaitsRows) this.awaitingLinks.set(row.index, change);
      }
    } else if (fate.kind === 'refused') {
      if (purpose === 'removal') this.failedRemovals.set(id, fate.problem);
      else if (row && fate.incomplete) this.#fail(row, [incomplete(fate.problem, id)], id);
      else if (row) this.#fail(row, [fate.problem], row.recordId);
    }
  }

  /** The row has counted as created since its first write. */
  #settleLink(row: SourceRow, id: string, fate: Fate): void {
    if (fate.kind !== 'written' && fate.kind !== 'refused') return;
    this.awaitingLinks.delete(row.index);
    if (fate.kind === 'written') return;
    this.counts.created--;
    this.#fail(row, [incomplete(fate.problem, id)], id);
  }

  #fail(row: SourceRow, problems: readonly Problem[], recordId: string | undefined): void {
    this.#settled[row.index] = recordId === undefined ? FAILED : INCOMPLETE;
    this.failedRows.push({ row, problems, recordId });
  }
}

function incomplete(problem: Problem, id: string): Problem {
  const why =
    problem.value === undefined ? 'Dataverse refused its second write' : 'its link cannot be set';
  return {
    ...problem,
    value: undefined,
    cause: `The record was created but is incomplete, as ${why}: ${problemMessage(problem)}`,
    detail: `Its id is ${id}; loading the failed rows updates it.`,
  };
}
