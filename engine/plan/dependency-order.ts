import { yieldToEventLoop } from '../event-loop.ts';

/** A row whose new record another row points at. */
export interface Parent {
  readonly row: number;
  /** The link may be left out at first, and set by a second write. */
  readonly canWait: boolean;
}

/** Each pass reads the file again and waits for its last request, so a long chain is cut. */
const MOST_PASSES = 10;
const [UNSEEN, ON_PATH] = [-2, -1];

/**
 * The pass in which each row is loaded: after its parents, so that one write makes it whole. A link
 * that closes a cycle, or would need one pass too many, is ignored here and has to wait.
 */
export async function passesByRow(
  total: number,
  parentsOf: (row: number) => readonly Parent[],
): Promise<Int32Array> {
  const passes = new Int32Array(total).fill(UNSEEN);
  for (let start = 0; start < total; start++) {
    if (start % 1000 === 0) await yieldToEventLoop();
    // A chain can be as long as the file, which is too deep for recursion.
    const path = passes[start] === UNSEEN ? [start] : [];
    for (let row = path.at(-1); row !== undefined; row = path.at(-1)) {
      passes[row] = ON_PATH;
      const parents = parentsOf(row);
      const unseen = parents.find((parent) => passes[parent.row] === UNSEEN);
      if (unseen) {
        path.push(unseen.row);
        continue;
      }
      const after = parents.map(({ row: parent, canWait }) => {
        const next = (passes[parent] ?? ON_PATH) + 1;
        return canWait && next >= MOST_PASSES ? 0 : next;
      });
      passes[row] = Math.max(0, ...after);
      path.pop();
    }
  }
  return passes;
}
