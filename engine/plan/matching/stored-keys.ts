import type { Problem } from '../../changes/problem.ts';
import { findRecords, type RecordQuery } from '../../dataverse/records/find-records.ts';
import { KeyList } from '../../dataverse/records/key-list.ts';
import { visitAll } from '../../event-loop.ts';
import type { Converter } from '../convert.ts';
import { storedFormProblem } from './key-forms.ts';
import type { Matches } from './matches.ts';

/**
 * By row index, the rows whose key, such as `000123`, has no record, while its stored form `123`
 * has one that no other row claims. Creating such a row would make a twin.
 */
export async function findStoredForms(
  query: RecordQuery,
  keys: KeyList,
  { converter, matches }: { converter: Converter; matches: Matches },
): Promise<Map<number, { readonly ids: string[]; readonly problem: Problem }>> {
  const [rows, forms] = [new Array<number>(), new KeyList(query.keyColumns.length)];
  await visitAll(keys, (key, index) => {
    const stored = key && converter.storedKey(index, key);
    if (!stored || matches.recordsOf(key).length > 0) return;
    rows.push(index);
    forms.push(stored.key);
  });
  const twins: Awaited<ReturnType<typeof findStoredForms>> = new Map();
  if (rows.length === 0) return twins;
  const plain = { ...query, columns: [], whole: false };
  const found = await findRecords(plain, forms.present(), { idsOnly: true });
  const claimed = await matches.matchedIds();
  await visitAll(rows, (index, at) => {
    const [key = [], form = []] = [keys.at(index), forms.at(at)];
    const ids = found.get(form).flatMap(({ id }) => (claimed.has(id) ? [] : id));
    const input = ids.length > 0 ? converter.storedKey(index, key)?.input : undefined;
    if (!input) return;
    const place = { column: input.label, target: input.mapping.target, value: key.join(', ') };
    twins.set(index, {
      ids,
      problem: { code: 'KEY', ...place, ...storedFormProblem(form.join(', ')) },
    });
  });
  return twins;
}
