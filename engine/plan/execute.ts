import { timestamp } from '../clock.ts';
import { groupBy } from '../collections.ts';
import type { DataverseClient } from '../dataverse/client.ts';
import type { RequestRecord } from '../dataverse/gateway.ts';
import { findColumn, type Table } from '../dataverse/metadata/table.ts';
import { sidesOf } from '../mapping/bind-mapping.ts';
import type { CheckedMapping } from '../mapping/check-mapping.ts';
import { deactivates } from '../mapping/table-checks.ts';
import { Refusal } from '../refusal.ts';
import { count } from '../wording.ts';
import { Applier, previewWriter, type ApplierOptions, type Writer } from '../apply/write-queue.ts';
import { findLanded } from '../apply/verify.ts';
import { VersionRecorder } from '../apply/version-recorder.ts';
import type { Change, Fate } from '../changes/change.ts';
import type { LoadJob, Layout } from '../jobs/job.ts';
import type { StoredRun } from '../journal/earlier-run.ts';
import { Journal } from '../journal/journal.ts';
import type { MappedSource } from './open-source.ts';
import { recordIds } from './record-ids.ts';
import { removeRecords } from './removal/remove-records.ts';
import { tallyOf } from '../report/result.ts';
import { resolve, type Resolution } from './resolve.ts';
import { RowFlow } from './row-flow.ts';
import type { RunControl } from '../apply/run-control.ts';
import type { Survey } from './survey.ts';

export interface Execution extends Omit<CheckedMapping, 'warnings'> {
  readonly job: LoadJob;
  readonly source: MappedSource;
  readonly survey: Survey;
  readonly client: DataverseClient;
  readonly control: RunControl;
  readonly requests: RequestRecord[];
  readonly run: StoredRun & { readonly resumed: boolean; readonly abandoned?: StoredRun };
  readonly warnings: readonly string[];
  readonly warn: (warning: string) => void;
}

/** Carries a surveyed run, new or resumed, to the end of its journal. */
export async function execute(execution: Execution): Promise<void> {
  const { job, run, control } = execution;
  // A new run that is refused leaves no journal. A resumed one has writes to account for first.
  const resolved = run.resumed ? undefined : await resolveRun(execution);
  if (resolved && !job.dryRun) await job.onStart?.();
  if (run.abandoned && !job.dryRun) await job.onAbandon?.(run.abandoned);
  if (!job.dryRun) await job.onJournal?.(run.name);
  const file = job.dryRun ? undefined : await job.journals.open(run.name);
  const journal = new Journal(run.state, file, execution.requests);
  try {
    await journal.record(
      run.resumed ? { type: 'resume', at: timestamp(execution.client.clock) } : run.state.run,
    );
    let done = false;
    // Recovering may write, and a refusal promises that nothing was written.
    const mayRefuse = run.state.inDoubt.size === 0;
    try {
      if (run.resumed) await recover(execution, journal);
      done = await write(execution, journal, resolved ?? (await resolveRun(execution)));
    } catch (error) {
      if (error instanceof Refusal && mayRefuse) throw error;
      control.fail(error);
    }
    await end(execution, journal, done);
  } finally {
    await journal.close();
  }
}

async function resolveRun(execution: Execution): Promise<Resolution> {
  const { job, source } = execution;
  const { run } = execution.run.state;
  job.onProgress?.({ phase: 'matching' });
  const resolution = await resolve({
    ...execution,
    ids: recordIds(run.runId, run.startedAt),
    state: execution.run.state,
    dryRun: job.dryRun ?? false,
    partial: source.mark !== undefined,
    allowRemovals: job.allowRemovals ?? run.allowRemovals,
    allowCascade: job.allowCascade ?? run.allowCascade,
    overwriteConflicts: job.overwriteConflicts ?? run.overwriteConflicts,
    reviewedRemovals: run.reviewedRemovals,
  });
  resolution.warnings.forEach(execution.warn);
  return resolution;
}

