// The other ways in which a record may hold the key that a cell gives.
import type { Problem } from '../../changes/problem.ts';
import type { Found } from '../../dataverse/records/found.ts';
import type { Key } from '../../dataverse/records/key.ts';
import type { BoundColumn } from '../../mapping/bind-mapping.ts';
import type { Cell } from '../../source/cell.ts';
import { shownText, storedText } from '../../values/cell-text.ts';
import { cleanKey } from '../../values/invisible.ts';
import { count, listSome, quote } from '../../wording.ts';

function eachText(key: Key, change: (text: string) => string): Key {
  const changed = key.map((part) => (typeof part === 'string' ? change(part) : part));
  return changed.every((part, at) => part === key[at]) ? key : changed;
}

function trimmed(key: Key): Key {
  return eachText(key, (text) => text.trim());
}

/** Without invisible marks, or spaces around it. */
export function bareKey(key: Key): Key {
  return eachText(key, (text) => cleanKey(text).trim());
}

/** Whether a cell, such as 123 shown as `000123`, is read otherwise than it is stored. */
export function differsAsStored({ mapping }: BoundColumn, cell: Cell): boolean {
  return !mapping.readAsStored && shownText(cell) !== storedText(cell);
}

/**
 * Finds records by their keys, and gives a key that matches nothing the records that it matches
 * without invisible marks and the spaces around it. A stray one would otherwise double a record,
 * and have sync remove the original.
 */
export async function findByAnyForm(
  keys: Iterable<Key>,
  find: (keys: Iterable<Key>) => Promise<Found>,
): Promise<{ found: Found; warnings: string[] }> {
  const marked: Key[] = [];
  const otherForms = (key: Key): Key[] => [trimmed(key), eachText(key, cleanKey), bareKey(key)];
  function* withOtherForms(): Generator<Key> {
    for (const key of keys) {
      if (bareKey(key) !== key) marked.push(key);
      yield key;
    }
    for (const key of marked) yield* otherForms(key);
  }
  const found = await find(withOtherForms());
  const isFound = (key: Key): boolean => found.get(key).length > 0;
  // A row without the marks means the same record as one with them.
  for (const key of marked) {
    if (isFound(key) && !isFound(bareKey(key))) found.set(bareKey(key), found.get(key));
  }
  const rescued: string[] = [];
  for (const key of marked) {
    const form = isFound(key) ? undefined : otherForms(key).find(isFound);
    if (!form) continue;
    found.set(key, found.get(form));
    if (trimmed(key) !== key) rescued.push(quote(key.join(', ')));
  }
  const warning = `${count(rescued.length, 'key')} matched only without the spaces around: ${listSome(rescued, 3)}.`;
  return { found, warnings: rescued.length > 0 ? [warning] : [] };
}

/** For a key or a lookup that matches nothing as it is shown, and a record as it is stored. */
export function storedFormProblem(stored: string): Pick<Problem, 'cause' | 'detail' | 'setting'> {
  return {
    cause:
      'matches no record as it is shown, but one as it is stored, so it may or may not mean that record. Correct the record in Dataverse, or set "readAsStored" for this column.',
    detail: `The record has ${quote(stored)}.`,
    setting: 'readAsStored',
  };
}
