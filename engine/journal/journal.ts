import type { RequestRecord } from '../dataverse/gateway.ts';
import type { SourceRow } from '../source/source.ts';
import { changeKey, type Change, type Decision, type Fate } from '../changes/change.ts';
import { formatEntry, type Entry } from './entry.ts';
import type { RunState } from './run-state.ts';
import type { JournalFile } from './store.ts';

/** Records a run as it goes: in its state, and in a file unless it is a dry run. */
export class Journal {
  readonly state: RunState;
  readonly #file: JournalFile | undefined;
  readonly #requests: RequestRecord[];
  /** Once an append has failed, every later one does: a line may have been left half written. */
  #appended: Promise<void> = Promise.resolve();

  /** @param requests Filled by the gateway, and emptied into the file along with each entry. */
  constructor(state: RunState, file: JournalFile | undefined, requests: RequestRecord[]) {
    this.state = state;
    this.#file = file;
    this.#requests = requests;
  }

  /** Adds what has happened. It counts at once, whether or not the file takes it. */
  record(entry: Entry): Promise<void> {
    this.state.add(entry);
    return this.#append(entry);
  }

  /** Nothing may be sent until this has resolved. */
  async intend(changes: readonly Change[]): Promise<void> {
    const entry: Entry = { type: 'intent', changes };
    await this.#append(entry);
    this.state.add(entry);
  }

  settle(settled: readonly { change: Change; fate: Fate }[]): Promise<void> {
    const written: (number | string)[] = [];
    const others: [number | string, Fate][] = [];
    for (const { change, fate } of settled) {
      if (fate.kind === 'written') written.push(changeKey(change));
      else others.push([changeKey(change), fate]);
    }
    return this.record({ type: 'fates', written, others });
  }

  /** Records the decisions that need no write. */
  async decide(decisions: readonly Decision[]): Promise<void> {
    if (decisions.every(({ kind }) => kind === 'write')) return;
    const ofKind = (wanted: 'unchanged' | 'exists'): { row: SourceRow; id: string }[] =>
      decisions.flatMap((decision) => (decision.kind === wanted ? decision : []));
    const [unchanged, exists] = [ofKind('unchanged'), ofKind('exists')];
    await this.record({
      type: 'decided',
      unchanged: unchanged.map(({ row }) => row.index),
      exists: exists.map(({ row }) => row.index),
      ids: [...unchanged, ...exists].map(({ id }) => id),
      failed: decisions.flatMap((decision) =>
        decision.kind === 'failed' ? [{ row: decision.row, problems: decision.problems }] : [],
      ),
    });
  }

  async close(): Promise<void> {
    await this.#appended.catch(() => undefined);
    await this.#file?.close();
  }

  #append(entry: Entry): Promise<void> {
    const requests = this.#requests.splice(0);
    const file = this.#file;
    if (!file) return Promise.resolve();
    const logged = requests.map((request): Entry => ({ type: 'request', request }));
    const entries = entry.type === 'run' ? [entry, ...logged] : [...logged, entry];
    const lines = entries.map(formatEntry);
    return (this.#appended = this.#appended.then(() =>
      file.append(lines).catch((cause: Error) => {
        throw new Error(`The journal cannot be written (${cause.message}).`, { cause });
      }),
    ));
  }
}
