import { addTo, chunk, groupBy } from '../collections.ts';
import { takesEtags } from '../dataverse/gateway.ts';
import { changeKey, type Change, type Fate } from '../changes/change.ts';
import type { Journal } from '../journal/journal.ts';
import { Courier, mustNotLandLate, type CourierOptions } from './retrying-writer.ts';

export interface Settled {
  readonly change: Change;
  readonly fate: Fate;
}

/** Takes planned changes. Changes that are under way together must not depend on each other. */
export interface Writer {
  /** Resolves once there is room for more, which is before these have been written. */
  submit(changes: readonly Change[]): Promise<void>;
  /** Resolves once every submitted change has a fate, or has been dropped by a halt. */
  drain(): Promise<void>;
}

export interface ApplierOptions extends CourierOptions {
  readonly journal: Journal;
  readonly onSettled: (settled: readonly Settled[]) => void;
}

/** The last writes are spread over the workers, but not so thinly that requests are wasted. */
const SMALLEST_SHARE = 100;

/** A dry run's writer, for which every change succeeds. */
export function previewWriter(
  { journal, onSettled }: ApplierOptions,
  onForeseen?: (changes: readonly Change[]) => void,
): Writer {
  return {
    async submit(changes) {
      const settled = changes.map((change): Settled => ({ change, fate: { kind: 'written' } }));
      await journal.intend(changes);
      await journal.settle(settled);
      onForeseen?.(changes);
      onSettled(settled);
    },
    drain: () => Promise.resolve(),
  };
}

/** Writes changes in parallel requests, each one journalled before it is sent. */
export class Applier implements Writer {
  readonly #options: ApplierOptions;
  readonly #couriers = new Map<string, Courier>();
  readonly #queues = new Map<Courier, Change[]>();
  readonly #running = new Set<Promise<void>>();

  constructor(options: ApplierOptions) {
    this.#options = options;
  }

  async submit(changes: readonly Change[]): Promise<void> {
    for (const change of changes) addTo(this.#queues, this.#courierFor(change), change);
    await this.#dispatch(false);
  }

  async drain(): Promise<void> {
    await this.#dispatch(true);
    await Promise.all(this.#running);
  }

  /** Finishes changes that an interrupted run journalled and may have sent. */
  async recover(changes: readonly Change[]): Promise<void> {
    for (const [courier, group] of groupBy(changes, (change) => this.#courierFor(change))) {
      for (const some of chunk(group, courier.size)) {
        await this.#room();
        this.#start(courier, some, true);
      }
    }
    await this.drain();
  }

  async #dispatch(all: boolean): Promise<void> {
    const { client, control } = this.#options;
    for (const [courier, queue] of this.#queues) {
      const share = Math.max(SMALLEST_SHARE, Math.ceil(queue.length / client.parallelism));
      while (queue.length >= (all ? 1 : courier.size)) {
        await this.#room();
        if (control.halted) queue.length = 0;
        else this.#start(courier, queue.splice(0, Math.min(courier.size, all ? share : Infinity)));
      }
    }
  }

  async #room(): Promise<void> {
    while (this.#running.size >= this.#options.client.parallelism) {
      await Promise.race(this.#running);
    }
  }

  #start(courier: Courier, changes: readonly Change[], doubted = false): void {
    const job = this.#apply(courier, changes, doubted)
      .catch((error: unknown) => this.#options.control.fail(error))
      .finally(() => this.#running.delete(job));
    this.#running.add(job);
  }

  async #apply(courier: Courier, changes: readonly Change[], doubted: boolean): Promise<void> {
    const { journal, onSettled } = this.#options;
    if (!doubted) await journal.intend(changes);
    const fates = await courier.deliver(changes, { doubted });
    const settled = await this.#finishCreates(
      changes.map((change, position) => ({ change, fate: fates[position] ?? { kind: 'unknown' } })),
      doubted,
    );
    // Even if the journal cannot take them, these fates are known and the result must show them.
    const journalled = journal.settle(settled);
    onSettled(settled);
    await journalled;
  }

  /** Sends the second write of each new record that takes two. */
  async #finishCreates(settled: readonly Settled[], doubted: boolean): Promise<Settled[]> {
    const updates = settled.flatMap(({ change, fate }): Change[] =>
      fate.kind === 'written' && change.afterwards && !change.awaitsRows
        ? [{ ...change, action: 'update', values: change.afterwards }]
        : [],
    );
    const fates = new Map<number | string, Fate>();
    for (const [courier, group] of groupBy(updates, (update) => this.#courierFor(update))) {
      const answers = await courier.deliver(group, { doubted, underWay: true });
      group.forEach((update, at) => fates.set(changeKey(update), afterSecondWrite(answers[at])));
    }
    return settled.map(({ change, fate }) => ({
      change,
      fate: fates.get(changeKey(change)) ?? fate,
    }));
  }

  #courierFor(change: Change): Courier {
    const { client, tables } = this.#options;
    const table = tables.get(change.table);
    if (!table) throw new Error(`The mapping does not write to ${change.table}.`);
    const hasEtag = change.etag !== undefined || mustNotLandLate(change);
    const conditional = hasEtag && takesEtags(table, client.gateway.flaws);
    const name = `${change.action} ${change.table} ${conditional}`;
    let courier = this.#couriers.get(name);
    if (!courier) {
      courier = new Courier(table, change.action, conditional, this.#options);
      this.#couriers.set(name, courier);
    }
    return courier;
  }
}

/** The record exists by now, so the row can be neither withdrawn nor planned again. */
function afterSecondWrite(fate: Fate | undefined): Fate {
  if (fate?.kind === 'written') return fate;
  if (!fate || !('problem' in fate)) return { kind: 'unknown' };
  return { kind: 'refused', problem: fate.problem, incomplete: true };
}
