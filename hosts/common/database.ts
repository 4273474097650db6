import { openDB, type DBSchema, type IDBPDatabase } from 'idb';
import { Refusal } from '../../engine/refusal.ts';
import type { BlobStore } from '../../ui/host.ts';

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
    // A newer dvload, in another tab, cannot upgrade the database while this one holds it open.
    blocking(_from, _to, event) {
      (event.target as IDBDatabase).close();
      opened = undefined;
    },
    terminated: () => (opened = undefined),
  }).catch((error: unknown) => {
    // The user may yet allow storage, or make room.
    opened = undefined;
    if ((error as Error).name !== 'VersionError') throw error;
    throw new Refusal('RESUME', "This site's runs were stored by a newer dvload. Update dvload.");
  }));
}

export const indexedBlobStore: BlobStore = {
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
