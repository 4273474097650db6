import type { Change } from '../../changes/change.ts';
import type { DataverseClient } from '../../dataverse/client.ts';
import type { Table } from '../../dataverse/metadata/table.ts';
import { sureToken } from '../../dataverse/records/key.ts';
import { keyOf, primaryIdColumn } from '../../dataverse/records/record.ts';
import { visitAll } from '../../event-loop.ts';
import type { LookupSide } from '../../mapping/bind-mapping.ts';
import type { Cell } from '../../source/cell.ts';
import { shownText } from '../../values/cell-text.ts';
import { isGuid } from '../../values/guid.ts';
import type { Reading } from '../../values/value.ts';
import type { PendingChanges } from '../pending-changes.ts';
import type { RecordIds } from '../../changes/record-ids.ts';
import type { Input } from '../column-survey.ts';
import type { Survey } from '../survey.ts';
import { FileRows } from './file-rows.ts';
import { LookupIndex } from './lookup-index.ts';
import {
  entriesFor,
  readLookup,
  storedEntry,
  takesFirst,
  type LookupPlace,
  type LookupReading,
} from './read-lookup.ts';
import type { RowRecords } from './row-records.ts';

/** Readers of lookup cells, by their column's target. */
export type Lookups = ReadonlyMap<string, (cell: Cell) => LookupReading>;

export interface LookupOptions {
  readonly survey: Survey;
  readonly client: DataverseClient;
  readonly ids: RecordIds;
  /** The table that is loaded. */
  readonly table: Table;
  readonly records: RowRecords;
  readonly pending: PendingChanges;
  /** Creates of an earlier run that may yet land. */
  readonly underWay: readonly Change[];
}

/** Finds the records behind every distinct lookup value, in set queries. */
export async function resolveLookups(options: LookupOptions): Promise<Lookups> {
  const { survey, client, ids, table, records, pending, underWay } = options;
  const places = new Map<string, Pick<LookupPlace, 'index' | 'fileRows'>>();
  async function placeFor(side: LookupSide, read: LookupPlace['read']): Promise<LookupPlace> {
    const name = `${side.table.logicalName}.${side.keyColumn.name}`;
    const series = places.size + 1;
    const sentIds = new Map(
      underWay.flatMap(({ table: to, id, values }) => {
        const key = to === side.table.logicalName && keyOf([side.keyColumn], values);
        return key ? [[sureToken(key), id] as const] : [];
      }),
    );
    const idFor = (token: string, at: number): string => sentIds.get(token) ?? ids(series, at);
    const shared = places.get(name) ?? {
      index: new LookupIndex({ client, overlay: pending }, side, idFor),
      fileRows: side.table === table ? await FileRows.by(survey, side.keyColumn) : undefined,
    };
    places.set(name, shared);
    return { ...side, ...shared, read, isDeferred: pending.hides(side.table, side.keyColumn) };
  }

  const readers = new Map<string, (cell: Cell) => LookupReading>();
  const mayFail = new Set<LookupIndex>();
  for (const input of survey.inputs) {
    if (!input.lookup) continue;
    const cells = survey.lookupCells.get(input.mapping.target) ?? [];
    const picked = pickedIds(input, survey.exported ? cells : []);
    const [byValue, byId]: [LookupPlace[], LookupPlace[]] = [[], []];
    for (const side of [{ ...input.lookup, read: input.read }, ...input.otherSides]) {
      byValue.push(await placeFor(side, side.read));
      if (picked.size === 0) continue;
      byId.push(await placeFor({ ...side, keyColumn: primaryIdColumn(side.table) }, readId));
    }
    const asPicked = { ...input, mapping: { ...input.mapping, createIfMissing: false } };
    await visitAll(cells, (cell) => {
      for (const place of picked.has(cell) ? byId : byValue) {
        entriesFor(place, cell);
        storedEntry(input, place, cell);
      }
    });
    if (!takesFirst(input)) for (const { index } of byValue) mayFail.add(index);
    const context = { records, pending, rowNumbers: survey.rowNumbers };
    readers.set(input.mapping.target, (cell) =>
      picked.has(cell)
        ? readLookup(asPicked, byId, cell, context)
        : readLookup(input, byValue, cell, context),
    );
  }
  for (const { index } of places.values()) await index.resolve();
  for (const index of mayFail) await index.describeRivals();
  return readers;
}

/**
 * A GUID in `valueMap` names one record, where the cell's own text might match several. So does one
 * in an export's cell, alone or as in `Contoso [id]`.
 */
function pickedIds({ mapping, lookup }: Input, exported: readonly Cell[]): ReadonlySet<Cell> {
  if (lookup?.keyColumn.type === 'uniqueidentifier') return new Set();
  return new Set([
    ...Object.values(mapping.valueMap ?? {}).filter((id) => isGuid(String(id))),
    ...exported.filter((cell) => isGuid(idIn(cell))),
  ]);
}

function readId(cell: Cell): Reading {
  return { kind: 'value', value: idIn(cell) };
}

function idIn(cell: Cell): string {
  const text = shownText(cell).trim().toLowerCase();
  return /\[([^[\]]+)\]$/.exec(text)?.[1] ?? text;
}
