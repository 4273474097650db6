import {
  describeRun,
  journalName,
  latestRun,
  whatChanged,
  type StoredRun,
} from '../journal/earlier-run.ts';
import type { RunEntry } from '../journal/entry.ts';
import type { RunState } from '../journal/run-state.ts';
import type { Mapping } from '../mapping/mapping.ts';
import { Refusal } from '../refusal.ts';
import { listSome } from '../wording.ts';
import type { LoadJob } from './job.ts';

type Resuming = Pick<
  LoadJob,
  'mapping' | 'environment' | 'journals' | 'unfinished' | 'resumes' | 'otherSteps'
> & { readonly dryRun?: boolean; readonly howToResume?: string };
type Warn = (warning: string) => void;

/** The run that this one follows. Refuses to start over where that would do harm unasked. */
export async function findEarlierRun(
  { journals, environment, unfinished, resumes, otherSteps, dryRun, howToResume }: Resuming,
  partial: boolean,
  warn: Warn,
): Promise<StoredRun | undefined> {
  if (dryRun && unfinished === 'restart') return undefined;
  const alike = (run: RunEntry): boolean =>
    resumes
      ? journalName(run) === resumes
      : (run.source.partial ?? false) === partial && !otherSteps?.includes(run.runId);
  const earlier = await latestRun(journals, environment.url, alike).catch((error: unknown) => {
    // Starting over is the way out of a journal that cannot be read.
    if (unfinished === 'restart' && error instanceof Refusal) return undefined;
    throw error;
  });
  if (earlier?.state.undo) return guardUndone(earlier.state, { unfinished, resumes, dryRun }, warn);
  if (unfinished || !earlier?.state.isResumable || !earlier.state.mayHaveWrittenRows) {
    return earlier;
  }
  const [run, harm] = [describeRun(earlier.state), harmOfStartingOver(earlier.state)];
  const reason = `${run}, and a new run would ${harm}.`;
  const choice = `${reason} ${howToResume ?? 'Run with --resume'} to finish it, or run with --restart to start again, which can create duplicates.`;
  if (harm && !dryRun) throw new Refusal('UNFINISHED_RUN', choice, { reason });
  warn(harm ? choice : `${run}. This run starts over; --resume would carry that one on.`);
  return earlier;
}

/** A run that has been taken back is as if it had not been, once its undo is through. */
function guardUndone(
  state: RunState,
  { unfinished, resumes, dryRun }: Pick<Resuming, 'unfinished' | 'resumes' | 'dryRun'>,
  warn: Warn,
): undefined {
  const run = `The run of ${state.run.source.name} that started at ${state.run.startedAt}`;
  if (unfinished === 'resume' && (resumes !== undefined || !state.finished)) {
    throw new Refusal(
      'RESUME',
      `${run} has been undone, so it cannot be resumed. Run with --restart to start over.`,
    );
  }
  if (state.undo?.finished || unfinished === 'restart') return undefined;
  const choice = `${run} is half undone. Finish that with "dvload undo", or run with --restart to load anyway.`;
  if (state.run.mapping.conflictMode === 'insert' && !dryRun)
    throw new Refusal('UNFINISHED_RUN', choice, { reason: `${run} is half undone.` });
  warn(choice);
}

/** Most modes find the records that they made before, and put right what is amiss in them. */
function harmOfStartingOver({ run, inDoubt, awaitingLinks }: RunState): string | undefined {
  const { conflictMode, columns } = run.mapping as Mapping;
  if (conflictMode === 'insert') return 'create its records again';
  const leavesAlone = conflictMode === 'skip-if-exists' || columns.some((c) => c.createOnly);
  const halfWritten = [...inDoubt.values(), ...awaitingLinks.values()].some(
    ({ afterwards }) => afterwards,
  );
  return leavesAlone && halfWritten ? 'leave some of its records half written' : undefined;
}

/** The run to carry on. A finished one is given back when doing it again would double it. */
export async function runToResume(
  job: Resuming,
  fingerprint: string,
  earlier: StoredRun | undefined,
  warn: Warn,
): Promise<StoredRun | undefined> {
  const changed = earlier && whatChanged(earlier.state.run, job.mapping, fingerprint);
  const inserts = job.mapping.conflictMode === 'insert';
  if (job.resumes && earlier?.state.finished) return earlier;
  if (earlier && !changed && !earlier.state.finished) {
    if (inserts) await warnOfLoadedFailures(job, earlier.state, warn);
    return earlier;
  }
  // Other files may have been inserted since, and this one must still not go in twice.
  const sameLoad = (run: RunEntry): boolean =>
    !whatChanged(run, job.mapping, fingerprint) && !job.otherSteps?.includes(run.runId);
  const same = inserts ? await latestRun(job.journals, job.environment.url, sameLoad) : undefined;
  if (same && !same.state.undo) {
    if (same.state.finished) warn('The run had finished already. Nothing more was written.');
    return same;
  }
  if (earlier && !earlier.state.finished) {
    throw new Refusal(
      'RESUME',
      `${describeRun(earlier.state)}, and the ${changed} has changed since, so it cannot be resumed. ` +
        `Put the ${changed} back as it was, or run with --restart to start over.`,
    );
  }
  warn('There is no unfinished run to resume, so this is a new one.');
  return undefined;
}

async function warnOfLoadedFailures(job: Resuming, state: RunState, warn: Warn): Promise<void> {
  const since = ({ source, startedAt }: RunEntry): boolean =>
    source.partial === true && startedAt > state.run.startedAt;
  if (state.failedRows.length === 0) return;
  if (!(await latestRun(job.journals, job.environment.url, since))) return;
  const rows = state.failedRows.map(({ row }) => row.number).sort((a, b) => a - b);
  warn(
    `Failed rows have been loaded since this run stopped. Its new workbook lists the earlier failures again (rows ${listSome(rows)}): delete those that are in Dataverse before you load it.`,
  );
}
