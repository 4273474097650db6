import { BLOCK_SIZE, sizeOf } from '../size.ts';
import type { SourceRow } from '../source/source.ts';
import { packRows, unpackRows } from './packed-rows.ts';

/** Takes a text out of memory, and gives the way to read it again. */
export type TextStore = (text: string) => () => string;

/** Smaller values are not worth a read, unless there can be one for every row. */
const LARGE = 4000;

let openStore: (() => TextStore) | undefined;

/** For a host that has a disk. Without one, everything stays in memory. */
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
    if (!store) return row;
    return withStoredCells(row, store(packRows([row.cells])));
  }

  /** @param names Those of its fields that can be large. They must hold plain JSON. */
  fields<Holder extends object>(holder: Holder, ...names: (keyof Holder)[]): Holder {
    let kept = holder;
    for (const name of names) {
      const store = this.#storeFor(holder[name]);
      if (!store) continue;
      if (kept === holder) kept = { ...holder };
      Object.defineProperty(kept, name, storedField(store(JSON.stringify(holder[name]))));
    }
    return kept;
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

const inMemory: TextStore = (text) => () => text;

const READ = Symbol('read');

/** One for all rows, since V8 gives an object with a getter of its own several times the room. */
const STORED_CELLS: PropertyDescriptor = {
  enumerable: true,
  get(this: { [READ]: () => string }) {
    return unpackRows(this[READ]())[0];
  },
};

/** Whether each use of its cells is a read. */
export function isStored(row: SourceRow): boolean {
  return READ in row;
}

// eslint-disable-next-line @typescript-eslint/no-unused-vars
function withStoredCells({ cells, ...rest }: SourceRow, read: () => string): SourceRow {
  return Object.defineProperties(rest, {
    [READ]: { value: read },
    cells: STORED_CELLS,
  }) as SourceRow;
}

/** It stands apart so that its closure cannot keep the value that it replaces. */
function storedField(read: () => string): PropertyDescriptor {
  return { enumerable: true, get: () => JSON.parse(read()) as unknown };
}
