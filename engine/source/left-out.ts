import { Refusal } from '../refusal.ts';
import { listSome } from '../wording.ts';
import type { LeftOutRow } from './source.ts';

/** The rows that a source leaves out for one reason. */
export interface LeftOut {
  readonly reason: LeftOutRow['reason'];
  readonly count: number;
  /** Those of the first ones, as Excel shows them. */
  readonly rowNumbers: readonly number[];
}

const MOST_LISTED = 100;

/** Gathers what one pass over a source left out, in bounded memory. */
export class LeftOutTally {
  readonly #byReason = new Map<LeftOut['reason'], { count: number; rowNumbers: number[] }>();

  add({ reason, number }: LeftOutRow): void {
    const tally = this.#byReason.get(reason) ?? { count: 0, rowNumbers: [] };
    this.#byReason.set(reason, tally);
    if (tally.count++ < MOST_LISTED) tally.rowNumbers.push(number);
  }

  get groups(): LeftOut[] {
    return [...this.#byReason].map(([reason, tally]) => ({ reason, ...tally }));
  }

  /** Why the source cannot be loaded as it is, once every row has been read. */
  refusal(sourceName: string): Refusal | undefined {
    const unclear = this.#byReason.get('unclear');
    const message = `${sourceName} may end in a footer. Set "lastRow".`;
    return unclear && new Refusal('AMBIGUOUS', message);
  }
}

export function describeLeftOut({ reason, rowNumbers }: LeftOut): string {
  return `Left out (${reason}): rows ${listSome(rowNumbers)}.`;
}
