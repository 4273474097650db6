// For a host that offers each unfinished run by itself, as opposed to taking `--resume`.
import { journalName, runsIn, type StoredRun } from '../journal/earlier-run.ts';
import { formatEntry, JOURNAL_VERSION } from '../journal/entry.ts';
import { dropChanges } from '../journal/kept-changes.ts';
import { locked, type JournalStore } from '../journal/store.ts';

/** The run of that journal, or without a name the latest, if it is waiting to be carried on. */
export async function unfinishedRun(
  journals: JournalStore,
  name: string | undefined,
): Promise<StoredRun | undefined> {
  for await (const run of runsIn(journals, (it) => (name ?? journalName(it)) === journalName(it))) {
    return run.state.isResumable ? run : undefined;
  }
  return undefined;
}

/** The run stays as far as it got, can still be undone, and holds up no new run. */
export function discardRun(journals: JournalStore, wanted: string | undefined): Promise<void> {
  return locked(journals, async () => {
    const { name } = (await unfinishedRun(journals, wanted)) ?? {};
    if (name === undefined) return;
    const file = await journals.open(name);
    await file
      .append([formatEntry({ type: 'discarded', version: JOURNAL_VERSION })])
      .finally(() => file.close());
    await dropChanges(journals, name);
  });
}
