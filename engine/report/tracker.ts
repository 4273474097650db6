import type { Progress } from './progress.ts';

/** How fast a phase of a run goes. It starts with the phase: earlier rows say nothing of that. */
export class Pace {
  readonly #startedAt: number;
  readonly #doneBefore: number;

  constructor(now: number, done: number) {
    this.#startedAt = now;
    this.#doneBefore = done;
  }

  /** `undefined` until there is something to go by. */
  at(now: number, done: number, total: number): { perSecond: number; msLeft: number } | undefined {
    const perMs = (done - this.#doneBefore) / (now - this.#startedAt);
    if (!(perMs > 0) || !Number.isFinite(perMs)) return undefined;
    return { perSecond: Math.max(1, Math.round(perMs * 1000)), msLeft: (total - done) / perMs };
  }
}

/** How far a dry run or a run has come. */
export class Tracker {
  latest: Exclude<Progress, { phase: 'waiting' }> | undefined;
  pace: Pace | undefined;
  /** When the wait that Dataverse has asked for ends. */
  waitUntil = 0;

  /** Says whether a new phase has begun. */
  readonly update = (progress: Progress): boolean => {
    if (progress.phase === 'waiting') {
      this.waitUntil = progress.until;
      return false;
    }
    const isNewPhase = progress.phase !== this.latest?.phase;
    if (isNewPhase && 'total' in progress) this.pace = new Pace(Date.now(), progress.done);
    this.latest = progress;
    return isNewPhase;
  };
}
