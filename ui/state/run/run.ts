import { explainFault } from '../../../engine/dataverse/explain-fault.ts';
import type { LoadJob, Layout } from '../../../engine/jobs/job.ts';
import { Tracker } from '../../../engine/report/tracker.ts';
import { runLoad } from '../../../engine/jobs/load.ts';
import type { Mapping } from '../../../engine/mapping/mapping.ts';
import { Refusal } from '../../../engine/refusal.ts';
import type { Host } from '../../host.ts';
import { Attempt } from '../attempt.ts';
import type { Cancellation } from '../cancellation.ts';
import { endedOf, type Ended } from './ended.ts';
import { jobOf, type Load } from './load.ts';
import { notified } from './notified.ts';
import type { UnfinishedRuns } from './unfinished-runs.ts';

/** The load that is being written, or the last one that was. */
export class Run {
  readonly attempt: Attempt<Ended>;
  mapping: Mapping | undefined;
  tracker = new Tracker();
  readonly #host: Host;
  readonly #unfinished: UnfinishedRuns;
  readonly #cancellation: Cancellation;

  constructor(
    host: Host,
    unfinished: UnfinishedRuns,
    cancellation: Cancellation,
    changed: () => void,
  ) {
    this.#host = host;
    this.#unfinished = unfinished;
    this.#cancellation = cancellation;
    this.attempt = new Attempt(changed);
  }

  start(load: Load): Promise<void> {
    return this.#run(load.mapping, () =>
      this.#write(load, {
        // The user gives a run up here, not with a flag, so the check is ours to make.
        unfinished: 'restart',
        onStart: async () => {
          if (await this.#unfinished.isWaiting(load.mapping)) {
            const message =
              'An earlier run of this mapping is unfinished. Resume it or give it up first.';
            throw new Refusal('UNFINISHED_RUN', message);
          }
          await this.#unfinished.hold(load);
        },
      }),
    );
  }

  resume(mapping: Mapping): Promise<void> {
    const dealtWith = new Refusal(
      'RESUME',
      'That run has been finished or given up in another tab.',
    );
    return this.#run(mapping, async () => {
      const load = await this.#unfinished.reopen(mapping);
      if (!load) throw dealtWith;
      // With nothing left to resume, the engine would start a run that nobody has reviewed.
      return this.#write(load, { unfinished: 'resume', onStart: () => Promise.reject(dealtWith) });
    });
  }

  async #run(mapping: Mapping, work: () => Promise<Ended>): Promise<void> {
    if (this.attempt.pending) return;
    this.mapping = mapping;
    this.tracker = new Tracker();
    this.#cancellation.renew();
    this.#host.setBusy?.(true);
    await this.attempt.run(work);
    this.#host.setBusy?.(false);
    await this.#unfinished.refresh();
  }

  async #write(load: Load, settings: Partial<LoadJob>): Promise<Ended> {
    const { mapping } = load;
    let layout: Layout | undefined;
    const outcome = await notified(this.#host, mapping, [mapping.notifyUrl], () =>
      runLoad({
        ...jobOf(this.#host, load),
        ...settings,
        signal: this.#cancellation.signal,
        observer: { start: (given) => (layout = given), rows() {}, others() {} },
        onProgress: this.tracker.update,
      }),
    );
    const { state, result } = outcome;
    const warnings = [...result.warnings];
    // The records are written by now, and nothing that follows may hide the result.
    const keepResult = (error: unknown): void => void warnings.push(explainFault(error));
    if (state.finished) await this.#unfinished.release(mapping).catch(keepResult);
    return endedOf(this.#host, load, { ...outcome, result: { ...result, warnings } }, layout);
  }
}
