import type { Progress } from '../../engine/jobs/job.ts';
import { executeRun, type FileRun, type FileRunOutcome } from '../jobs/execute-run.ts';
import { note, warn } from './output.ts';
import { ProgressDisplay } from './progress.ts';

/** What the first and the second Ctrl+C say, by how far the run has come. */
const INTERRUPTED = {
  preparing: { cancel: 'Cancelling.', quit: 'Quit.' },
  refreshing: {
    cancel:
      'Cancelling once the refresh has ended or reached its deadline. No rows will be loaded.',
    quit: 'Quit. Excel may still be running: end any EXCEL.EXE that has no window.',
  },
  writing: {
    cancel: 'Cancelling once the requests under way are answered.',
    quit: 'Quit. The journal holds what was sent: carry the run on with --resume.',
  },
  undoing: {
    cancel: 'Cancelling once the requests under way are answered.',
    quit: 'Quit. The journal holds what was sent: run the undo again to carry it on.',
  },
};

/** What work that is watched from a terminal listens to, and reports to. */
export interface Watch {
  readonly signal: AbortSignal;
  readonly display: ProgressDisplay;
  readonly onRefresh: (underWay: boolean) => void;
  readonly onProgress: (progress: Progress, step?: string) => void;
  readonly onWarning: (warning: string) => void;
}

/** Does work with its progress and warnings shown, and with Ctrl+C to cancel it. */
export async function watched<Result>(
  dryRun: boolean | undefined,
  work: (watch: Watch) => Promise<Result>,
): Promise<Result> {
  const display = new ProgressDisplay(dryRun ?? false);
  const cancel = new AbortController();
  let stage: keyof typeof INTERRUPTED = 'preparing';
  let firstSignalAt: number | undefined;
  const interrupt = (): void => {
    display.clear();
    if (firstSignalAt === undefined) {
      firstSignalAt = Date.now();
      note(`${INTERRUPTED[stage].cancel} Press Ctrl+C again to quit now.`);
      cancel.abort();
      // `npm` passes on the signal that the terminal has sent already, so one press comes twice.
    } else if (Date.now() - firstSignalAt > 200) {
      note(INTERRUPTED[stage].quit);
      process.exit(1);
    }
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  try {
    return await work({
      signal: cancel.signal,
      display,
      onRefresh: (underWay) => (stage = underWay ? 'refreshing' : 'preparing'),
      onProgress: (progress, step) => {
        if (progress.phase === 'loading' && !dryRun) stage = 'writing';
        if (progress.phase === 'undoing') stage = 'undoing';
        display.update(progress, step);
      },
      onWarning: (warning) => {
        display.clear();
        warn(warning);
      },
    });
  } finally {
    display.stop();
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}

export function runInTerminal(fileRun: FileRun): Promise<FileRunOutcome> {
  return watched(fileRun.dryRun, (watch) => executeRun({ ...fileRun, ...watch }));
}
