import { timestamp } from '../clock.ts';
import type { RequestRecord } from '../dataverse/gateway.ts';
import type { BoundMapping } from '../mapping/bind-mapping.ts';
import { checkAgainstDataverse, checkStructure } from '../mapping/check-mapping.ts';
import { Refusal } from '../refusal.ts';
import { connectRun } from './connect-run.ts';
import { execute } from './execute.ts';
import { unfitWarnings } from './export/check-export.ts';
import type { LoadJob } from './job.ts';
import { journalName } from './journal/earlier-run.ts';
import { JOURNAL_VERSION, type RunEntry } from './journal/entry.ts';
import { Ledger } from './journal/ledger.ts';
import { openMappedSource, type MappedSource } from './open-source.ts';
import { loadResult, type LoadResult } from './report/result.ts';
import { findEarlierRun, runToResume } from './resuming.ts';
import { RunControl } from './run-control.ts';
import { surveySource, type Survey } from './survey.ts';

export interface LoadOutcome {
  readonly result: LoadResult;
  readonly ledger: Ledger;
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
  const outcome = async (ledger: Ledger, journal?: string): Promise<LoadOutcome> => ({
    result: await loadResult(ledger, { dryRun, warnings, finishedAt: timestamp(clock) }),
    ledger,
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
    if (resumed?.ledger.finished) return outcome(resumed.ledger, dryRun ? undefined : resumed.name);
    const ledger =
      resumed?.ledger ?? new Ledger(runEntry(job, source, startedAt, survey, checked.bound));
    const name = resumed?.name ?? journalName(ledger.run);
    const abandoned = !resumed && earlier && !earlier.ledger.end ? earlier : undefined;
    const run = { name, ledger, resumed: resumed !== undefined, abandoned };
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
    return outcome(ledger, dryRun ? undefined : name);
  } catch (error) {
    if (control.stop?.reason !== 'cancelled' || error instanceof Refusal) throw error;
    const ledger = new Ledger(runEntry(job, source, startedAt, survey));
    ledger.add({
      type: 'end',
      finishedAt: timestamp(clock),
      stop: control.stop,
      retries: 0,
      warnings,
    });
    return outcome(ledger);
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
