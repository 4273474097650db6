import { describeProblem } from '../../changes/problem.ts';
import { keyOf, type StoredRecord } from '../../dataverse/records/record.ts';
import type { BoundMapping } from '../../mapping/bind-mapping.ts';
import { limitOf, type Mapping } from '../../mapping/mapping.ts';
import { deactivates } from '../../mapping/table-checks.ts';
import { Refusal } from '../../refusal.ts';
import { count, figure, listSome, quote } from '../../wording.ts';
import type { SourceKeys } from '../convert.ts';

const DEFAULT_LIMIT = { records: 10, share: 1 / 5, largestShare: 1 / 2 };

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

/** Why sync removes nothing: a row with no key may stand for any of the records left out. */
export function withheldRemovals(leftOut: number, keyless: readonly number[]): string {
  const [rows, those] = keyless.length > 1 ? ['rows', 'those rows'] : ['row', 'that row'];
  return `Sync removed nothing, as the key of ${rows} ${listSome(keyless)} is blank or unknown, and may stand for a record that the source seems to leave out (${figure(leftOut)} in all). Fix ${those}, and load the whole file again.`;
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
  const label = `Allow ${count(removals, 'removal')}, and review`;
  const choices = [{ label, allow: { allowRemovals: removals } }];
  throw new Refusal('SYNC_GUARD', `${reason} ${advice}`, { reason, choices });
}

function removalLimit(setting: Mapping['maxRemovals'], inScope: number): number {
  if (setting !== undefined) return limitOf(setting, inScope);
  const { records, share, largestShare } = DEFAULT_LIMIT;
  return Math.floor(Math.min(Math.max(records, inScope * share), inScope * largestShare));
}
