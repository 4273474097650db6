/** Enough to even out chance, and few enough to follow a file whose bad rows lie together. */
const REFUSALS_REMEMBERED = 8;
/** After n writes with no refusal, a rate above 3 in n is very unlikely. */
const RULE_OF_THREE = 3;

/**
 * What things cost beside one record of a bulk message. Microsoft's figures put a batched write at
 * four. A request is put at twice its published time, for the network and the journal.
 */
const COST = { request: 12, batched: 4 };
/** A refused message ran its plug-ins for nothing, so bulk has to be clearly the cheaper way. */
const MOST_COST_SHARE = 0.8;

/** How often Dataverse has lately refused a row, and what that means for bulk messages. */
export class RefusalRate {
  #writes = 0;
  /** The count of writes at each of the latest refusals, after the one at which counting starts. */
  readonly #marks = [0];

  /** How many writes the rate rests on. */
  get writes(): number {
    return this.#writes;
  }

  written(): void {
    this.#writes++;
  }

  refused(): void {
    if (this.#marks.push(++this.#writes) > REFUSALS_REMEMBERED + 1) this.#marks.shift();
  }

  /**
   * One bad row sinks a bulk message, whose rows are then sent again. At this size, what a row
   * loses to that equals its share of the request, and the sum of the two is least.
   */
  get bulkSize(): number {
    return Math.ceil(Math.sqrt(COST.request / (COST.batched * this.#rate)));
  }

  /** Whether bulk messages of that size still beat batches. */
  get bulkPays(): boolean {
    const size = this.bulkSize;
    if (size === Infinity) return true;
    const sunk = 1 - (1 - this.#rate) ** size;
    const cost = COST.request + size + sunk * (COST.request + COST.batched * size);
    return cost < MOST_COST_SHARE * COST.batched * size;
  }

  get #rate(): number {
    const refusals = this.#marks.length - 1;
    if (refusals === 0) return 0;
    const since = (mark = 0): number => this.#writes - mark;
    return Math.min(refusals / since(this.#marks[0]), RULE_OF_THREE / since(this.#marks.at(-1)));
  }
}
