import { changeKey, type Change } from '../changes/change.ts';
import { readEntries } from './entry.ts';
import type { JournalStore } from './store.ts';

/** The changes that a run is known to have made, in the order that Dataverse confirmed them. */
export async function* writtenChanges(store: JournalStore, name: string): AsyncGenerator<Change[]> {
  const sent = new Map<number | string, Change>();
  for await (const entry of readEntries(store, name, ['intent', 'fates', 'undo'])) {
    if (entry.type === 'undo') return;
    if (entry.type === 'intent') {
      for (const change of entry.changes) sent.set(changeKey(change), change);
    } else if (entry.type === 'fates') {
      yield entry.written.flatMap((key) => sent.get(key) ?? []);
      for (const key of entry.written) sent.delete(key);
    }
  }
}
