/** Long enough that round trips cost little, and short enough to cancel and to stay clear of timeouts. */
const TARGET_MS = 10_000;

/** How many writes one request should carry, learned from how long requests take. */
export class RequestSize {
  #size: number;
  #ceiling: number;

  constructor(start: number, ceiling: number) {
    this.#ceiling = ceiling;
    this.#size = Math.min(start, ceiling);
  }

  get current(): number {
    return this.#size;
  }

  answered(writes: number, ms: number): void {
    // A short request's time is mostly its round trip, which says little about a full one.
    if (writes < this.#size / 2 && ms < TARGET_MS) return;
    const fitting = Math.floor((writes * TARGET_MS) / Math.max(ms, 1));
    this.#size = Math.max(1, Math.min(fitting, this.#size * 2, this.#ceiling));
  }

  /** A request of this many writes ran out of time. */
  shrink(writes: number): void {
    this.#size = Math.max(1, Math.min(this.#size, Math.ceil(writes / 2)));
  }

  /** A request of this many writes was refused for its size, and would be again. */
  cap(writes: number): void {
    this.shrink(writes);
    this.#ceiling = this.#size;
  }
}
