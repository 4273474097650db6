import type { DataverseClient } from '../dataverse/client.ts';
import type { LiveCatalog } from '../dataverse/metadata/catalog.ts';
import { readByIds } from '../dataverse/records/find-records.ts';
import type { BoundMapping } from '../mapping/bind-mapping.ts';
import { mappingRefusal } from '../mapping/mapping-problem.ts';
import { updatesRecords } from '../mapping/modes.ts';
import type { Change } from '../changes/change.ts';
import { Converter } from './convert.ts';
import { checkExport } from './dynamics-export/check-export.ts';
import type { Allowances } from '../jobs/job.ts';
import type { RunState } from '../journal/run-state.ts';
import { passesByRow } from './dependency-order.ts';
import { resolveLookups } from './lookups/lookups.ts';
import { RowRecords } from './lookups/row-records.ts';
import { Matches } from './matching/matches.ts';
import { repeatedKeyWarnings } from './matching/repeated-keys.ts';
import { Planner } from './row-planner.ts';
import type { RecordIds } from './record-ids.ts';
import { countCascade, guardCascade } from './removal/cascade.ts';
import { guardSyncSource, SyncScope } from './sync.ts';
import type { Survey } from './survey.ts';

export interface ResolveInput extends Allowances {
  readonly bound: BoundMapping;
  readonly survey: Survey;
  readonly client: DataverseClient;
  readonly catalog: LiveCatalog;
  readonly ids: RecordIds;
  readonly state: RunState;
  readonly dryRun: boolean;
  /** A file of failed rows is a part of some source, so what it leaves out means nothing. */
  readonly partial: boolean;
}

/** All that planning a row needs, with every guard passed. */
export interface Resolution {
  readonly converter: Converter;
  readonly planner: Pick<Planner, 'plan'>;
  readonly matches: Matches;
  /** Present where rows can point at rows of the same file. */
  readonly links?: { readonly passes: Int32Array; readonly records: RowRecords };
  /** Present for a sync that may remove. */
  readonly scope?: SyncScope;
  readonly removals: readonly Change[];
  readonly warnings: readonly string[];
}

/** Finds lookup targets, existing records and sync's removals. It only reads. */
export async function resolve(input: ResolveInput): Promise<Resolution> {
  const { bound, survey, client, ids } = input;
  const { mapping, table } = bound;
  const { exported } = survey;
  const warnings = exported ? await checkExport(bound, exported, client) : [];
  // Few sources are exports, so a page fetches their planner only for one.
  const forExports = exported && (await import('./dynamics-export/export-planner.ts'));
  const records = new RowRecords(bound, survey, ids, input.state);
  const lookups = await resolveLookups({ survey, client, ids, table, records });
  const converter = new Converter(bound, survey, lookups);
  const faults = converter.constantProblems();
  if (faults.length > 0) throw mappingRefusal(mapping, faults);

  const takenIds = new Set(
    (await readByIds({ client, table, columns: [] }, converter.sourceIds())).keys(),
  );
  const planner = new Planner(bound, ids, takenIds);
  const sourceKeys = await converter.sourceKeys();
  const deletes = mapping.conflictMode === 'delete';
  const needsOld = deletes || updatesRecords(mapping.conflictMode) || input.partial;
  const columns = [
    ...(needsOld ? planner.columnsToRead : []),
    ...(forExports?.versionColumns(table) ?? []),
  ];
  const withEtags = deletes || exported !== undefined;
  const query = { client, table, keyColumns: bound.key, columns, withEtags };

  let scope: SyncScope | undefined;
  if (mapping.conflictMode === 'sync' && input.partial) {
    warnings.push('This is a file of failed rows, so sync removes nothing.');
  } else if (mapping.conflictMode === 'sync') {
    guardSyncSource(survey.total, sourceKeys);
    scope = new SyncScope(bound, query);
  }
  const options = { ...(await scope?.prepare()), dryRun: input.dryRun };
  const matches = await Matches.resolve(query, sourceKeys.keys, options);
  const { groups } = matches;
  // An export's rows that share an id fail, and are not applied in order.
  warnings.push(
    ...matches.warnings,
    ...repeatedKeyWarnings(exported ? [] : groups, survey.rowNumbers),
  );

  const named = scope ? await matches.matchedIds() : new Set<string>();
  for (const id of takenIds) named.add(id);
  const removals = scope?.removals(named, input, (text) => warnings.push(text)) ?? [];
  if (deletes) planner.deletable = deletableIn(matches, input);
  const deleted = [
    ...planner.deletable,
    ...removals.filter(({ action }) => action === 'delete').map(({ id }) => id),
  ];
  const cascade = await countCascade(client, input.catalog, table.logicalName, deleted);
  warnings.push(...guardCascade(cascade, mapping.conflictMode, input.allowCascade));

  records.matches = matches;
  const { parentsOf } = converter;
  const links = parentsOf && { passes: await passesByRow(survey.total, parentsOf), records };
  const ofExport =
    forExports && new forExports.ExportPlanner({ ...input, exported, converter, planner, groups });
  return { converter, planner: ofExport ?? planner, matches, links, scope, removals, warnings };
}

function deletableIn(matches: Matches, input: ResolveInput): Set<string> {
  const reviewed = input.reviewedRemovals && new Set(input.reviewedRemovals);
  const ids = input.survey.rowNumbers.flatMap((_, index) =>
    input.state.isSettled(index) ? [] : (matches.idAt(index) ?? []),
  );
  return new Set(ids.filter((id) => reviewed?.has(id) ?? true));
}
