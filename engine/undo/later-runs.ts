import { isSameEnvironment } from '../dataverse/environment-id.ts';
import type { StoredRun } from '../journal/earlier-run.ts';
import type { RunEntry } from '../journal/entry.ts';
import { journalsOf, type KnownRun } from '../journal/known-runs.ts';
import { replay } from '../journal/replay.ts';
import type { RunState } from '../journal/run-state.ts';
import type { JournalStore } from '../journal/store.ts';
import { Refusal } from '../refusal.ts';
import type { Effects } from './effects.ts';

/** What later runs have done with the records that a run created. */
export interface LaterRuns {
  /** By record id: a run that has not been undone, and that wrote to it or found it as it wanted it. */
  readonly standing: ReadonlyMap<string, RunEntry>;
  /** Records that runs have written to whose work is undone. Their ETags have moved on by that. */
  readonly undone: ReadonlySet<string>;
}

/**
 * A run that wrote nothing at all holds no record: loading a file twice must not stop its undo.
 *
 * @param known The runs of the tables that it wrote to.
 * @param undoneFirst The ids of runs whose undo comes before this one.
 */
export async function laterRuns(
  known: readonly KnownRun[],
  { name, state: { run } }: StoredRun,
  { byId }: Effects,
  undoneFirst: readonly string[],
): Promise<LaterRuns> {
  const [standing, undone] = [new Map<string, RunEntry>(), new Set<string>()];
  const isCreated = (id: string): boolean => byId.get(id)?.action === 'create';

  async function read(store: JournalStore, later: string): Promise<void> {
    const [written, found]: [string[], string[]] = [[], []];
    let last: RunState | undefined;
    for await (const { entry, state } of replay(store, later)) {
      last = state;
      if (entry.type === 'decided') found.push(...entry.ids.filter(isCreated));
      else if (entry.type === 'intent') {
        written.push(...entry.changes.map(({ id }) => id).filter(isCreated));
      }
    }
    if (!last?.mayHaveWritten) return;
    if (last.undo?.finished || undoneFirst.includes(last.run.runId)) {
      for (const id of written) undone.add(id);
    } else for (const id of [written, found].flat()) standing.set(id, last.run);
  }

  for (const later of known) {
    if (later.name <= name || !isSameEnvironment(later, run)) continue;
    // Without its journal, a record that it wrote to counts as edited.
    const journals = await journalsOf(later);
    if (!journals) continue;
    await read(journals, later.name).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
    });
  }
  return { standing, undone };
}
