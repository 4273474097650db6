import { addTo, groupBy } from '../collections.ts';
import type { LiveCatalog } from '../dataverse/metadata/catalog.ts';
import { findColumn } from '../dataverse/metadata/table.ts';
import { findReferrers, type Referrer } from '../dataverse/records/referrers.ts';
import { count } from '../wording.ts';
import type { Change } from '../changes/change.ts';
import { passesByRow } from '../plan/dependency-order.ts';
import type { Effect } from './effects.ts';
import { judge, nameIn, type JudgeOptions, type Left } from './classify.ts';

export interface UndoPlanOptions extends JudgeOptions {
  readonly catalog: LiveCatalog;
  readonly previewed?: ReadonlySet<string>;
}

/** Changes in the order that references allow: restores, unlinks, and then deletes, wave by wave. */
export interface UndoPlan {
  readonly restores: readonly Change[];
  /** Links between new records that close a cycle. */
  readonly unlinks: readonly Change[];
  readonly deletes: readonly (readonly Change[])[];
  /** By the id of each record to delete, those that have to let go of it first. */
  readonly referrers: ReadonlyMap<string, readonly Referrer[]>;
  readonly left: readonly Left[];
  /** Ids of records that are as they were before the run. */
  readonly back: readonly string[];
  /** Related tables that could not be searched for referrers. */
  readonly unread: readonly string[];
}

const HARM = { Cascade: 'would delete', RemoveLink: 'would unlink', Restrict: 'is barred by' };

/** Decides how to take effects back. It only reads. */
export async function planUndo(
  open: readonly Effect[],
  options: UndoPlanOptions,
): Promise<UndoPlan> {
  const verdicts = await judge(open, options);
  const left = verdicts.flatMap((verdict) => (verdict.kind === 'left' ? verdict.left : []));
  const back = verdicts.flatMap((verdict) => (verdict.kind === 'back' ? verdict.id : []));
  const changes = verdicts.flatMap((verdict) => (verdict.kind === 'write' ? verdict.change : []));
  const byId = (action: Change['action']): Map<string, Change> =>
    new Map(changes.filter((it) => it.action === action).map((it) => [it.id, it]));
  const [restores, doomed] = [byId('update'), byId('delete')];
  const spare = ({ id, table, old }: Change, reason: string): void => {
    const described = options.effects.tables.get(table);
    doomed.delete(id);
    restores.delete(id);
    left.push({ id, table, name: described && nameIn(described, old), reason });
  };

  const referrers = new Map<string, Referrer[]>();
  const unread = new Set<string>();
  for (const [table, group] of groupBy(doomed.values(), (change) => change.table)) {
    const answer = await findReferrers(
      options,
      table,
      group.map(({ id }) => id),
    );
    for (const change of answer ? [] : group) {
      spare(change, 'Dataverse would not say what deleting it takes with it.');
    }
    for (const name of answer?.unread ?? []) unread.add(name);
    for (const referrer of answer?.found ?? []) {
      if (referrer.id !== referrer.target) addTo(referrers, referrer.target, referrer);
    }
  }

  // A record that stays keeps those that it points at, and so on up.
  const letsGo = ({ id, table, lookup }: Referrer): boolean =>
    doomed.get(id)?.table === table || lookup in (restores.get(id)?.values ?? {});
  const targetsOf = groupBy([...referrers.values()].flat(), ({ id }) => id);
  const spareHeld = (): void => {
    const unchecked = [...referrers.keys()];
    for (const id of unchecked) {
      const change = doomed.get(id);
      const staying = change ? (referrers.get(id) ?? []).filter((it) => !letsGo(it)) : [];
      if (!change || staying.length === 0) continue;
      spare(change, harmTo(staying));
      for (const { target } of targetsOf.get(id) ?? []) unchecked.push(target);
    }
  };
  spareHeld();
  for (const change of [...restores.values(), ...doomed.values()]) {
    if (options.previewed?.has(change.id) === false) spare(change, 'The preview did not show it.');
  }
  spareHeld();
  const ordered = await orderDeletes([...doomed.values()], referrers, options);
  return {
    restores: [...restores.values()],
    ...ordered,
    referrers,
    left,
    back,
    unread: [...unread],
  };
}

function harmTo(staying: readonly Referrer[]): string {
  const harms = [...groupBy(staying, ({ onDelete, table }) => `${onDelete} ${table}`).values()].map(
    (alike) => {
      const [{ onDelete, table }] = alike as [Referrer];
      return `${HARM[onDelete]} ${count(new Set(alike.map(({ id }) => id)).size, 'record')} of ${table}`;
    },
  );
  return `Deleting it ${harms.join(', and ')}.`;
}

/** Children go before their parents: the order of a load, backwards. */
async function orderDeletes(
  doomed: readonly Change[],
  referrers: ReadonlyMap<string, readonly Referrer[]>,
  { effects }: UndoPlanOptions,
): Promise<Pick<UndoPlan, 'unlinks' | 'deletes'>> {
  const positions = new Map(doomed.map(({ id }, at) => [id, at]));
  const childrenOf = doomed.map(({ id }) =>
    (referrers.get(id) ?? []).flatMap((referrer) => {
      const [row, table] = [positions.get(referrer.id), effects.tables.get(referrer.table)];
      const column = table && findColumn(table, referrer.lookup);
      const canWait = column?.updatable === true && column.required !== 'system';
      return row === undefined ? [] : { row, canWait, lookup: referrer.lookup };
    }),
  );
  const waves = await passesByRow(doomed.length, (at) => childrenOf[at] ?? []);

  const unlinks = new Map<string, Change>();
  const deletes: Change[][] = [];
  doomed.forEach((change, at) => {
    const wave = waves[at] ?? 0;
    (deletes[wave] ??= []).push(change);
    for (const { row, lookup, canWait } of childrenOf[at] ?? []) {
      const child = doomed[row];
      if (!child || !canWait || (waves[row] ?? 0) < wave) continue;
      const before = unlinks.get(child.id);
      unlinks.set(child.id, {
        ...child,
        purpose: 'unlink',
        action: 'update',
        isFollowed: true,
        values: { ...before?.values, [lookup]: null },
        old: { ...before?.old, [lookup]: { table: change.table, id: change.id } },
      });
    }
  });
  return { unlinks: [...unlinks.values()], deletes };
}
