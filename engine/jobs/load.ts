import { timestamp } from '../clock.ts';
import type { RequestRecord } from '../dataverse/gateway.ts';
import type { BoundMapping } from '../mapping/bind-mapping.ts';
import { checkAgainstDataverse, checkStructure } from '../mapping/check-mapping.ts';
import { Refusal } from '../refusal.ts';
import { connectRun } from '../plan/connect-run.ts';
import { execute } from '../plan/execute.ts';
import { unfitWarnings } from '../plan/dynamics-export/check-export.ts';
import type { LoadJob } from './job.ts';
import { journalName } from '../journal/earlier-run.ts';
import { JOURNAL_VERSION, type RunEntry } from '../journal/entry.ts';
import { RunState } from '../journal/run-state.ts';
import { openMappedSource, type MappedSource } from '../plan/open-source.ts';
import { loadResult, type LoadResult } from '../report/result.ts';
import { findEarlierRun, runToResume } from './resuming.ts';
import { RunControl } from '../apply/run-control.ts';
import { surveySource, type Survey } from '../plan/survey.ts';

export interface LoadOutcome {
  readonly result: LoadResult;
  readonly state: RunState;
  /** The run's journal; absent for a dry run, and for one that was cancelled before it began. */
  readonly journal?: string;
}

/**
 * Loads a source into Dataverse, or with `dryRun` does all but write. Once anything may have been
 * written it gives a result, however it ends. Before that it throws: a `Refusal` for a job that is
 * wrong, and a `DataverseError` when the environment cannot be used.
 */
export async function runLoad(job: LoadJob): Promise<LoadOutcome> {
  const warnings: string[] = [];
  const warn = (warning: string): void => {
    warnings.push(warning);
    job.onWarning?.(warning);
  };
  checkStructure(job.mapping).forEach(warn);
  const source = await openMappedSource(job.mapping, job.file);
  const unlock = job.dryRun ? undefined : await job.journals.lock();
  try {
    return await load(job, source, warnings, warn);
  } finally {
    await unlock?.();
  }
}

/**
 * Lets `change` rewrite a mapping's source, unless a run is reading it or an unfinished insert
 * still needs it as it is.
 */
export async function changeSource(
  job: Pick<LoadJob, 'mapping' | 'environment' | 'journals' | 'unfinished'>,
  change: () => Promise<void>,
): Promise<void> {
  checkStructure(job.mapping);
  const unlock = await job.journals.lock();
  try {
    await findEarlierRun({ ...job, dryRun: false }, false, () => undefined);
    await change();
  } finally {
    await unlock();
  }
}

async function load(
  job: LoadJob,
  source: MappedSource,
  warnings: readonly string[],
  warn: (warning: string) => void,
): Promise<LoadOutcome> {
  const { mapping, environment, dryRun = false } = job;
  const { clock } = environment.pacer;
  const startedAt = timestamp(clock);
  const earlier = await findEarlierRun(job, source.mark !== undefined, warn);

  const control = new RunControl(job.signal);
  const requests: RequestRecord[] = [];
  const client = connectRun(job, control, requests);
  const outcome = async (state: RunState, journal?: string): Promise<LoadOutcome> => ({
    result: await loadResult(state, { dryRun, warnings, finishedAt: timestamp(clock) }),
    state,
    journal,
  });

  let survey: Survey | undefined;
  try {
    const checked = await checkAgainstDataverse(mapping, client);
    [...checked.warnings, ...unfitWarnings(checked.bound, source)].forEach(warn);
    survey = await surveySource(source, checked.bound, {
      signal: control.signal,
      onRows: (done) => job.onProgress?.({ phase: 'reading', done }),
    });
    const resumed =
      job.unfinished === 'resume'
        ? await runToResume(job, survey.fingerprint, earlier, warn)
        : undefined;
    if (resumed?.state.finished) return outcome(resumed.state, dryRun ? undefined : resumed.name);
    const state =
      resumed?.state ?? new RunState(runEntry(job, source, startedAt, survey, checked.bound));
    const name = resumed?.name ?? journalName(state.run);
    const abandoned = !resumed && earlier && !earlier.state.end ? earlier : undefined;
    const run = { name, state, resumed: resumed !== undefined, abandoned };
    await execute({
      job,
      ...checked,
      source,
      survey,
      client,
      control,
      requests,
      run,
      warnings,
      warn,
    });
    return outcome(state, dryRun ? undefined : name);
  } catch (error) {
    if (control.stop?.reason !== 'cancelled' || error instanceof Refusal) throw error;
    const state = new RunState(runEntry(job, source, startedAt, survey));
    state.add({
      type: 'end',
      finishedAt: timestamp(clock),
      stop: control.stop,
      retries: 0,
      warnings,
    });
    return outcome(state);
  }
}

function runEntry(
  {
    mapping,
    environment,
    allowRemovals,
    allowCascade,
    reviewedRemovals,
    overwriteConflicts,
  }: LoadJob,
  { name, headers, mark }: MappedSource,
  startedAt: string,
  survey: Survey | undefined,
  bound?: BoundMapping,
): RunEntry {
  const { fingerprint = '', total = 0, conventions = {} } = survey ?? {};
  return {
    type: 'run',
    version: JOURNAL_VERSION,
    runId: crypto.randomUUID(),
    startedAt,
    environmentUrl: environment.url,
    primaryId: bound?.table.primaryId ?? '',
    flaws: bound?.flaws,
    mapping: { ...mapping, notifyUrl: undefined },
    source: { name, fingerprint, total, partial: mark && true, headers, conventions },
    allowRemovals,
    allowCascade,
    reviewedRemovals,
    overwriteConflicts,
  };
}
