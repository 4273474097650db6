import type { PlannedLoad } from '../changes/change-set.ts';
import { locked } from '../journal/store.ts';
import { checkStructure } from '../mapping/check-mapping.ts';
import { JobContext } from './context.ts';
import { notBegun } from './execute.ts';
import type { LoadJob, LoadOutcome } from './job.ts';
import { OpenLoad } from './open-load.ts';
import { findEarlierRun } from './starting-over.ts';

/** What a load would do, and the changes that do exactly that. Close them once they are spent. */
export interface Preview extends LoadOutcome {
  /** Absent when it was cancelled, or is of a run that has finished. */
  readonly load?: PlannedLoad;
}

/** Plans a load and writes nothing, to Dataverse or to the journal. It throws as `runLoad` does. */
export function previewLoad(job: LoadJob): Promise<Preview> {
  return withOpenLoad(job, true, async (open) => {
    const load = await open.plan();
    await job.onPlanned?.(load);
    return { ...(await open.preview(load)), load };
  });
}

/**
 * Plans a load and applies it. Once anything may have been written it gives a result, however it
 * ends. Before that it throws: a `Refusal` for a job that is wrong, and a `DataverseError` when the
 * environment cannot be used.
 */
export async function runLoad(job: LoadJob): Promise<LoadOutcome> {
  checkStructure(job.mapping);
  return locked(job.journals, () => planAndApply(job));
}

/** For a caller that holds the lock. */
export function planAndApply(job: LoadJob): Promise<LoadOutcome> {
  return withOpenLoad(job, false, async (open) => {
    const load = await open.plan();
    try {
      await job.onPlanned?.(load);
      return await open.execute(load);
    } finally {
      await load.close();
    }
  });
}

/**
 * Lets `change` rewrite a mapping's source, unless a run is reading it or an unfinished insert
 * still needs it as it is.
 */
export async function changeSource(
  job: Omit<LoadJob, 'file'>,
  change: () => Promise<void>,
): Promise<void> {
  checkStructure(job.mapping);
  await locked(job.journals, async () => {
    const here = await new JobContext(job, job.mapping).environmentId();
    await findEarlierRun({ ...job, here }, false, () => undefined);
    await change();
  });
}

async function withOpenLoad(
  job: LoadJob,
  dryRun: boolean,
  work: (open: OpenLoad) => Promise<Preview>,
): Promise<Preview> {
  const context = new JobContext(job, job.mapping);
  let open: OpenLoad | undefined;
  try {
    open = await OpenLoad.open(job, context, dryRun);
    return await (open.finished(dryRun) ?? work(open));
  } catch (error) {
    if (!context.isCancel(error)) throw error;
    const source = {
      name: '',
      fingerprint: '',
      total: open?.total ?? 0,
      headers: [],
      conventions: {},
    };
    const mapping = { ...job.mapping, notifyUrl: undefined };
    const facts = { environmentUrl: job.environment.url, primaryId: '', mapping, source };
    return notBegun(facts, context, context.control.stop, dryRun);
  }
}
