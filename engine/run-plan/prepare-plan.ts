import { journalName, latestRun, whatChanged, type StoredRun } from '../journal/earlier-run.ts';
import { findEarlierRun } from '../jobs/resuming.ts';
import { Refusal } from '../refusal.ts';
import { listSome, quote } from '../wording.ts';
import { bindStep, checkEach, checkSource, type OpenStep } from './check-plan.ts';
import type { PlanJob, StepJob } from '../jobs/plan-job.ts';
import { PlanJournal, stepKey } from '../journal/plan-journal.ts';
import { tablesRead, type ScheduledStep } from './schedule.ts';

export interface PreparedStep extends ScheduledStep {
  /** Its name in the plan's journal. */
  readonly key: string;
  readonly job: StepJob;
  /** A later step may read what it writes. */
  readonly isWatched: boolean;
}

/** Finds the run to carry on or begins one, and checks every step that is still to be done. */
export async function preparePlan(
  job: PlanJob,
  scheduled: readonly ScheduledStep[],
  startedAt: string,
  warn: (warning: string) => void,
): Promise<{ journal: PlanJournal; steps: PreparedStep[] }> {
  const { journals, unfinished, signal } = job;
  const urls = new Set(scheduled.map(({ inputs }) => inputs.environment.url));
  const environments = [...urls].sort().join(' ');
  const latest =
    unfinished === 'restart' ? undefined : await PlanJournal.latest(journals, environments);
  const open = latest?.isFinished ? undefined : latest;
  const journal =
    (unfinished === 'resume' && open) ||
    PlanJournal.begin(
      journals,
      { runId: crypto.randomUUID(), startedAt, unfinished },
      environments,
    );
  const doubled: string[] = [];

  const steps = await checkEach(scheduled, async (given): Promise<PreparedStep> => {
    const { step, inputs } = given;
    const key = stepKey(step, inputs.environment.url);
    const later = scheduled.slice(scheduled.indexOf(given) + 1);
    const isWatched = later.some((other) => tablesRead(other.inputs.mapping).length > 0);
    const prepared = { ...given, key, isWatched, job: await jobOf(job, given, journal, key) };
    if (journal.finished.has(key)) {
      // This refuses a step that has been undone, whose records the later steps count on.
      if (prepared.job.resumes) await findEarlierRun(prepared.job, false, () => undefined);
      return prepared;
    }

    const { fingerprint, partial } = await checkSource(
      given,
      await bindStep(inputs, signal),
      signal,
    );
    await findEarlierRun(prepared.job, partial, () => undefined);
    const before = open && (await runOf(given, open.started.get(key)));
    const changed =
      before &&
      whatChanged(
        before.state.run,
        inputs.mapping,
        fingerprint ?? before.state.run.source.fingerprint,
      );
    if (open !== journal) {
      const inserts = inputs.mapping.conflictMode === 'insert';
      if (
        inserts &&
        before?.state.mayHaveWritten &&
        !before.state.undo?.finished &&
        changed !== 'source'
      )
        doubled.push(step.id);
    } else if (changed && !before.state.finished) {
      throw new Refusal(
        'RESUME',
        `Its run is unfinished, and the ${changed} has changed since. Put the ${changed} back as it was, or run with --restart to start over.`,
      );
    }
    return prepared;
  });
  if (open && open !== journal) guardStartingOver(job, open, doubled, warn);
  return { journal, steps };
}

async function jobOf(
  job: PlanJob,
  open: OpenStep,
  journal: PlanJournal,
  key: string,
): Promise<StepJob> {
  const { mapping, environment, journals } = open.inputs;
  const {
    maxErrors = mapping.maxErrors,
    concurrency = mapping.concurrency,
    dryRun,
  } = open.step.overrides ?? {};
  const name = journal.started.get(key);
  const resumes = name !== undefined && (await journals.list()).includes(name) ? name : undefined;
  return {
    mapping: { ...mapping, maxErrors, concurrency },
    environment,
    journals,
    // Whatever a step says, a plan's dry run writes nothing.
    dryRun: job.dryRun === true || dryRun === true,
    unfinished: resumes ? 'resume' : journal.run.unfinished,
    resumes,
  };
}

async function runOf(
  { inputs }: OpenStep,
  name: string | undefined,
): Promise<StoredRun | undefined> {
  if (name === undefined) return undefined;
  return latestRun(inputs.journals, inputs.environment.url, (run) => journalName(run) === name);
}

function guardStartingOver(
  { dryRun }: PlanJob,
  { run }: PlanJournal,
  doubled: readonly string[],
  warn: (warning: string) => void,
): void {
  const stopped = `The run of this plan that started at ${run.startedAt} is unfinished`;
  if (doubled.length === 0)
    return warn(`${stopped}. This run starts over; --resume would carry that one on.`);
  const reason = `${stopped}, and a new run would create the records of ${listSome(doubled.map(quote))} again.`;
  const message = `${reason} Run with --resume to finish it, or with --restart to start again, which can create duplicates.`;
  if (!dryRun) throw new Refusal('UNFINISHED_RUN', message, { reason });
  warn(message);
}
