import { chunk } from '../../engine/collections.ts';
import { noise } from '../read-files.ts';

/** A row of the bench's files, by the column that each cell goes to. */
export type Item = Readonly<Record<string, string | number | boolean>>;

export const KEY = 'dv_code';
export const CATEGORY = {
  column: 'dv_categoryid',
  navigation: 'dv_CategoryId',
  entitySet: 'dv_categories',
  names: Array.from({ length: 200 }, (_, at) => `Category ${at}`),
};

const KINDS = {
  dv_code: 'string',
  dv_name: 'string',
  dv_notes: 'memo',
  dv_number: 'integer',
  dv_quantity: 'decimal',
  dv_price: 'money',
  dv_active: 'boolean',
  dv_day: 'dateonly',
  dv_when: 'datetime',
  dv_priority: 'choice',
};
const DAY_MS = 86_400_000;

/** Ten columns. Each `edition` has the same key, and another name and quantity. */
export function item(at: number, edition = 0): Item {
  const when = new Date(Date.UTC(2020, 0, 1) + (at % 2000) * DAY_MS + (at % 1440) * 60_000);
  return {
    dv_code: `CUST-${String(at).padStart(8, '0')}-EU`,
    dv_name: `Item ${at} of edition ${edition}`,
    dv_notes: `Delivered to gate ${at % 97} and signed for by clerk ${at % 1013}`,
    dv_number: at % 1_000_000,
    dv_quantity: ((at + edition) % 4000) / 4,
    dv_price: (at % 99_991) / 100,
    dv_active: at % 3 === 0,
    dv_day: when.toISOString().slice(0, 10),
    dv_when: when.toISOString().replace('.000', ''),
    dv_priority: 1 + (at % 3),
  };
}

/** Twenty columns of text that no table has. */
export function otherColumns(at: number): Record<string, string> {
  return Object.fromEntries(
    Array.from({ length: 20 }, (_, column) => [
      `Other ${column}`,
      `Text ${noise(at, column).toString(36)}`,
    ]),
  );
}

export function items(total: number, itemAt: (at: number) => Item = item): Item[] {
  return Array.from({ length: total }, (_, at) => itemAt(at));
}

/** No cell holds a comma or a quote. */
export function* csvText(total: number, itemAt: (at: number) => Item): Generator<string> {
  yield `${Object.keys(itemAt(0)).join(',')}\r\n`;
  const positions = Array.from({ length: total }, (_, at) => at);
  for (const some of chunk(positions, 5000)) {
    yield some.map((at) => `${Object.values(itemAt(at)).join(',')}\r\n`).join('');
  }
}

export interface Load {
  readonly entitySet: string;
  /** `nightly` is an upsert with `skipUnchanged` and a lookup. */
  readonly mode: 'insert' | 'upsert' | 'nightly';
  /** Each column's kind, for rows that are no items. */
  readonly kinds?: Readonly<Record<string, string>>;
}

/** It sets neither `batchSize` nor `concurrency`. */
export function mappingText(
  environmentUrl: string,
  { entitySet, mode, kinds = KINDS }: Load,
): string {
  const columns = Object.entries(kinds).map(([name, kind]) => ({
    source: name,
    target: name,
    kind,
  }));
  const lookup = {
    source: CATEGORY.column,
    target: CATEGORY.column,
    kind: 'lookup',
    bindEntitySet: CATEGORY.entitySet,
    lookupResolution: 'text',
    keyAttribute: 'dv_name',
  };
  return JSON.stringify({
    schemaVersion: 1,
    name: 'Bench',
    environmentUrl,
    targetEntitySet: entitySet,
    conflictMode: mode === 'insert' ? 'insert' : 'upsert',
    upsertKey: mode === 'insert' ? undefined : [KEY],
    skipUnchanged: mode === 'nightly',
    columns: mode === 'nightly' ? [...columns, lookup] : columns,
  });
}
