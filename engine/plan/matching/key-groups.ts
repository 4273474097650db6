import { addTo, hashOf } from '../../collections.ts';
import type { KeyList } from '../../dataverse/records/key-list.ts';
import type { Key } from '../../dataverse/records/key.ts';
import { visitAll } from '../../event-loop.ts';

const SLOTS_PER_ROW = 16;

/**
 * The rows whose keys have one name: lists of two or more row indexes, in file order.
 *
 * @param nameOf `undefined` leaves a row out.
 */
export async function groupRows(
  keys: KeyList,
  nameOf: (key: Key, index: number) => string | undefined,
): Promise<number[][]> {
  // Names are kept only for rows that share a slot with another, as all the rows of a group do.
  const slots = new Uint32Array(keys.length);
  const rowsInSlot = new Uint8ClampedArray(keys.length * SLOTS_PER_ROW);
  await visitAll(keys, (key, index) => {
    const name = key && nameOf(key, index);
    if (name === undefined) return;
    const slot = (hashOf(name) >>> 0) % rowsInSlot.length;
    slots[index] = slot;
    rowsInSlot[slot] = (rowsInSlot[slot] ?? 0) + 1;
  });
  const firstRow = new Map<string, number>();
  const laterRows = new Map<string, number[]>();
  await visitAll(keys, (key, index) => {
    const name = key && rowsInSlot[slots[index] ?? 0] !== 1 ? nameOf(key, index) : undefined;
    if (name === undefined) return;
    if (firstRow.has(name)) addTo(laterRows, name, index);
    else firstRow.set(name, index);
  });
  return [...laterRows].map(([name, later]) => [firstRow.get(name) ?? 0, ...later]);
}
