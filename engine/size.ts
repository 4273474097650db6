// Work is cut by count for ordinary rows, and by size for long or wide ones.

/** What one block, journal entry or request may hold, in the units of `sizeOf`. */
export const BLOCK_SIZE = 4_000_000;

/**
 * Text beyond this length counts three times. Each copy of such a text stays in memory until a full
 * garbage collection, where short ones go as soon as they are spent.
 */
const LONG_TEXT = 32_000;

/** About how many characters plain data takes as JSON, less the names of its fields. */
export function sizeOf(value: unknown): number {
  if (typeof value === 'string')
    return value.length + 4 + 2 * Math.max(0, value.length - LONG_TEXT);
  if (typeof value !== 'object' || value === null) return 8;
  let size = 8;
  if (Array.isArray(value)) for (const item of value) size += sizeOf(item);
  else for (const name in value) size += sizeOf((value as Record<string, unknown>)[name]);
  return size;
}

/** Says when a block that is being filled has to be passed on. It always takes one item. */
export class Gauge {
  readonly #mostItems: number;
  readonly #mostSize: number;
  #items = 0;
  #size = 0;

  constructor(mostItems: number, mostSize = BLOCK_SIZE) {
    this.#mostItems = mostItems;
    this.#mostSize = mostSize;
  }

  /** Counts an item. If that fills the block, the next item begins a new one. */
  isFullWith(size: number): boolean {
    this.#size += size;
    const isFull = ++this.#items >= this.#mostItems || this.#size >= this.#mostSize;
    if (isFull) this.#items = this.#size = 0;
    return isFull;
  }
}

/** `chunk`, with shorter chunks where the items are large. */
export function* inBlocks<Item>(
  items: Iterable<Item>,
  mostItems: number,
  measure: (item: Item) => number = sizeOf,
  mostSize = BLOCK_SIZE,
): Generator<Item[]> {
  const gauge = new Gauge(mostItems, mostSize);
  let block: Item[] = [];
  for (const item of items) {
    block.push(item);
    if (!gauge.isFullWith(measure(item))) continue;
    yield block;
    block = [];
  }
  if (block.length > 0) yield block;
}
