import { visitAll } from '../../event-loop.ts';
import { addTo, hashOf } from '../../collections.ts';
import type { KeyList } from '../../dataverse/records/key-list.ts';
import type { Key } from '../../dataverse/records/key.ts';
import { count, listSome, quote } from '../../wording.ts';

/** Rows that are, or may be, about one record. They are applied one after another. */
export interface RepeatedKeyGroup {
  readonly key: Key;
  /** Row indexes, in file order. There are at least two. */
  readonly rows: readonly number[];
}

const MOST_NAMED = 10;
const SLOTS_PER_ROW = 16;

export async function findRepeatedKeys(
  keys: KeyList,
  groupName: (key: Key) => string,
): Promise<RepeatedKeyGroup[]> {
  // Names are kept only for rows that share a slot with another, as all the rows of a group do.
  const slots = new Uint32Array(keys.length);
  const rowsInSlot = new Uint8ClampedArray(keys.length * SLOTS_PER_ROW);
  await visitAll(keys, (key, index) => {
    if (!key) return;
    const slot = (hashOf(groupName(key)) >>> 0) % rowsInSlot.length;
    slots[index] = slot;
    rowsInSlot[slot] = (rowsInSlot[slot] ?? 0) + 1;
  });
  const firstRow = new Map<string, number>();
  const laterRows = new Map<string, number[]>();
  await visitAll(keys, (key, index) => {
    if (!key || rowsInSlot[slots[index] ?? 0] === 1) return;
    const name = groupName(key);
    if (firstRow.has(name)) addTo(laterRows, name, index);
    else firstRow.set(name, index);
  });
  return [...laterRows].map(([name, later]) => {
    const first = firstRow.get(name) ?? 0;
    return { key: keys.at(first) ?? [], rows: [first, ...later] };
  });
}

export function repeatedKeyWarnings(
  groups: readonly RepeatedKeyGroup[],
  rowNumbers: readonly number[],
): string[] {
  const warnings = groups.slice(0, MOST_NAMED).map(({ key, rows }) => {
    const numbers = listSome(rows.map((index) => rowNumbers[index] ?? 0));
    return `Rows ${numbers} have the same key, ${quote(key.join(', '))}. They are applied in that order.`;
  });
  const others = groups.length - MOST_NAMED;
  return others > 0 ? [...warnings, `The same goes for ${count(others, 'more key')}.`] : warnings;
}
