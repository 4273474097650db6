import type { Cell } from '../source/cell.ts';
import { cellText } from '../values/cell-text.ts';

const MOST_SAMPLES = 50;
/** No column that records are matched on holds more. */
const LONGEST = 4000;

/** The first distinct values of a lookup's header, however far down the file they stand. */
export class LookupSamples {
  readonly #texts = new Set<string>();

  get texts(): string[] {
    return [...this.#texts];
  }

  get isFull(): boolean {
    return this.#texts.size >= MOST_SAMPLES;
  }

  see(cell: Cell): void {
    if (this.isFull) return;
    const text = cellText(cell).trim();
    if (text !== '' && text.length <= LONGEST) this.#texts.add(text);
  }
}
