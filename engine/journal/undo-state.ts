import type { Change, Fate } from '../changes/change.ts';
import type { Problem } from '../changes/problem.ts';
import type { Entry, UndoEndEntry } from './entry.ts';

/** How far the undo of a run has come. Its entries follow the run's, in the same journal. */
export class UndoState {
  /** Since the last undo that came to its end, so that a resumed one counts as a whole. */
  counts = { deleted: 0, restored: 0 };
  /** Records that have been taken back. No later undo looks at them again. */
  readonly done = new Set<string>();
  /** The latest change of each record that is not done. It may have been written. */
  readonly sent = new Map<string, Change>();
  readonly failed = new Map<string, Problem>();
  end: UndoEndEntry | undefined;

  get finished(): boolean {
    return this.end !== undefined && this.end.stop === undefined;
  }

  add(entry: Entry): void {
    switch (entry.type) {
      case 'undo':
        if (this.finished) this.counts = { deleted: 0, restored: 0 };
        this.end = undefined;
        this.failed.clear();
        break;
      case 'intent':
        for (const change of entry.changes) this.sent.set(change.id, change);
        break;
      case 'fates':
        for (const id of entry.written) this.#settle(String(id), { kind: 'written' });
        for (const [id, fate] of entry.others) this.#settle(String(id), fate);
        break;
      case 'undo-end':
        this.end = entry;
        break;
      default:
    }
  }

  #settle(id: string, fate: Fate): void {
    const change = this.sent.get(id);
    if (!change || (fate.kind !== 'written' && fate.kind !== 'refused')) return;
    this.sent.delete(id);
    if (fate.kind === 'refused') this.failed.set(id, fate.problem);
    else if (change.purpose === 'undo') {
      this.done.add(id);
      this.failed.delete(id);
      this.counts[change.action === 'delete' ? 'deleted' : 'restored']++;
    }
  }
}
