import { describeProblem } from '../../changes/problem.ts';
import { keyOf, type StoredRecord } from '../../dataverse/records/record.ts';
import type { BoundMapping } from '../../mapping/bind-mapping.ts';
import type { Mapping } from '../../mapping/mapping.ts';
import { deactivates } from '../../mapping/table-checks.ts';
import { Refusal } from '../../refusal.ts';
import { count, listSome, quote } from '../../wording.ts';
import type { SourceKeys } from '../convert.ts';

const DEFAULT_LIMIT = { records: 10, share: 1 / 5 };

function guardEmptySource(total: number): void {
  if (total === 0) {
    throw new Refusal(
      'SYNC_GUARD',
      'The source has no rows, so sync would remove every record. Check that the file is complete.',
    );
  }
}

/** Refuses a source that cannot say which records are to stay. */
export function guardSyncSource(total: number, { unreadable }: SourceKeys): void {
  guardEmptySource(total);
  if (unreadable) {
    throw new Refusal(
      'SYNC_GUARD',
      `Sync cannot read the key in row ${unreadable.rowNumber}, and might remove the record that it stands for. ${describeProblem(unreadable.problem)}`,
    );
  }
}

/** The records that sync would remove, among those that it may. */
export interface Removals {
  readonly leftOut: readonly StoredRecord[];
  readonly inScope: number;
  /** No row matches any record in scope. */
  readonly matchesNone: boolean;
}

/** Refuses removals whose number suggests that the source is short or the key is wrong. */
export function guardRemovals(
  bound: BoundMapping,
  { leftOut, inScope, matchesNone }: Removals,
  allowRemovals = 0,
): void {
  const { mapping, key } = bound;
  const removals = leftOut.length;
  const limit = removalLimit(mapping.maxRemovals, inScope);
  if (removals <= allowRemovals || (!matchesNone && removals <= limit)) return;

  const examples = leftOut.map(({ fields }) => quote(keyOf(key, fields)?.join(', ') ?? ''));
  const verb = deactivates(bound) ? 'deactivate' : 'delete';
  const cause = matchesNone
    ? 'and the source matches none of them. Check that this is the right file and key.'
    : `and maxRemovals allows ${limit}. Check that the file is complete.`;
  const reason = `Sync would ${verb} ${removals} of the ${count(inScope, 'record')} in scope (${listSome(examples, 3)}), ${cause}`;
  const advice = `If they are meant to go, run again with --allow-removals ${removals}.`;
  throw new Refusal('SYNC_GUARD', `${reason} ${advice}`, { reason, removals });
}

function removalLimit(setting: Mapping['maxRemovals'], inScope: number): number {
  if (typeof setting === 'number') return setting;
  if (setting !== undefined) return Math.floor((Number.parseFloat(setting) * inScope) / 100);
  return Math.max(DEFAULT_LIMIT.records, Math.floor(inScope * DEFAULT_LIMIT.share));
}
