import { openDB, type DBSchema, type IDBPDatabase } from 'idb';
import type { Shelf } from '../../ui/host.ts';

interface Schema extends DBSchema {
  shelf: { key: string; value: unknown };
  /** One entry for each append, by mapping, journal and position. */
  journals: { key: [string, string, number]; value: readonly string[] };
}

const VERSION = 1;
let opened: Promise<IDBPDatabase<Schema>> | undefined;

export function database(): Promise<IDBPDatabase<Schema>> {
  return (opened ??= openDB<Schema>('dvload', VERSION, {
    upgrade(created) {
      created.createObjectStore('shelf');
      created.createObjectStore('journals');
    },
    terminated: () => (opened = undefined),
  }).catch((error: unknown) => {
    // The user may yet allow storage, or make room.
    opened = undefined;
    throw error;
  }));
}

export const indexedShelf: Shelf = {
  get: async (key) => (await database()).get('shelf', key),
  async set(key, value) {
    const { store, done } = (await database()).transaction('shelf', 'readwrite', {
      durability: 'strict',
    });
    await Promise.all([value === undefined ? store.delete(key) : store.put(value, key), done]);
  },
  keys: async (prefix) =>
    (await database()).getAllKeys('shelf', IDBKeyRange.bound(prefix, `${prefix}\uffff`)),
};
