import { chunk, groupBy } from '../collections.ts';
import { DUPLICATE_KEY } from '../dataverse/dataverse-error.ts';
import { findReferrers, type Referrer } from '../dataverse/records/referrers.ts';
import { Applier } from '../apply/write-queue.ts';
import { VersionRecorder } from '../apply/version-recorder.ts';
import type { Change } from '../changes/change.ts';
import type { Journal } from '../journal/journal.ts';
import type { UndoState } from '../journal/undo-state.ts';
import type { RunControl } from '../apply/run-control.ts';
import type { Effect } from './effects.ts';
import type { Left } from './classify.ts';
import { planUndo, type UndoPlan, type UndoPlanOptions } from './plan-undo.ts';

export interface UndoWork extends UndoPlanOptions {
  readonly journal: Journal;
  readonly undo: UndoState;
  readonly control: RunControl;
  readonly batchSize?: number;
  /** By id. It is filled as the undo goes, so that one that is stopped can still tell. */
  readonly left: Map<string, Left>;
  onProgress(): void;
}

/** Rounds in which nothing gets done, after which a record that keeps changing is given up. */
const MOST_IDLE_ROUNDS = 2;
/** No ETag shows that a record has gained a child, so what is older than this is looked up again. */
const REFERRERS_HOLD_MS = 30_000;
const DELETES_AT_ONCE = 5000;

/** Carries out a plan, and plans again for the records that it could not see through. */
export async function applyUndo(first: UndoPlan, work: UndoWork): Promise<void> {
  const { undo, control, effects, left } = work;
  let [plan, idleRounds] = [first, 0];
  for (;;) {
    const doneBefore = undo.done.size;
    for (const record of plan.left) left.set(record.id, record);
    await countLateLandings(plan.back, work);
    await applyOnce(plan, idleRounds < MOST_IDLE_ROUNDS, work);
    control.signal.throwIfAborted();

    const progressed = undo.done.size > doneBefore;
    // An old key may be free by now, as the record that had taken it is gone or restored.
    const isOpen = ({ id }: Change): boolean =>
      !undo.done.has(id) &&
      (!undo.failed.has(id) || (progressed && undo.failed.get(id)?.code === DUPLICATE_KEY));
    const open = [...plan.restores, ...plan.deletes.flat()].filter(isOpen);
    if (open.length === 0) return;
    idleRounds = progressed ? 0 : idleRounds + 1;
    if (idleRounds > MOST_IDLE_ROUNDS + 1) {
      const reason = 'It and other new records depend on each other, so none can be deleted first.';
      for (const { id, table } of open) left.set(id, { id, table, reason });
      return;
    }
    for (const { id } of open) undo.failed.delete(id);
    plan = await planUndo(
      open.flatMap(({ id }): Effect | [] => effects.byId.get(id) ?? []),
      work,
    );
  }
}

/** What an earlier request was sent to do, and is found done, counts as this undo's work. */
async function countLateLandings(
  back: readonly string[],
  { undo, journal }: UndoWork,
): Promise<void> {
  const landed = back.flatMap((id) => undo.sent.get(id) ?? []);
  if (landed.length === 0) return;
  await journal.settle(landed.map((change) => ({ change, fate: { kind: 'written' } })));
}

async function applyOnce(plan: UndoPlan, plansAgain: boolean, work: UndoWork): Promise<void> {
  const { client, control, effects, undo } = work;
  const plannedAt = client.clock.now();
  const unlinked = new Map<string, Change>();
  const writer = new Applier({
    ...work,
    tables: effects.tables,
    plansAgain,
    onSettled(settled) {
      for (const { change, fate } of settled) {
        if (change.purpose === 'unlink' && fate.kind === 'written') unlinked.set(change.id, change);
      }
      work.onProgress();
    },
  });
  async function write(changes: readonly Change[]): Promise<void> {
    await writer.submit(changes);
    await writer.drain();
    control.signal.throwIfAborted();
  }

  await write(plan.restores);
  for (const unlink of plan.unlinks) effects.unlinking(unlink);
  await write(plan.unlinks);
  const versions = await versionsOf([...unlinked.values()], work);
  const toUnlink = new Set(plan.unlinks.map(({ id }) => id));

  const hasLetGo = ({ id, lookup }: Referrer): boolean =>
    undo.done.has(id) || lookup in (unlinked.get(id)?.values ?? {});
  for (const some of plan.deletes.flatMap((wave) => chunk(wave, DELETES_AT_ONCE))) {
    const ready = some.flatMap((change): Change | [] => {
      if (!(plan.referrers.get(change.id) ?? []).every(hasLetGo)) return [];
      if (!toUnlink.has(change.id)) return change;
      return versions.has(change.id) ? { ...change, etag: versions.get(change.id) } : [];
    });
    const isFresh = client.clock.now() - plannedAt < REFERRERS_HOLD_MS;
    await write(isFresh ? ready : await stillChildless(ready, work));
  }
}

/** Unlinking gives a record a new ETag. */
async function versionsOf(
  unlinked: readonly Change[],
  work: UndoWork,
): Promise<Map<string, string>> {
  const { client, journal, effects } = work;
  const recorder = new VersionRecorder(client, journal, effects.tables);
  const versions = new Map<string, string>();
  for (const [name, changes] of groupBy(unlinked, ({ table }) => table)) {
    const table = effects.tables.get(name);
    const etags = table
      ? await recorder.record(
          table,
          changes.map(({ id }) => id),
        )
      : [];
    for (const [id, etag] of etags) {
      versions.set(id, etag);
      const effect = effects.byId.get(id);
      if (effect) effect.version = etag;
    }
  }
  return versions;
}

async function stillChildless(deletes: readonly Change[], work: UndoWork): Promise<Change[]> {
  const childless: Change[][] = [];
  for (const [table, changes] of groupBy(deletes, (change) => change.table)) {
    const answer = await findReferrers(
      work,
      table,
      changes.map(({ id }) => id),
    );
    const held = new Set(answer?.found.flatMap(({ id, target }) => (id === target ? [] : target)));
    if (answer) childless.push(changes.filter(({ id }) => !held.has(id)));
  }
  return childless.flat();
}
