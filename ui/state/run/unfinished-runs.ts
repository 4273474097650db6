import { latestRun } from '../../../engine/journal/earlier-run.ts';
import type { Mapping } from '../../../engine/mapping/mapping.ts';
import { parseMapping } from '../../../engine/mapping/parse-mapping.ts';
import type { Host, NamedBlob } from '../../host.ts';
import type { Place } from '../../workbook.ts';
import { openDocument } from '../source/documents.ts';
import { mappingKey, type Load } from './load.ts';

const PREFIX = 'run ';
/** A plan is kept under this, its environment's address, a space and its name. */
export const PLAN_PREFIX = 'plan ';
const HELD_VERSION = 1;

/** What a resume needs besides the journal. */
interface HeldRun {
  readonly version: number;
  readonly mapping: Mapping;
  readonly source: NamedBlob;
  readonly place?: Place;
}

export interface UnfinishedRun {
  readonly mapping: Mapping;
  readonly sourceName: string;
  readonly startedAt: string;
  readonly done: number;
  readonly total: number;
}

export interface UnfinishedPlan {
  readonly key: string;
  readonly name: string;
  readonly environmentUrl: string;
}

/** Runs that a closed tab, a crash or a stop has left, with a copy of the file that each reads. */
export class UnfinishedRuns {
  list: readonly UnfinishedRun[] = [];
  plans: readonly UnfinishedPlan[] = [];
  readonly #host: Host;
  readonly #changed: () => void;

  constructor(host: Host, changed: () => void) {
    this.#host = host;
    this.#changed = changed;
  }

  async refresh(): Promise<void> {
    const found: UnfinishedRun[] = [];
    // A window that may not store anything has no runs, and says why when it is asked for one.
    for (const key of await this.#host.blobs.keys(PREFIX).catch(() => [])) {
      const held = await this.#held(key);
      const run = held && (await this.#describe(held));
      if (run) found.push(run);
    }
    this.list = found;
    this.plans = await this.#plans();
    this.#changed();
  }

  of(mapping: Mapping): UnfinishedRun | undefined {
    return this.list.find((run) => mappingKey(run.mapping) === mappingKey(mapping));
  }

  /** The load to resume, unless another tab has dealt with it meanwhile. */
  async reopen(mapping: Mapping): Promise<Load | undefined> {
    const held = await this.#held(heldKey(mapping));
    if (!held) return undefined;
    return {
      mapping: parseMapping(held.mapping),
      document: { ...(await openDocument(held.source)), place: held.place },
    };
  }

  /** Whether one is waiting, as the store has it now. It takes no lock, so a run can ask. */
  async isWaiting(mapping: Mapping): Promise<boolean> {
    if (!(await this.#held(heldKey(mapping)))) return false;
    const journals = this.#host.journals(mappingKey(mapping));
    const latest = await latestRun(journals, mapping.environmentUrl, () => true);
    return latest?.state.isResumable ?? false;
  }

  hold({ mapping, document: { name, blob, place } }: Load): Promise<void> {
    const held: HeldRun = { version: HELD_VERSION, mapping, source: { name, blob }, place };
    return this.#host.blobs.set(heldKey(mapping), held);
  }

  /** Refused while another tab is resuming it, which needs the copy if it stops again. */
  async giveUp(mapping: Mapping): Promise<void> {
    const unlock = await this.#host.journals(mappingKey(mapping)).lock();
    await this.release(mapping).finally(unlock);
  }

  async giveUpPlan({ key }: UnfinishedPlan): Promise<void> {
    const unlock = await this.#host.journals(key).lock();
    await this.#host.blobs.set(key, undefined).finally(unlock);
    await this.refresh();
  }

  async release(mapping: Mapping): Promise<void> {
    await this.#host.blobs.set(heldKey(mapping), undefined);
    await this.refresh();
  }

  /** For a run that can be resumed no more, since it is undone or its journal is gone. */
  async releaseRun(startedAt: string): Promise<void> {
    const run = this.list.find((it) => it.startedAt === startedAt);
    if (run) await this.release(run.mapping);
  }

  async #plans(): Promise<UnfinishedPlan[]> {
    const plans: UnfinishedPlan[] = [];
    for (const key of await this.#host.blobs.keys(PLAN_PREFIX).catch(() => [])) {
      const unlock = await this.#host
        .journals(key)
        .lock()
        .catch(() => undefined);
      await unlock?.();
      const [environmentUrl = '', ...words] = key.slice(PLAN_PREFIX.length).split(' ');
      if (unlock) plans.push({ key, environmentUrl, name: words.join(' ') });
    }
    return plans;
  }

  async #held(key: string): Promise<HeldRun | undefined> {
    const held = (await this.#host.blobs.get(key)) as HeldRun | undefined;
    if (!held || held.version <= HELD_VERSION) return held;
    throw new Error('A newer dvload has left a run unfinished. Update dvload to deal with it.');
  }

  async #describe({ mapping }: HeldRun): Promise<UnfinishedRun | undefined> {
    const journals = this.#host.journals(mappingKey(mapping));
    // A run that holds its lock is under way, here or in another tab.
    const unlock = await journals.lock().catch(() => undefined);
    if (!unlock) return undefined;
    const latest = await latestRun(journals, mapping.environmentUrl, () => true).finally(unlock);
    if (!latest?.state.isResumable) return undefined;
    const { run, settledRows: done } = latest.state;
    const { name: sourceName, total } = run.source;
    return { mapping, sourceName, startedAt: run.startedAt, done, total };
  }
}

function heldKey(mapping: Mapping): string {
  return PREFIX + mappingKey(mapping);
}
