import {
  CREATED_ON_OVERRIDE,
  findColumn,
  isWritable,
  type Column,
  type Table,
} from '../dataverse/metadata/table.ts';
import { quote } from '../wording.ts';

/** What two spellings of a name share. */
export function plain(name: string): string {
  return name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

/** Whether a header is the column's display name or logical name. */
export function isOwnName(header: string, { displayName, name }: Column): boolean {
  return [displayName, name].map(plain).includes(plain(header));
}

/** For a header that names a column which cannot be written: why, and any other way to load it. */
export function whyUnwritable(header: string, table: Table): string | undefined {
  const named = table.columns.find((column) => !isWritable(column) && isOwnName(header, column));
  if (!named) return undefined;
  const override = named.name === 'createdon' && findColumn(table, CREATED_ON_OVERRIDE);
  const way = override ? ` Use ${quote(override.displayName)} (${override.name}).` : '';
  return `A load cannot write ${named.name}.${way}`;
}
