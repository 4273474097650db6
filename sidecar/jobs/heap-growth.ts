import { setFlagsFromString } from 'node:v8';
import type { Progress } from '../../engine/report/progress.ts';

/** Not for small loads: after a change of flags, Node compiles its own modules afresh. */
const ROWS_WORTH_CURBING = 10_000;

let curbed = false;

/**
 * On a machine with memory to spare, V8 lets the heap reach four times its live data before it
 * collects. With a million keys alive, that is hundreds of megabytes of garbage.
 */
export function curbHeapGrowth(progress: Progress): void {
  const rows = 'total' in progress ? progress.total : 'done' in progress ? progress.done : 0;
  if (curbed || rows < ROWS_WORTH_CURBING) return;
  curbed = true;
  setFlagsFromString('--heap-growing-percent=60');
}
