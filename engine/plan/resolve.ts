import { readByIds, wholeRecord, type RecordQuery } from '../dataverse/records/find-records.ts';
import { mappingRefusal } from '../mapping/mapping-problem.ts';
import { updatesRecords } from '../mapping/modes.ts';
import { count } from '../wording.ts';
import { Converter } from './convert.ts';
import { checkExport } from './dynamics-export/check-export.ts';
import { guardRemovals, guardSyncSource } from './guards/sync-guard.ts';
import { resolveLookups } from './lookups/lookups.ts';
import { RowRecords } from './lookups/row-records.ts';
import { Matches } from './matching/matches.ts';
import { repeatedKeyWarnings } from './matching/repeated-keys.ts';
import type { PlanInput } from './plan-input.ts';
import { RowChanges } from './row-changes.ts';
import { RowPlanner } from './row-planner.ts';
import { SyncScope, type RemovalCandidate } from './sync.ts';

/** All that planning a row needs. */
export interface Resolution {
  readonly converter: Converter;
  readonly planner: Pick<RowPlanner, 'plan'>;
  readonly matches: Matches;
  readonly records: RowRecords;
  /** Present for a sync. */
  readonly sync?: {
    readonly scope: SyncScope;
    readonly removals: readonly RemovalCandidate[];
    /** The records that rows stand for. */
    readonly inFile: Set<string>;
  };
}

/** Finds lookup targets, existing records and the records that sync leaves out, in set queries. */
export async function resolve(input: PlanInput): Promise<Resolution> {
  const { bound, survey, client, ids, pending, warn } = input;
  const { mapping, table } = bound;
  const { exported } = survey;
  if (exported) (await checkExport(bound, exported, client)).forEach(warn);
  // Few sources are exports, so a page fetches their planner only for one.
  const forExports = exported && (await import('./dynamics-export/export-planner.ts'));
  const records = new RowRecords(bound, survey, ids, input.run);
  const lookups = await resolveLookups({ survey, client, ids, table, records, pending });
  const converter = new Converter(bound, survey, lookups);
  const faults = converter.constantProblems();
  if (faults.length > 0) throw mappingRefusal(mapping, faults);

  const source = { client, table, overlay: pending };
  const takenIds = new Set(
    (await readByIds({ ...source, columns: [] }, converter.sourceIds())).keys(),
  );
  const changes = new RowChanges(bound, ids);
  const isPartial = input.source.mark !== undefined;
  const columns = [
    ...(updatesRecords(mapping.conflictMode) || isPartial ? changes.columnsToRead : []),
    ...(forExports?.versionColumns(table) ?? []),
  ];
  const deletes = mapping.conflictMode === 'delete';
  const query: RecordQuery = {
    ...source,
    keyColumns: bound.key,
    ...(deletes ? wholeRecord(table) : { columns }),
    withEtags: deletes || exported !== undefined || !mapping.skipUnchanged,
  };

  const scope = mapping.conflictMode === 'sync' ? new SyncScope(bound, query) : undefined;
  const scans = scope !== undefined && !isPartial && !input.removals;
  const needsEveryKey = scans || exported !== undefined || converter.parentsOf !== undefined;
  const keys = await converter.sourceKeys(
    (index) => needsEveryKey || (input.run?.statusOf(index) ?? 'open') === 'open',
  );
  if (scans) guardSyncSource(survey.total, keys);
  else if (scope && !input.removals)
    warn('This is a file of failed rows, so sync removes nothing.');
  const matches = await Matches.resolve(query, keys.keys, scans ? await scope.prepare() : {});
  records.matches = matches;
  const { groups } = matches;
  // An export's rows that share an id fail, and are not applied in order.
  [...matches.warnings, ...repeatedKeyWarnings(exported ? [] : groups, survey.rowNumbers)].forEach(
    warn,
  );

  let sync: Resolution['sync'];
  if (scope) {
    const inFile = await matches.matchedIds();
    for (const id of takenIds) inFile.add(id);
    const removals = scans ? leftOutOf(scope, inFile, input) : (input.removals ?? []);
    sync = { scope, inFile, removals: removals.filter(({ id }) => !inFile.has(id)) };
  }
  const planner = new RowPlanner(bound, changes, takenIds);
  const ofExport =
    forExports && new forExports.ExportPlanner({ ...input, exported, converter, planner, groups });
  return { converter, planner: ofExport ?? planner, matches, records, sync };
}

function leftOutOf(
  scope: SyncScope,
  inFile: ReadonlySet<string>,
  input: PlanInput,
): RemovalCandidate[] {
  const { bound, reviewedRemovals, allowRemovals, warn } = input;
  const all = scope.removals(inFile, warn);
  const reviewed = reviewedRemovals && new Set(reviewedRemovals);
  const leftOut = all.leftOut.filter(({ id }) => reviewed?.has(id) ?? true);
  const unseen = all.leftOut.length - leftOut.length;
  if (unseen > 0) warn(`Sync kept ${count(unseen, 'record')} that Review had not shown.`);
  guardRemovals(bound, { ...all, leftOut }, allowRemovals);
  return leftOut.map(({ id, fields }) => ({ id, key: fields }));
}