/** Settles the changes that the interrupted run may have sent, as it journalled them. */
async function recover(execution: Execution, journal: Journal): Promise<void> {
  const { job, client, bound } = execution;
  const inDoubt = [...journal.state.inDoubt.values()];
  // A removal is never sent again unchecked: whether it still should be is planned afresh.
  const resend = job.dryRun ? [] : inDoubt.filter(({ purpose }) => purpose !== 'removal');
  await new Applier({
    ...applierOptions(execution, journal),
    plansAgain: true,
    onSettled: () => undefined,
  }).recover(resend);
  execution.control.signal.throwIfAborted();

  const tables = tablesOf(execution);
  for (const [name, changes] of groupBy(journal.state.inDoubt.values(), ({ table }) => table)) {
    const landed = await findLanded(client, tables.get(name) ?? bound.table, changes);
    const fateOf = (change: Change): Fate => ({
      kind: landed.has(change) ? 'written' : 'withdrawn',
    });
    await journal.settle(changes.map((change) => ({ change, fate: fateOf(change) })));
  }
}

/** Whether all the work was done. */
async function write(
  execution: Execution,
  journal: Journal,
  resolution: Resolution,
): Promise<boolean> {
  const { job, bound, control, survey } = execution;
  const { state } = journal;
  const versions = new VersionRecorder(execution.client, journal, tablesOf(execution));
  const createWriter = (plansAgain: boolean, onSettled: ApplierOptions['onSettled']): Writer => {
    const options = { ...applierOptions(execution, journal), plansAgain, onSettled };
    if (job.dryRun) return previewWriter(options, job.onForeseen);
    return new Applier({
      ...options,
      onSettled(settled) {
        versions.note(settled);
        onSettled(settled);
      },
    });
  };
  const onProgress = (): void =>
    job.onProgress?.({
      phase: 'loading',
      done: state.settledRows,
      total: survey.total,
      failed: state.failedRows.length,
      frontier: state.frontier,
    });
  job.observer?.start(layoutOf(execution));
  onProgress();

  const flow = new RowFlow({
    ...resolution,
    journal,
    control,
    dryRun: job.dryRun ?? false,
    maxErrors: job.mapping.maxErrors,
    observer: job.observer,
    hasKey: bound.key.length > 0,
    createWriter,
    onProgress,
  });
  await flow.run(execution.source);
  await versions.finish();
  flow.notices.warnings().forEach(execution.warn);
  if (state.settledRows < survey.total || state.awaitingLinks.size > 0) return false;
  const { scope, removals, matches } = resolution;
  if (!scope || removals.length === 0) return true;
  if (control.stop) return false;

  // A row that was planned again may have found one of these records since.
  const matched = await matches.matchedIds();
  return removeRecords(
    removals.filter(({ id }) => !matched.has(id)),
    { ...execution, scope, createWriter },
  );
}

async function end(execution: Execution, journal: Journal, done: boolean): Promise<void> {
  const { job, control, client, warn, warnings } = execution;
  for (const [table, records] of groupBy(journal.state.lookupRecords.values(), (name) => name)) {
    const verb = job.dryRun ? 'would create' : 'created';
    warn(`createIfMissing ${verb} ${count(records.length, 'record')} in ${table}.`);
  }
  const stop = done
    ? undefined
    : (control.stop ?? {
        reason: 'fault' as const,
        message: 'The source gave fewer rows than before.',
      });
  const { retries } = client;
  await journal
    .record({
      type: 'end',
      finishedAt: timestamp(execution.client.clock),
      stop,
      retries,
      warnings,
      counts: tallyOf(journal.state),
    })
    .catch((error: Error) => warn(`${error.message} A resume will check what it missed.`));
}

function applierOptions(
  execution: Execution,
  journal: Journal,
): Omit<ApplierOptions, 'plansAgain' | 'onSettled'> {
  const { client, control, job } = execution;
  const { batchSize } = job.mapping;
  return { client, control, journal, batchSize, tables: tablesOf(execution) };
}

function tablesOf({ bound }: Execution): Map<string, Table> {
  const tables = [bound.table, ...bound.columns.flatMap(sidesOf).map(({ table }) => table)];
  return new Map(tables.map((table) => [table.logicalName, table]));
}

function layoutOf(execution: Execution): Layout {
  const { bound, source } = execution;
  const fed = groupBy(bound.columns, ({ column }) => column);
  const state = deactivates(bound) && findColumn(bound.table, 'statecode');
  if (state && !fed.has(state)) fed.set(state, []);
  const columns = [...fed].map(([column, feeds]) => ({
    column,
    labels: feeds.map(({ label }) => label),
    positions: feeds.flatMap(({ mapping }) => source.positions.get(mapping.source ?? '') ?? []),
    isKey: bound.key.includes(column),
  }));
  return { tables: tablesOf(execution), columns };
}
