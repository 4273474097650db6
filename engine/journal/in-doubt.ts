import {
  changeKey,
  type Change,
  type ChangeKey,
  type Settled,
  type WriteOutcome,
} from '../changes/change.ts';
import type { Entry } from './entry.ts';

/** Changes that may have been sent and have no outcome yet, by `changeKey`. */
export class InDoubt extends Map<ChangeKey, Change> {
  /** Pairs intents with their outcomes, and gives the changes that an entry settles. */
  take(entry: Entry): Settled[] {
    switch (entry.type) {
      case 'intent':
        for (const change of entry.changes) this.set(changeKey(change), change);
        return [];
      case 'fates':
        return [
          ...entry.written.flatMap((key) => this.#settle(key, WRITTEN)),
          ...entry.others.flatMap(([key, outcome]) => this.#settle(key, outcome)),
        ];
      case 'unsent':
        return entry.changes.map((change, at) => ({
          change,
          outcome: entry.outcomes[at] as WriteOutcome,
        }));
      default:
        return [];
    }
  }

  /** The journal's own copy of a change, if that very write is in doubt. */
  of(change: Change): Change | undefined {
    const sent = this.get(changeKey(change));
    return sent?.action === change.action && sent.purpose === change.purpose ? sent : undefined;
  }

  #settle(key: ChangeKey, outcome: WriteOutcome): Settled | [] {
    const change = this.get(key);
    if (!change || outcome.kind === 'unknown') return [];
    this.delete(key);
    return { change, outcome };
  }
}

const WRITTEN: WriteOutcome = { kind: 'written' };
