import { timestamp } from '../clock.ts';
import { LATEST_LANDING_MS, type Environment } from '../dataverse/client.ts';
import type { RequestRecord } from '../dataverse/gateway.ts';
import { LiveCatalog } from '../dataverse/metadata/catalog.ts';
import type { Table } from '../dataverse/metadata/table.ts';
import { parseMapping } from '../mapping/parse-mapping.ts';
import { Refusal } from '../refusal.ts';
import { listSome, quote } from '../wording.ts';
import type { Change } from '../changes/change.ts';
import { connectRun } from '../plan/connect-run.ts';
import type { LoadJob } from './job.ts';
import { latestRun, type StoredRun } from '../journal/earlier-run.ts';
import { Journal } from '../journal/journal.ts';
import type { JournalStore } from '../journal/store.ts';
import type { UndoState } from '../journal/undo-state.ts';
import { problemMessage } from '../changes/problem.ts';
import { RunControl, type Stop } from '../apply/run-control.ts';
import { applyUndo } from '../undo/apply-undo.ts';
import { Effects } from '../undo/effects.ts';
import type { Left } from '../undo/classify.ts';
import { planUndo, type UndoPlan, type UndoPlanOptions } from '../undo/plan-undo.ts';

export interface UndoJob extends Pick<LoadJob, 'maxAttempts' | 'signal' | 'onProgress'> {
  readonly environment: Environment;
  readonly journals: JournalStore;
  /** A run's id, or its start. Without one, the latest run. */
  readonly runId?: string;
  /** Plan the undo and write nothing. */
  readonly dryRun?: boolean;
  /** The ids of the records that a preview showed. No other is written to. */
  readonly previewed?: ReadonlySet<string>;
}

export interface UndoResult {
  /** The run that is taken back. */
  readonly runId: string;
  readonly dryRun: boolean;
  readonly deleted: number;
  readonly restored: number;
  readonly left: readonly Pick<Left, 'id' | 'reason'>[];
  /** Records whose delete or restore Dataverse refused. Each has an entry in `errors`. */
  readonly failed: number;
  readonly errors: readonly { readonly id: string; readonly message: string }[];
  /** Why the undo is unfinished; `null` when it is not. */
  readonly stopped: Stop | null;
  readonly warnings: readonly string[];
}

export interface UndoOutcome {
  readonly result: UndoResult;
  readonly run: StoredRun;
  readonly left: readonly Left[];
  /** The restores and deletes: those planned in a dry run, else those written or refused. */
  readonly changes: readonly Change[];
  readonly tables: ReadonlyMap<string, Table>;
}

/**
 * Takes a run back, or with `dryRun` says what that would do. Calling it again carries on an undo
 * that was stopped, and tries once more what was left. It throws only before any write.
 */
export async function runUndo(job: UndoJob): Promise<UndoOutcome> {
  // A preview needs the lock too: a run that is under way has no end to go back from.
  const unlock = await job.journals.lock();
  try {
    return await undoRun(job, await runToUndo(job));
  } catch (cause) {
    if (!job.signal?.aborted) throw cause;
    throw new Error('The undo was cancelled before it wrote anything.', { cause });
  } finally {
    await unlock();
  }
}

async function runToUndo({ journals, environment, runId }: UndoJob): Promise<StoredRun> {
  const wanted = runId?.toLowerCase();
  const run = await latestRun(journals, undefined, (it) => it.runId.startsWith(wanted ?? ''));
  if (!run || wanted === '') {
    const which = runId === undefined ? 'no run' : `no run ${quote(runId)}`;
    throw new Refusal(
      'UNDO',
      `This mapping has ${which} to undo. "dvload history" lists its runs.`,
    );
  }
  const { environmentUrl } = run.state.run;
  if (environmentUrl !== environment.url) {
    throw new Refusal(
      'UNDO',
      `Run ${run.state.run.runId} wrote to ${environmentUrl}, not to ${environment.url}. Give that environment with --env, or another run with --run.`,
    );
  }
  return run;
}

