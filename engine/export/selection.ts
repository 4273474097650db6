// The records and columns that an export of a table is to have.
import { PAGE_SIZE, type DataverseClient } from '../dataverse/client.ts';
import { DataverseError } from '../dataverse/dataverse-error.ts';
import type { Catalog } from '../dataverse/metadata/catalog.ts';
import type { Column, Table } from '../dataverse/metadata/table.ts';
import { partialSight, readPrivileges } from '../dataverse/privileges.ts';
import { readByIds } from '../dataverse/records/find-records.ts';
import type { StoredRecord } from '../dataverse/records/record.ts';
import { userTimeZone } from '../dataverse/user-zone.ts';
import { noSuchTable } from '../mapping/bind-mapping.ts';
import { Refusal } from '../refusal.ts';
import { knownZones, offsetAt } from '../values/dates/time-zone.ts';
import { count, nearestHint, quote } from '../wording.ts';
import { chooseColumns } from './choose-columns.ts';
import { checkFilter, explainFilterFault } from './records/check-filter.ts';
import { countRecords, type RecordCount } from './records/count.ts';
import { IdSet } from './records/id-set.ts';
import { LookupNames } from './records/lookup-names.ts';
import { firstOf, type Blocks } from './records/ordered-read.ts';
import { firstOfTable, readTable } from './records/read-table.ts';
import { readViewAmong } from './records/read-view.ts';
import { readViewEitherWay } from './records/read-view-by-id.ts';
import { ViewQuery } from './records/view-query.ts';
import { findView, listViews, type View } from './views.ts';

export interface TableRequest {
  readonly entitySet: string;
  /** A system or personal view's name or id. It gives the records, their order and the columns. */
  readonly view?: string;
  /** Logical names. They replace a view's columns. */
  readonly columns?: readonly string[];
  /** OData. With a view, a record has to match both. */
  readonly filter?: string;
  /** An IANA name. The default is the zone in the user's personal options. */
  readonly timeZone?: string;
  /** No records, and only columns that a new record can be given. */
  readonly template?: boolean;
}

export interface Selection {
  readonly table: Table;
  readonly view?: View;
  readonly columns: readonly Column[];
  readonly timeZone: string;
  readonly isTemplate: boolean;
  /** No view and no filter leaves records out. */
  readonly isWholeTable: boolean;
  /** Reading the records can add to them. */
  readonly warnings: readonly string[];
  /** Counts exactly up to `most`, which is one page unless given. `describeCount` puts it in words. */
  count(most?: number): Promise<RecordCount>;
  /** The start of `records()`, without reading the rest. */
  first(most: number): Promise<readonly StoredRecord[]>;
  /** Each call reads them anew. No block is empty. */
  records(): AsyncIterable<readonly StoredRecord[]>;
  /** Chosen or not. One that is not in the view lacks the columns of related tables. */
  byIds(ids: readonly string[]): Promise<Map<string, StoredRecord>>;
}

interface SelectionContext {
  readonly client: DataverseClient;
  readonly catalog: Catalog;
  readonly onWarning?: (warning: string) => void;
}

