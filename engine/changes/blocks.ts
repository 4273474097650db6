import { yieldToEventLoop } from '../event-loop.ts';
import { inBlocks } from '../size.ts';
import { isChange, type Item } from './change.ts';
import { withDatesMarked, withDatesRevived } from './row-json.ts';
import type { Spool } from './spool.ts';

/** Small enough that a page stays responsive while one is turned into text, or back. */
export const ITEMS_PER_BLOCK = 1000;
export const BLOCK_START = '{"type":"block"';

/** Items in an order in which each counts only on earlier ones. */
export interface Block {
  readonly items: readonly Item[];
  /** Every item of the earlier blocks must have been dealt with first. */
  readonly afterAll?: boolean;
}

/** Blocks as they are stored, one to a line. Each call of `lines` starts again. */
export interface StoredBlocks {
  lines(): AsyncIterable<string>;
}

export function blockLine({ items, afterAll }: Block): string {
  return JSON.stringify({ type: 'block', afterAll, items: items.map(withDatesMarked) });
}

export async function* blocksOf(stored: StoredBlocks): AsyncGenerator<Block> {
  for await (const line of stored.lines()) {
    const { items, afterAll } = JSON.parse(line) as Block;
    yield { items: items.map(withDatesRevived), afterAll };
  }
}

/** Streams items to a spool, so that planning never holds more than a block of them. */
export class BlockWriter implements StoredBlocks {
  /** How many items have each action. */
  readonly counts: Partial<Record<Item['action'], number>> = {};
  readonly #spool: Spool;
  #afterAll = false;

  constructor(spool: Spool) {
    this.#spool = spool;
  }

  /** Has the next items wait for all that came before. */
  barrier(): void {
    this.#afterAll = true;
  }

  async add(all: readonly Item[]): Promise<void> {
    for (const items of inBlocks(all, ITEMS_PER_BLOCK)) {
      for (const item of items) {
        const action = isChange(item) && item.problem ? 'failed' : item.action;
        this.counts[action] = (this.counts[action] ?? 0) + 1;
      }
      const afterAll = this.#afterAll || undefined;
      this.#afterAll = false;
      await this.#spool.append(blockLine({ items, afterAll }));
      await yieldToEventLoop();
    }
  }

  lines(): AsyncIterable<string> {
    return this.#spool.read();
  }

  close(): Promise<void> {
    return this.#spool.close();
  }
}
