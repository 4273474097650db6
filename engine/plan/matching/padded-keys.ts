import type { Found } from '../../dataverse/records/found.ts';
import type { Key } from '../../dataverse/records/key.ts';
import { count, listSome, quote } from '../../wording.ts';

export function trimmed(key: Key): Key {
  return key.map((part) => (typeof part === 'string' ? part.trim() : part));
}

function isPadded(key: Key): boolean {
  return key.some((part) => typeof part === 'string' && part !== part.trim());
}

/**
 * Finds records by their keys, and gives a key that matches nothing the records that it matches
 * without the spaces around it. A stray space would otherwise double a record, and have sync
 * remove the original.
 */
export async function findPadded(
  keys: Iterable<Key>,
  find: (keys: Iterable<Key>) => Promise<Found>,
): Promise<{ found: Found; warnings: string[] }> {
  const padded: Key[] = [];
  function* withTrimmed(): Generator<Key> {
    for (const key of keys) {
      if (isPadded(key)) padded.push(key);
      yield key;
    }
    yield* padded.map(trimmed);
  }
  const found = await find(withTrimmed());
  const rescued: string[] = [];
  for (const key of padded) {
    const records = found.get(trimmed(key));
    if (records.length === 0 || found.get(key).length > 0) continue;
    found.set(key, records);
    rescued.push(quote(key.join(', ')));
  }
  const warning = `${count(rescued.length, 'key')} matched only without the spaces around: ${listSome(rescued, 3)}.`;
  return { found, warnings: rescued.length > 0 ? [warning] : [] };
}