/** Refuses an unknown table, view, column or time zone, with the nearest name. */
export async function openSelection(
  request: TableRequest,
  { client, catalog, onWarning }: SelectionContext,
): Promise<Selection> {
  const warnings: string[] = [];
  const warn = (warning: string): void => {
    if (warnings.includes(warning)) return;
    warnings.push(warning);
    onWarning?.(warning);
  };
  const isTemplate = request.template === true;
  const filter = request.filter?.trim() || undefined;
  if (isTemplate && filter) {
    throw new Refusal(
      'USAGE',
      'A template has no records, so it takes no filter. Leave out one of the two.',
    );
  }
  const givenZone = request.timeZone === undefined ? undefined : checkedZone(request.timeZone);
  const table = await catalog.table(request.entitySet);
  if (!table) throw new Refusal('USAGE', await noSuchTable('The name', request.entitySet, catalog));
  const stored =
    request.view === undefined
      ? undefined
      : findView(await listViews(client, table), request.view, table);
  const view = stored && new ViewQuery(stored, table);
  const names = request.columns;
  const columns = await chooseColumns({ client, catalog, table, names, view, isTemplate, warn });
  if (filter) await checkFilter(client, table, filter);

  const [timeZone, held] = await Promise.all([
    givenZone ?? userTimeZone(client),
    isTemplate ? undefined : readPrivileges(client, table, []),
  ]);
  if (!timeZone && columns.some((it) => it.type === 'datetime' && it.behavior === 'UserLocal')) {
    warn('Dataverse does not tell your time zone, so times are in UTC.');
  }
  const sees = held && partialSight(table, held);
  if (sees) warn(`${sees}. The export leaves out the others.`);
  if (view?.top && !isTemplate) {
    warn(
      `The view ${quote(view.name)} shows only its first ${count(view.top, 'row')}, and so does the export.`,
    );
  }

  const read = { client, table, columns, filter, warn };
  const lookupNames = new LookupNames(client, catalog);
  const explain = (error: unknown): never => {
    throw explainFilterFault(error, table, filter);
  };

  /** FetchXML and OData do not mix in one query, so the filter's ids are read first. */
  async function* ofView(view: ViewQuery, wanted: readonly Column[], pageSize?: number): Blocks {
    const matching = filter && new IdSet();
    if (matching) {
      for await (const records of explained(readTable({ ...read, columns: [] }), explain)) {
        for (const { id } of records) matching.add(id);
      }
      if (matching.size === 0) return;
    }
    const blocks = readViewEitherWay(
      { ...read, view, columns: wanted },
      matching ? undefined : pageSize,
    );
    for await (const records of explained(blocks, (error) => refuseView(error, view))) {
      yield matching ? records.filter(({ id }) => matching.has(id)) : records;
    }
  }

  async function* blocksOf(wanted: readonly Column[], pageSize?: number): Blocks {
    if (isTemplate) return;
    const blocks = view
      ? ofView(view, wanted, pageSize)
      : explained(readTable({ ...read, columns: wanted }), explain);
    for await (const records of blocks) {
      if (records.length > 0) yield await lookupNames.fill(records, wanted);
    }
  }

  const isWholeTable = !view && !filter && !isTemplate;
  return {
    ...{ table, view: stored, columns, isTemplate, isWholeTable, warnings },
    timeZone: timeZone ?? 'UTC',
    records: () => blocksOf(columns),
    async byIds(ids) {
      const own = columns.filter(({ name }) => !name.includes('.'));
      const found = await readByIds({ client, table, columns: own }, ids);
      if (view && own.length < columns.length) {
        for await (const records of readViewAmong({ ...read, view }, [...found.keys()]))
          for (const record of records) found.set(record.id, record);
      }
      const named = await lookupNames.fill([...found.values()], columns);
      return new Map(named.map((record) => [record.id, record]));
    },
    count: (most = PAGE_SIZE) =>
      countRecords({
        ...{ client, table, filter, most },
        isPlainQuery: !view && !isTemplate,
        isAllRecords: isWholeTable && !sees,
        ids: () => blocksOf([], most > PAGE_SIZE ? undefined : PAGE_SIZE),
      }).catch(explain),
    async first(most) {
      if (most < 1) return [];
      if (!view && !isTemplate && most <= PAGE_SIZE) {
        return lookupNames.fill(await firstOfTable(read, most).catch(explain), columns);
      }
      return firstOf(blocksOf(columns, Math.min(most, PAGE_SIZE)), most);
    },
  };
}

async function* explained<Item>(
  items: AsyncIterable<Item>,
  explain: (error: unknown) => never,
): AsyncGenerator<Item> {
  try {
    yield* items;
  } catch (error) {
    explain(error);
  }
}

function refuseView(error: unknown, { name }: ViewQuery): never {
  if (!(error instanceof DataverseError) || error.kind !== 'refused') throw error;
  throw new Refusal('USAGE', `Dataverse cannot run the view ${quote(name)}: ${error.message}`, {
    cause: error,
  });
}

function checkedZone(name: string): string {
  try {
    offsetAt(name, 0);
    return name;
  } catch {
    const zones = knownZones();
    const ofCity = zones.find((zone) => zone.toLowerCase().endsWith(`/${name.toLowerCase()}`));
    const hint = nearestHint(name, ofCity ? [ofCity] : zones);
    throw new Refusal('USAGE', `${quote(name)} is not an IANA time zone.${hint}`);
  }
}
