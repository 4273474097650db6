// Rows that match nothing, and whose new record might double one that is there.
import type { Problem } from '../../changes/problem.ts';
import { findRecords, type RecordQuery } from '../../dataverse/records/find-records.ts';
import { KeyList } from '../../dataverse/records/key-list.ts';
import { isActive } from '../../dataverse/records/record-state.ts';
import { visitAll } from '../../event-loop.ts';
import { quote } from '../../wording.ts';
import type { Converter } from '../convert.ts';
import { storedFormProblem } from './key-forms.ts';
import type { Matches } from './matches.ts';
import type { UnclaimedRecords } from './unclaimed.ts';

/** By row index: the records that the row may mean, and why it fails. */
export type Twins = Map<number, { readonly ids: string[]; readonly problem: Problem }>;

interface Findings {
  readonly converter: Converter;
  readonly matches: Matches;
  /** Present for a sync. */
  readonly unclaimed?: UnclaimedRecords;
}

const OTHER_ZEROS =
  'matches no record, but sync would remove one whose key differs only in leading zeros. Excel may have dropped them. Correct the cell or the record, or deactivate the record if it is another.';

export async function findTwins(
  query: RecordQuery,
  keys: KeyList,
  found: Findings,
): Promise<Twins> {
  const { converter, matches, unclaimed } = found;
  const [rows, forms] = [new Array<number>(), new KeyList(query.keyColumns.length)];
  const twins: Twins = new Map();
  await visitAll(keys, (key, index) => {
    if (!key || matches.recordsOf(key).length > 0) return;
    const stored = converter.storedKey(index, key);
    if (stored) {
      rows.push(index);
      forms.push(stored.key);
    }
    const alike = unclaimed?.like(key).filter(isActive) ?? [];
    if (!alike[0]) return;
    const detail = `The record has ${quote(alike[0].key.join(', '))}.`;
    twins.set(index, {
      ids: alike.map(({ id }) => id),
      problem: { code: 'KEY', ...converter.placeOfKey(key), cause: OTHER_ZEROS, detail },
    });
  });
  if (rows.length === 0) return twins;

  // A key such as `000123` has no record, while its stored form `123` has one that no row claims.
  const plain = { ...query, columns: [], whole: false };
  const asStored = await findRecords(plain, forms.present(), { idsOnly: true });
  const claimed = await matches.matchedIds();
  await visitAll(rows, (index, at) => {
    const [key = [], form = []] = [keys.at(index), forms.at(at)];
    const ids = asStored.get(form).flatMap(({ id }) => (claimed.has(id) ? [] : id));
    if (ids.length === 0) return;
    const place = converter.placeOfKey(key, converter.storedKey(index, key)?.input);
    twins.set(index, {
      ids: [...ids, ...(twins.get(index)?.ids ?? [])],
      problem: { code: 'KEY', ...place, ...storedFormProblem(form.join(', ')) },
    });
  });
  return twins;
}
