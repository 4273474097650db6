/** The way to stop what a window is writing. It writes one thing at a time, so it needs only one. */
export class Cancellation {
  #controller = new AbortController();
  readonly #changed: () => void;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** For work that is about to begin. */
  renew(): AbortSignal {
    this.#controller = new AbortController();
    return this.signal;
  }

  request(): void {
    this.#controller.abort();
    this.#changed();
  }
}
