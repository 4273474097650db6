import { BLOCK_SIZE, sizeOf } from '../size.ts';
import type { SourceRow } from '../source/source.ts';
import { packRows, unpackRows } from './packed-rows.ts';

/** Takes a text out of memory, and gives the way to read it again. */
export type TextStore = (text: string) => () => string;

/** Smaller values are not worth a read, unless there can be one for every row. */
const LARGE = 4000;

let openStore: (() => TextStore) | undefined;

/** Without a store, everything stays in memory as it is. */
export function overflowInto(open: (() => TextStore) | undefined): void {
  openStore = open;
}

/**
 * For what has to be held until a job ends, such as its failed rows. Once a block's worth of large
 * values is in memory, further ones go to the host's store. They are read from there each time that
 * they are used, so whoever uses one sees all of it, and should not keep it.
 */
export class Overflow {
  #held = 0;
  #store: TextStore | undefined;
  readonly #least: number;

  /** With `all`, small values go too. */
  constructor({ all = false } = {}) {
    this.#least = all ? 1 : LARGE;
  }

  text(text: string): () => string {
    return (this.#storeFor(text) ?? inMemory)(text);
  }

  row(row: SourceRow): SourceRow {
    const store = this.#storeFor(row.cells);
    return store ? withStored(row, { cells: store(packRows([row.cells])) }, STORED_CELLS) : row;
  }

  /** @param names Those of its fields that can be large. They must hold plain JSON. */
  fields<Holder extends object>(holder: Holder, ...names: (keyof Holder & string)[]): Holder {
    const reads: Reads = {};
    const getters: PropertyDescriptorMap = {};
    for (const name of names) {
      const store = this.#storeFor(holder[name]);
      if (!store) continue;
      reads[name] = store(JSON.stringify(holder[name]));
      getters[name] = STORED_JSON[name] ??= getterOf(name, JSON.parse);
    }
    return Object.keys(reads).length > 0 ? withStored(holder, reads, getters) : holder;
  }

  /** A change, or a row that needs none. */
  item<Item extends { row?: SourceRow; values?: object; old?: object }>(item: Item): Item {
    const row = item.row && this.row(item.row);
    return this.fields(row === item.row ? item : { ...item, row }, 'values', 'old');
  }

  #storeFor(value: unknown): TextStore | undefined {
    const size = openStore ? sizeOf(value) : 0;
    if (size < this.#least || (this.#held += size) <= BLOCK_SIZE) return undefined;
    return (this.#store ??= openStore?.());
  }
}

/** For a page. One text for each row leaves its garbage collector far less to visit. */
export const inMemory: TextStore = (text) => () => text;

/** By the name of a field. */
type Reads = Record<string, () => string>;

const READS = Symbol('reads');
// Objects share their getters, since V8 gives one with a getter of its own several times the room.
const STORED_CELLS = { cells: getterOf('cells', (text) => unpackRows(text)[0]) };
const STORED_JSON: PropertyDescriptorMap = {};

function getterOf(name: string, parse: (text: string) => unknown): PropertyDescriptor {
  return {
    enumerable: true,
    get(this: { [READS]: Reads }) {
      return parse((this[READS][name] as Reads[string])());
    },
  };
}

function withStored<Holder extends object>(
  holder: Holder,
  reads: Reads,
  getters: PropertyDescriptorMap,
): Holder {
  const kept = {} as Holder;
  for (const name in holder) if (!(name in reads)) kept[name] = holder[name];
  return Object.defineProperties(Object.defineProperty(kept, READS, { value: reads }), getters);
}

/** Whether each use of its cells, or of its large fields, is a read. */
export function isStored(holder: object): boolean {
  return READS in holder;
}
