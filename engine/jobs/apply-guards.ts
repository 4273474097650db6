// What may have changed around a load between its review and its apply.
import type { LoadHeader } from '../changes/change-set.ts';
import { isLoopback } from '../dataverse/address.ts';
import type { DataverseClient, Environment } from '../dataverse/client.ts';
import type { LiveCatalog } from '../dataverse/metadata/catalog.ts';
import { findColumn, type Table } from '../dataverse/metadata/table.ts';
import { runsIn } from '../journal/earlier-run.ts';
import type { RunEntry } from '../journal/entry.ts';
import { Refusal } from '../refusal.ts';
import type { ApplyJob } from './job.ts';

/** An environment has an address with `api` in it, and this machine has several names. */
function canonical(url: string): string {
  const address = new URL(url);
  return isLoopback(address) ? `localhost:${address.port}` : address.host.replace('.api.', '.');
}

export async function guardEnvironment(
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
export async function liveTables(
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

/** An insert has no key by which its check could find the records of another run. */
export async function guardInsertedSince(
  { journals, environment, otherSteps = [] }: ApplyJob,
  { id, plannedAt, facts: { mapping, source } }: LoadHeader,
): Promise<void> {
  if (mapping.conflictMode !== 'insert') return;
  const isRepeat = (run: RunEntry): boolean =>
    run.startedAt >= plannedAt &&
    run.environmentUrl === environment.url &&
    run.source.fingerprint === source.fingerprint &&
    run.mapping.targetEntitySet === mapping.targetEntitySet &&
    ![id, ...otherSteps].includes(run.reviewed ?? '');
  for await (const { state } of runsIn(journals, isRepeat)) {
    if (!state.mayHaveWrittenRows || state.undo?.finished) continue;
    const reason = `Since this change set was planned, the run that started at ${state.run.startedAt} has inserted the same rows.`;
    const advice = 'Undo that run, or run with --restart to create them again.';
    throw new Refusal('UNFINISHED_RUN', `${reason} ${advice}`, { reason });
  }
}
