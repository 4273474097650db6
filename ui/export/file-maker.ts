import type { Job } from '../../engine/jobs/job.ts';
import { Tracker } from '../../engine/report/tracker.ts';
import type { NamedBlob } from '../host.ts';
import { Attempt } from '../state/attempt.ts';
import type { WindowSession } from '../state/session.ts';

export interface MadeFiles {
  readonly files: readonly NamedBlob[];
  /** What they hold, as a sentence. */
  readonly summary: string;
  /** What to do with them. */
  readonly next: readonly string[];
}

export interface ExportWork {
  readonly title: string;
  /** The records that are expected, where that is known. */
  readonly total?: number;
  make(job: Omit<Job, 'journals'>): Promise<MadeFiles>;
}

/** With more, each would open a dialog that nobody has asked for. */
const MOST_SAVED_AT_ONCE = 2;

/** Makes an export's files. None is saved until all of them are whole. */
export class FileMaker {
  readonly attempt: Attempt<MadeFiles & { readonly warnings: readonly string[] }>;
  work: ExportWork | undefined;
  /** The name of the environment that it reads, whatever has been chosen since. */
  from = '';
  tracker = new Tracker();
  wasCancelled = false;
  readonly #session: WindowSession;

  constructor(session: WindowSession) {
    this.#session = session;
    this.attempt = new Attempt(session.changed);
  }

  get savesAtOnce(): boolean {
    return (this.attempt.value?.files.length ?? 0) <= MOST_SAVED_AT_ONCE;
  }

  async start(work: ExportWork): Promise<void> {
    const { host, target, action } = this.#session;
    if (!target.environment || this.attempt.pending) return;
    const { name, url } = target.environment;
    const tracker = (this.tracker = new Tracker());
    [this.work, this.from, this.wasCancelled] = [work, name, false];
    action.reset();
    const made = await this.attempt.run(async (signal) => {
      const warnings = new Set<string>();
      const environment = host.connect(url);
      const files = await work.make({
        ...{ environment, signal },
        onWarning: (warning) => warnings.add(warning),
        onProgress(progress) {
          const { total = 0 } = work;
          const isWithin = 'done' in progress && progress.done <= total;
          tracker.update({ ...progress, ...(isWithin && { total }) });
        },
      });
      return { ...files, warnings: [...warnings] };
    });
    if (made && this.savesAtOnce) await this.save(made.files);
  }

  /** A failure leaves the files at hand, to be saved again. */
  save(files: readonly NamedBlob[]): Promise<void> {
    return this.#session.attend(async () => {
      const places: (string | void)[] = [];
      for (const file of files) places.push(await this.#session.host.saveFile(file));
      return places.filter(Boolean).join('\n') || undefined;
    });
  }

  cancel(): void {
    this.wasCancelled = true;
    this.attempt.reset();
  }

  /** Lets go of the files, or of why there are none. */
  close(): void {
    this.wasCancelled = false;
    this.#session.action.reset();
    this.attempt.reset();
  }
}
