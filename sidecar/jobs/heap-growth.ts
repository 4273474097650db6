import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import type { Progress } from '../../engine/report/progress.ts';

/** Not for small loads: after a change of flags, Node compiles its own modules afresh. */
const WORTH_CURBING = { rows: 10_000, heapBytes: 50_000_000 };
const LOOK_EVERY_MS = 100;

let curbed = false;

/**
 * On a machine with memory to spare, V8 lets the heap reach four times its live data before it
 * collects. With a million keys alive, that is hundreds of megabytes of garbage.
 */
function curb(): void {
  if (!curbed) setFlagsFromString('--heap-growing-percent=35');
  curbed = true;
}

export function curbHeapGrowth(progress: Progress): void {
  const rows = 'total' in progress ? progress.total : 'done' in progress ? progress.done : 0;
  if (rows >= WORTH_CURBING.rows) curb();
}

/** A few rows can be large too, in a source, a change set or a journal. */
export function watchHeapGrowth(): void {
  const timer = setInterval(() => {
    if (getHeapStatistics().used_heap_size >= WORTH_CURBING.heapBytes) curb();
    if (curbed) clearInterval(timer);
  }, LOOK_EVERY_MS).unref();
}
