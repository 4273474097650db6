import { BLOCK_SIZE, sizeOf } from '../size.ts';
import type { SourceRow } from '../source/source.ts';
import { withDatesMarked, withDatesRevived } from './row-json.ts';

/** Takes a text out of memory, and gives the way to read it again. */
export type TextStore = (text: string) => () => string;

/** Smaller values are never worth a read. */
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

  row(row: SourceRow): SourceRow {
    const store = this.#storeFor(row.cells);
    if (!store) return row;
    return withStoredCells(row, store(JSON.stringify(withDatesMarked({ row }))));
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
    if (size < LARGE || (this.#held += size) <= BLOCK_SIZE) return undefined;
    return (this.#store ??= openStore?.());
  }
}

/** Whether each use of its cells is a read. */
export function isStored(row: SourceRow): boolean {
  return 'get' in (Object.getOwnPropertyDescriptor(row, 'cells') ?? {});
}

// These two stand apart so that their closures cannot keep the values that they replace.

function withStoredCells(row: SourceRow, read: () => string): SourceRow {
  const get = (): unknown => withDatesRevived(JSON.parse(read()) as { row: SourceRow }).row.cells;
  return Object.defineProperty({ ...row }, 'cells', { enumerable: true, get });
}

function storedField(read: () => string): PropertyDescriptor {
  return { enumerable: true, get: () => JSON.parse(read()) as unknown };
}
