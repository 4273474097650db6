// The records that earlier loads of an export have created for its new rows.
import type { DataverseClient } from '../../dataverse/client.ts';
import { DataverseError } from '../../dataverse/dataverse-error.ts';
import type { Column, Table } from '../../dataverse/metadata/table.ts';
import { encodeFilter } from '../../dataverse/records/filter.ts';
import { queryRecords, readByIds } from '../../dataverse/records/find-records.ts';
import { shownField, type StoredRecord } from '../../dataverse/records/record.ts';
import { digest } from '../../digest.ts';
import { exportCell } from '../../export/export-cell.ts';
import { comparable } from '../../export/original.ts';
import type { TimeZone } from '../../values/dates/time-zone.ts';
import type { EarlierLoad, EarlierWrites } from './earlier-loads.ts';
import type { Texts } from './export-layout.ts';

export interface AddedRecord {
  readonly id: string;
  /** Its row as that was last loaded; without a journal, the record as it is now. */
  readonly texts: Texts;
  /** The load that created it, if its journal is at hand. */
  readonly load?: EarlierLoad;
  readonly copyOf?: string;
  /** Its row said that it is new, and goes on saying so until someone clears that hidden cell. */
  readonly saidNew?: boolean;
  /** Someone has deleted it, or the user cannot see it. */
  readonly isGone?: boolean;
}

export interface RecordReader {
  readonly client: DataverseClient;
  readonly table: Table;
  /** By target, those that the file has. */
  readonly columns: ReadonlyMap<string, Column>;
  readonly zone: TimeZone;
  /** The target of the column that people know a record by. */
  readonly nameTarget: string | undefined;
}

/**
 * A new row has no key, and people load a file again once they have seen its conflicts. So the id
 * comes from the cells and not from the run: the next load finds the record that this one made. It
 * ends in the export's tag, by which any machine finds all that have been added to that export.
 */
export async function addedId(content: string, twin: number, tag?: string): Promise<string> {
  const hex = twin === 0 ? content : await digest(content + twin);
  // Version 8 is the one for ids of an application's own making.
  const id = hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
  return tag ? id.slice(0, -tag.length) + tag : id;
}

export async function addedRecords(
  reader: RecordReader,
  writes: EarlierWrites,
  tag: string | undefined,
  inFile: ReadonlySet<string>,
): Promise<AddedRecord[]> {
  const { client, table, columns } = reader;
  const created = [...writes].flatMap(([id, all]) => {
    const create = all.find(({ isCreate }) => isCreate);
    return create && !inFile.has(id) ? { id, all, create } : [];
  });
  const ids = created.map(({ id }) => id);
  const existing = await readByIds({ client, table, columns: [] }, ids);
  const journalled = created.flatMap(({ id, all, create }): AddedRecord[] => {
    const { load, copyOf, saidNew, isSure } = create;
    if (!isSure && !existing.has(id)) return [];
    const latest = all.find((write) => write.isSure && write.version === '') ?? create;
    const texts = new Map([...latest.cells].map(([target, cell]) => [target, comparable(cell)]));
    return [{ id, texts, load, copyOf, saidNew, isGone: !existing.has(id) }];
  });
  const tagged = tag === undefined ? [] : await taggedIds(reader, tag);
  const others = await readByIds(
    { client, table, columns: [...columns.values()] },
    tagged.filter((id) => !existing.has(id) && !inFile.has(id)),
  );
  return [
    ...journalled,
    ...[...others.values()].map((record) => ({ id: record.id, texts: textsOf(record, reader) })),
  ];
}

/** A record as an export would show it. */
export function textsOf(record: StoredRecord, { columns, zone }: RecordReader): Texts {
  return new Map(
    [...columns].map(([target, column]) => [
      target,
      comparable(exportCell(column, shownField(record, column), zone)),
    ]),
  );
}

/** SQL Server orders ids by their last twelve digits first, so these lie next to each other. */
async function taggedIds({ client, table }: RecordReader, tag: string): Promise<string[]> {
  const [low, high] = ['0', 'f'].map(
    (it) => `${'00000000-0000-0000-0000-'.replaceAll('0', it)}${tag}`,
  );
  const range = encodeFilter(`${table.primaryId} ge ${low} and ${table.primaryId} le ${high}`);
  const ids: string[] = [];
  try {
    for await (const page of queryRecords({ client, table, keyColumns: [], columns: [] }, range)) {
      for (const { id } of page) if (id.endsWith(tag)) ids.push(id);
    }
  } catch (error) {
    // A table that cannot compare ids leaves it to the journals, and to the ids of unchanged rows.
    if (!(error instanceof DataverseError) || error.isWorthRetrying) throw error;
  }
  return ids;
}