async function undoRun(job: UndoJob, run: StoredRun): Promise<UndoOutcome> {
  const { state } = run;
  const mapping = parseMapping(state.run.mapping);
  const control = new RunControl(job.signal);
  const requests: RequestRecord[] = [];
  const client = connectRun({ ...job, mapping }, control, requests);

  job.onProgress?.({ phase: 'matching' });
  await client.read('WhoAmI');
  const catalog = new LiveCatalog(client);
  const effects = await Effects.read(job.journals, run.name, { client, catalog });
  const options = {
    client,
    catalog,
    effects,
    runFlaws: state.run.flaws,
    previewed: job.previewed,
  };
  const open = [...effects.byId.values()].filter(({ id }) => !state.undo?.done.has(id));
  const plan = await planUndo(open, options);
  const changes = [...plan.restores, ...plan.deletes.flat()];
  await refuseObstacles([...changes, ...plan.unlinks], options);
  const warnings = warningsOf(run, plan, options);
  const outcome = (counts: UndoCounts, left: readonly Left[], rest: Rest): UndoOutcome => ({
    result: {
      runId: state.run.runId,
      dryRun: job.dryRun ?? false,
      ...counts,
      left: left.map(({ id, reason }) => ({ id, reason })),
      failed: rest.errors.length,
      ...rest,
      warnings,
    },
    run,
    left,
    changes: job.dryRun
      ? changes
      : changes.filter(({ id }) => state.undo?.done.has(id) || state.undo?.failed.has(id)),
    tables: effects.tables,
  });
  if (job.dryRun) {
    const counts = { deleted: plan.deletes.flat().length, restored: plan.restores.length };
    return outcome(counts, plan.left, { errors: [], stopped: null });
  }

  const journal = new Journal(state, await job.journals.open(run.name), requests);
  try {
    await journal.record({ type: 'undo', at: timestamp(client.clock) });
    const undo = state.undo as UndoState;
    const [left, doneBefore] = [new Map<string, Left>(), undo.done.size];
    const onProgress = (): void =>
      job.onProgress?.({
        phase: 'undoing',
        done: undo.done.size - doneBefore,
        total: changes.length,
      });
    onProgress();
    const work = { ...options, journal, undo, control, left, onProgress };
    const stop = await applyUndo(plan, { ...work, batchSize: mapping.batchSize }).then(
      () => undefined,
      (error: unknown) => (control.fail(error), control.stop),
    );
    const errors = [...undo.failed].map(([id, problem]) => ({
      id,
      message: problemMessage(problem),
    }));
    const counts = { ...undo.counts };
    await journal
      .record({
        type: 'undo-end',
        finishedAt: timestamp(client.clock),
        stop,
        ...counts,
        left: left.size,
        failed: errors.length,
      })
      .catch((error: Error) => warnings.push(error.message));
    return outcome(counts, [...left.values()], { errors, stopped: stop ?? null });
  } finally {
    await journal.close();
  }
}

type UndoCounts = Pick<UndoResult, 'deleted' | 'restored'>;
type Rest = Pick<UndoResult, 'errors' | 'stopped'>;

async function refuseObstacles(
  changes: readonly Change[],
  { client, effects }: UndoPlanOptions,
): Promise<void> {
  for (const [name, table] of effects.tables) {
    const actions = changes.flatMap((change) => (change.table === name ? change.action : []));
    for (const action of new Set(actions)) {
      const obstacle = await client.gateway.obstacle?.(action, table);
      if (obstacle) throw new Refusal('UNDO', obstacle);
    }
  }
}

function warningsOf({ state }: StoredRun, plan: UndoPlan, options: UndoPlanOptions): string[] {
  const { client, effects } = options;
  const warnings: [boolean, string][] = [
    [
      state.undo?.finished === true,
      'This run has been undone before. Only what was left then is looked at again.',
    ],
    [state.isResumable, 'This run is unfinished. Once it is undone, it can no longer be resumed.'],
    [
      client.clock.now() - effects.lastUnansweredAt < LATEST_LANDING_MS,
      'A request of this run got no answer, and may still land. Undo the run once more in three minutes.',
    ],
    [
      client.gateway.flaws?.dropsEtags === true,
      'This host cannot send an ETag, so an edit that is made during the undo may be lost.',
    ],
    [
      [...effects.byId.values()].some(({ table }) => effects.tables.get(table)?.refusesEtags),
      'The table takes no ETag, so an edit that is made during the undo may be lost.',
    ],
    [
      plan.unread.length > 0,
      `Related records in ${listSome(plan.unread)} could not be looked for, and may be deleted or unlinked.`,
    ],
  ];
  return warnings.flatMap(([applies, text]) => (applies ? text : []));
}
