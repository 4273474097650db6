import type { LoadHeader, PlannedLoad } from '../changes/change-set.ts';
import { isLoopback } from '../dataverse/address.ts';
import type { DataverseClient, Environment } from '../dataverse/client.ts';
import { LiveCatalog } from '../dataverse/metadata/catalog.ts';
import { findColumn, type Table } from '../dataverse/metadata/table.ts';
import { describeRun, runsIn, type StoredRun } from '../journal/earlier-run.ts';
import type { RunState } from '../journal/run-state.ts';
import { locked } from '../journal/store.ts';
import { withLimits, type Mapping } from '../mapping/mapping.ts';
import { parseMapping } from '../mapping/parse-mapping.ts';
import { Refusal } from '../refusal.ts';
import { JobContext } from './context.ts';
import { execute, newRun, notBegun, type OpenRun } from './execute.ts';
import type { ApplyJob, LoadOutcome } from './job.ts';
import { foresee } from './preview.ts';
import { findEarlierRun } from './resuming.ts';

/** A reviewed load that has passed every check, and is ready to be written. */
export interface OpenApply {
  /** The outcome of the run that has applied it already. Nothing is left to write. */
  readonly finished?: LoadOutcome;
  /** Of the run that applies it, or has. */
  readonly state: RunState;
  preview(): Promise<LoadOutcome>;
  /** @param earlier The runs of a plan's earlier steps. */
  execute(earlier?: readonly RunState[]): Promise<LoadOutcome>;
}

/**
 * Writes a load that has been reviewed, and nothing else. It carries on a run of that load which
 * was stopped, and writes nothing for one that has finished. It throws as `runLoad` does.
 */
export function applyLoad(job: ApplyJob, load: PlannedLoad): Promise<LoadOutcome> {
  return locked(job.journals, () => applyUnderLock(job, load, false));
}

/** What `applyLoad` would do if no record had drifted. */
export function previewApply(job: ApplyJob, load: PlannedLoad): Promise<LoadOutcome> {
  return applyUnderLock(job, load, true);
}

export async function applyUnderLock(
  job: ApplyJob,
  load: PlannedLoad,
  dryRun: boolean,
): Promise<LoadOutcome> {
  const context = new JobContext(job, mappingOf(load, job));
  let open: OpenApply;
  try {
    open = await openApply(job, load, context, dryRun);
  } catch (error) {
    if (!context.isCancel(error)) throw error;
    return notBegun(load.header.facts, context, context.control.stop, dryRun);
  }
  return open.finished ?? (dryRun ? open.preview() : open.execute());
}

export function mappingOf({ header }: PlannedLoad, limits: Partial<ApplyJob> = {}): Mapping {
  return withLimits(parseMapping(header.facts.mapping), limits);
}

export async function openApply(
  job: ApplyJob,
  load: PlannedLoad,
  context: JobContext,
  dryRun: boolean,
): Promise<OpenApply> {
  const { header } = load;
  const { id, facts, layout } = header;
  const { client, warn } = context;
  const mapping = mappingOf(load, job);
  await guardEnvironment(header, job.environment, client);
  const own = await ownRun(job, id);
  const isUndone = own?.state.undo !== undefined;
  if (own && !isUndone && own.state.finished) {
    const { runId, startedAt } = own.state.run;
    warn(
      `This change set was applied by the run that started at ${startedAt}. Nothing more was written.`,
    );
    const finished =
      job.unfinished === 'resume'
        ? await context.outcome(own.state, {
            dryRun,
            layout,
            journal: dryRun ? undefined : own.name,
          })
        : await notBegun(facts, context, undefined, dryRun, runId);
    const outcome = (): Promise<LoadOutcome> => Promise.resolve(finished);
    return { finished, state: own.state, preview: outcome, execute: outcome };
  }

  header.warnings.forEach(warn);
  let run: OpenRun;
  if (own && !isUndone) {
    if (job.unfinished !== 'resume') warn(`${describeRun(own.state)}. This run carries it on.`);
    run = { ...own, isResumed: true };
  } else {
    const unfinished = job.unfinished === 'restart' ? 'restart' : undefined;
    const following = { ...job, mapping, unfinished, dryRun } as const;
    const earlier = await findEarlierRun(following, facts.source.partial ?? false, warn);
    const identity = { runId: own ? crypto.randomUUID() : id, startedAt: context.now() };
    run = newRun(
      { ...facts, ...identity, environmentUrl: job.environment.url, reviewed: id },
      earlier,
    );
  }
  const catalog = new LiveCatalog(client);
  const tables = await liveTables(header, catalog, client);
  return {
    state: run.state,
    preview: () => foresee(load, run.state, context, mapping),
    execute: (earlier) => execute({ job, context, mapping, catalog, tables, run, load, earlier }),
  };
}

/** The latest run that applied the load. */
async function ownRun(
  { journals, unfinished }: ApplyJob,
  id: string,
): Promise<StoredRun | undefined> {
  for await (const own of runsIn(journals, ({ reviewed }) => reviewed === id)) {
    if (own.state.undo && unfinished !== 'restart') {
      const reason = `This change set was applied at ${own.state.run.startedAt}, and that run has been undone.`;
      throw new Refusal('RESUME', `${reason} Run with --restart to apply it again.`, { reason });
    }
    return own;
  }
  return undefined;
}

/** An environment has an address with `api` in it, and this machine has several names. */
function canonical(url: string): string {
  const address = new URL(url);
  return isLoopback(address) ? `localhost:${address.port}` : address.host.replace('.api.', '.');
}

async function guardEnvironment(
  { facts, organizationId }: LoadHeader,
  { url }: Environment,
  client: DataverseClient,
): Promise<void> {
  const refuse = (why: string): never => {
    throw new Refusal(
      'CHANGE_SET',
      `This change set was planned in ${facts.environmentUrl}, ${why} Its ids and old values hold only there. Review the load again in the environment that it is for.`,
    );
  };
  if (canonical(facts.environmentUrl) !== canonical(url))
    refuse(`and cannot be applied to ${url}.`);
  if ((await client.organizationId()) !== organizationId) {
    refuse('which is now the address of another organization.');
  }
}

/** Names come from the environment, and not from the change set, which anyone may have written. */
async function liveTables(
  { layout, counts, facts }: LoadHeader,
  catalog: LiveCatalog,
  { gateway }: DataverseClient,
): Promise<Map<string, Table>> {
  const tables = new Map<string, Table>();
  for (const { entitySet, columns } of layout.tables) {
    const table = await catalog.table(entitySet);
    const lost = columns.find(({ name, type }) => table && findColumn(table, name)?.type !== type);
    if (!table || lost) {
      const what = lost ? `The column ${lost.name} of ${entitySet}` : `The table ${entitySet}`;
      throw new Refusal(
        'CHANGE_SET',
        `${what} has been removed or replaced since ${facts.source.name} was reviewed. Review it again.`,
      );
    }
    tables.set(table.logicalName, table);
  }
  const [loaded] = tables.values();
  for (const action of ['update', 'delete'] as const) {
    const obstacle = loaded && counts[action] && (await gateway.obstacle?.(action, loaded));
    if (obstacle) throw new Refusal('CHANGE_SET', obstacle);
  }
  return tables;
}
