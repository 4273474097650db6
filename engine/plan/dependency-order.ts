import { addTo } from '../collections.ts';
import { yieldToEventLoop } from '../event-loop.ts';
import { inBlocks } from '../size.ts';

/** A row that has to be dealt with before another, such as the one that creates its parent. */
export interface Parent {
  readonly row: number;
  /** The order is only preferred: a link may be left out at first, and set by a second write. */
  readonly canWait: boolean;
}

/** Each pass reads the rows again and waits for its last request, so a long chain is cut. */
const MOST_PASSES = 10;
const [UNSEEN, ON_PATH] = [-2, -1];

/**
 * The pass in which each row is dealt with: after its parents. A link that closes a cycle, or
 * would need one pass too many, is ignored here and has to wait.
 */
export async function passesByRow(
  total: number,
  parentsOf: (row: number) => readonly Parent[],
): Promise<Int32Array> {
  const passes = new Int32Array(total).fill(UNSEEN);
  // A chain can be as long as the file, which is too deep for recursion.
  const path: { row: number; parents: readonly Parent[]; seen: number; pass: number }[] = [];
  const enter = (row: number): void => {
    passes[row] = ON_PATH;
    path.push({ row, parents: parentsOf(row), seen: 0, pass: 0 });
  };
  for (let start = 0, steps = 0; start < total; start++) {
    if (passes[start] === UNSEEN) enter(start);
    for (let last = path.at(-1); last; last = path.at(-1)) {
      if (++steps % 1000 === 0) await yieldToEventLoop();
      const parent = last.parents[last.seen];
      if (!parent) {
        passes[last.row] = last.pass;
        path.pop();
      } else if (passes[parent.row] === UNSEEN) enter(parent.row);
      else {
        const next = (passes[parent.row] ?? ON_PATH) + 1;
        if (!parent.canWait || next < MOST_PASSES) last.pass = Math.max(last.pass, next);
        last.seen++;
      }
    }
  }
  return passes;
}

/**
 * Gives items pass by pass, with the number of the pass. It reads them again for each, so as not to
 * hold them. Only a chain that could not be cut has more passes than that is worth.
 *
 * @param passOf `undefined` leaves an item out.
 * @param hold Gives the form in which an item of such a chain is held.
 */
export async function* inPasses<Item>(
  read: () => AsyncIterable<readonly Item[]>,
  passOf: (item: Item) => number | undefined,
  hold: (item: Item) => Item,
): AsyncGenerator<[Item[], number]> {
  const later = new Set([0]);
  const held = new Map<number, Item[]>();
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    if (!later.has(pass)) continue;
    for await (const items of read()) {
      const due = items.filter((item) => {
        const own = passOf(item);
        if (own !== undefined && pass === 0) {
          if (own < MOST_PASSES) later.add(own);
          else addTo(held, own, hold(item));
        }
        return own === pass;
      });
      if (due.length > 0) yield [due, pass];
    }
  }
  for (const [pass, items] of [...held].sort(([a], [b]) => a - b))
    for (const some of inBlocks(items, Infinity)) yield [some, pass];
}
