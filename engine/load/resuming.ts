import { Refusal } from '../refusal.ts';
import { listSome } from '../wording.ts';
import type { LoadJob } from './job.ts';
import {
  describeRun,
  journalName,
  latestRun,
  whatChanged,
  type StoredRun,
} from './journal/earlier-run.ts';
import type { RunEntry } from './journal/entry.ts';
import type { Ledger } from './journal/ledger.ts';

type Job = Pick<
  LoadJob,
  'mapping' | 'environment' | 'journals' | 'unfinished' | 'resumes' | 'dryRun'
>;
type Warn = (warning: string) => void;

/** The run that this one follows. Refuses to start over where that would do harm unasked. */
export async function findEarlierRun(
  { journals, environment, unfinished, resumes, dryRun }: Job,
  partial: boolean,
  warn: Warn,
): Promise<StoredRun | undefined> {
  if (dryRun && unfinished === 'restart') return undefined;
  const alike = (run: RunEntry): boolean =>
    resumes ? journalName(run) === resumes : (run.source.partial ?? false) === partial;
  const earlier = await latestRun(journals, environment.url, alike).catch((error: unknown) => {
    // Starting over is the way out of a journal that cannot be read.
    if (unfinished === 'restart' && error instanceof Refusal) return undefined;
    throw error;
  });
  if (earlier?.ledger.undo)
    return guardUndone(earlier.ledger, { unfinished, resumes, dryRun }, warn);
  if (!earlier || unfinished || earlier.ledger.finished || !earlier.ledger.mayHaveWritten) {
    return earlier;
  }
  const [run, harm] = [describeRun(earlier.ledger), harmOfStartingOver(earlier.ledger)];
  const choice = `${run}, and a new run would ${harm}. Run with --resume to finish it, or with --restart to start over all the same.`;
  if (harm && !dryRun) throw new Refusal('UNFINISHED_RUN', choice);
  warn(harm ? choice : `${run}. This run starts over; --resume would carry that one on.`);
  return earlier;
}

/** A run that has been taken back is as if it had not been, once its undo is through. */
function guardUndone(
  ledger: Ledger,
  { unfinished, resumes, dryRun }: Pick<Job, 'unfinished' | 'resumes' | 'dryRun'>,
  warn: Warn,
): undefined {
  const run = `The run of ${ledger.run.source.name} that started at ${ledger.run.startedAt}`;
  if (unfinished === 'resume' && (resumes !== undefined || !ledger.finished)) {
    throw new Refusal(
      'RESUME',
      `${run} has been undone, so it cannot be resumed. Run with --restart to start over.`,
    );
  }
  if (ledger.undo?.finished || unfinished === 'restart') return undefined;
  const choice = `${run} is half undone. Finish that with "dvload undo", or run with --restart to load all the same.`;
  if (ledger.run.mapping.conflictMode === 'insert' && !dryRun)
    throw new Refusal('UNFINISHED_RUN', choice);
  warn(choice);
}

/** Most modes find the records that they made before, and put right what is amiss in them. */
function harmOfStartingOver({ run, inDoubt, awaitingLinks }: Ledger): string | undefined {
  const { conflictMode, columns } = run.mapping as Job['mapping'];
  if (conflictMode === 'insert') return 'create its records again';
  const leavesAlone = conflictMode === 'skip-if-exists' || columns.some((c) => c.createOnly);
  const halfWritten = [...inDoubt.values(), ...awaitingLinks.values()].some(
    ({ afterwards }) => afterwards,
  );
  return leavesAlone && halfWritten ? 'leave some of its records half written' : undefined;
}

/** The run to carry on. A finished one is given back when doing it again would double it. */
export async function runToResume(
  job: Job,
  fingerprint: string,
  earlier: StoredRun | undefined,
  warn: Warn,
): Promise<StoredRun | undefined> {
  const changed = earlier && whatChanged(earlier.ledger.run, job.mapping, fingerprint);
  const inserts = job.mapping.conflictMode === 'insert';
  if (job.resumes && earlier?.ledger.finished) return earlier;
  if (earlier && !changed && !earlier.ledger.finished) {
    if (inserts) await warnOfLoadedFailures(job, earlier.ledger, warn);
    return earlier;
  }
  // Other files may have been inserted since, and this one must still not go in twice.
  const sameLoad = (run: RunEntry): boolean => !whatChanged(run, job.mapping, fingerprint);
  const same = inserts ? await latestRun(job.journals, job.environment.url, sameLoad) : undefined;
  if (same && !same.ledger.undo) {
    if (same.ledger.finished) warn('The run had finished already. Nothing more was written.');
    return same;
  }
  if (earlier && !earlier.ledger.finished) {
    throw new Refusal(
      'RESUME',
      `${describeRun(earlier.ledger)}, and the ${changed} has changed since, so it cannot be resumed. ` +
        `Put the ${changed} back as it was, or run with --restart to start over.`,
    );
  }
  warn('There is no unfinished run to resume, so this is a new one.');
  return undefined;
}

async function warnOfLoadedFailures(job: Job, ledger: Ledger, warn: Warn): Promise<void> {
  const since = ({ source, startedAt }: RunEntry): boolean =>
    source.partial === true && startedAt > ledger.run.startedAt;
  if (ledger.failedRows.length === 0) return;
  if (!(await latestRun(job.journals, job.environment.url, since))) return;
  const rows = ledger.failedRows.map(({ row }) => row.number).sort((a, b) => a - b);
  warn(
    `Failed rows have been loaded since this run stopped. Its new workbook lists the earlier failures again (rows ${listSome(rows)}): delete those that are in Dataverse before you load it.`,
  );
}
