import { groupBy } from '../../collections.ts';
import type { DataverseClient } from '../../dataverse/client.ts';
import type { LiveCatalog } from '../../dataverse/metadata/catalog.ts';
import { findReferrers } from '../../dataverse/records/referrers.ts';
import type { Mode } from '../../mapping/modes.ts';
import { Refusal } from '../../refusal.ts';
import { count } from '../../wording.ts';

/** What deleting some records would take with it. */
export interface CascadeCount {
  /** By logical name. */
  readonly related: ReadonlyMap<string, number>;
  /** Tables that would lose their related records too, but that this user cannot query. */
  readonly uncounted: ReadonlySet<string>;
}

/** Follows cascading relationships to any depth. Each record counts once. */
export async function countCascade(
  client: DataverseClient,
  catalog: LiveCatalog,
  table: string,
  ids: readonly string[],
): Promise<CascadeCount> {
  const seen = new Set(ids.map((id) => `${table}:${id}`));
  const related = new Map<string, number>();
  const uncounted = new Set<string>();
  const parents = ids.length > 0 ? [{ table, ids }] : [];

  for (const parent of parents) {
    const answer = await findReferrers(
      { client, catalog },
      parent.table,
      parent.ids,
      ({ onDelete }) => onDelete === 'Cascade',
    );
    for (const name of answer?.unread ?? [`the tables related to ${parent.table}`])
      uncounted.add(name);
    for (const [child, referrers] of groupBy(answer?.found ?? [], (it) => it.table)) {
      const fresh = [...new Set(referrers.map(({ id }) => id))].filter(
        (id) => !seen.has(`${child}:${id}`),
      );
      if (fresh.length === 0) continue;
      for (const id of fresh) seen.add(`${child}:${id}`);
      related.set(child, (related.get(child) ?? 0) + fresh.length);
      parents.push({ table: child, ids: fresh });
    }
  }
  return { related, uncounted };
}

/** Refuses a cascade that the user has not allowed; gives the warnings for one that they have. */
export function guardCascade(
  { related, uncounted }: CascadeCount,
  mode: Mode,
  allowed = false,
): string[] {
  const losses = [
    ...[...related].map(([table, records]) => `${count(records, 'record')} of ${table}`),
    ...[...uncounted].map((table) => `any in ${table}, which could not be counted`),
  ].join('; ');
  if (losses === '') return [];
  if (allowed) return [`Related records are deleted too: ${losses}.`];
  const reason = `Deleting would take related records with it: ${losses}.`;
  const advice =
    mode === 'sync'
      ? 'Use "syncAction": "deactivate" to keep them, or run again with --allow-cascade.'
      : 'If they are meant to go, run again with --allow-cascade.';
  throw new Refusal('CASCADE_GUARD', `${reason} ${advice}`, { reason });
}
