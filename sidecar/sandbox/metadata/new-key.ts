import type { JsonObject } from '../odata/json.ts';
import { codes, Refusal } from '../refusal.ts';
import type { Column } from '../schema/column.ts';
import type { Table } from '../schema/table.ts';
import type { Conventions } from './given.ts';
import { allowOnly, invalid, listAt, requiredLabelAt, schemaNameOf } from './given.ts';

const limits = { keys: 10, columns: 16, bytes: 900 };
/** What SQL Server's types take in an index. */
const fixedBytes: Readonly<Record<string, number>> = { integer: 4, decimal: 13, datetime: 8 };

/** The logical name and the columns of the key that an `EntityKeyMetadata` asks for. */
export function readKey(
  json: JsonObject,
  table: Table,
  conventions: Conventions,
): { name: string; columns: string[] } {
  allowOnly(json, 'SchemaName', 'DisplayName', 'KeyAttributes');
  const name = schemaNameOf(json, conventions).toLowerCase();
  requiredLabelAt(json, 'DisplayName', conventions);
  const columns = listAt(json, 'KeyAttributes').map((each) => {
    const column = table.find(String(each));
    if (!column) throw invalid(`${table.name} has no attribute '${String(each)}'.`);
    return column;
  });
  const { length } = columns;
  if (length === 0 || length > limits.columns || new Set(columns).size < length) {
    throw invalid(`A key has from 1 to ${limits.columns} different attributes.`);
  }
  if (columns.reduce((sum, column) => sum + bytesOf(column), 0) > limits.bytes) {
    throw new Refusal(
      400,
      codes.keyTooLarge,
      `Index size exceeded the size limit of ${limits.bytes} bytes. The key is too large.`,
    );
  }
  const twin = table.keys.find(
    (key) => key.columns.length === length && key.columns.every((each) => columns.includes(each)),
  );
  if (twin) throw invalid(`The key ${twin.name} already has these attributes.`);
  if (table.keys.length >= limits.keys) throw invalid(`A table has at most ${limits.keys} keys.`);
  // The order that was sent is not kept.
  return { name, columns: columns.map((column) => column.name).sort() };
}

function bytesOf({ name, type, writable }: Column): number {
  const bytes = type.kind === 'string' ? type.maxLength * 2 : fixedBytes[type.kind];
  if (bytes === undefined || writable) throw invalid(`'${name}' cannot be part of a key.`);
  return bytes;
}
