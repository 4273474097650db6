import { plainValues } from '../odata/representation.ts';
import { codes, Refusal } from '../refusal.ts';
import { manyToManyRelationships, relationships, tableNamed } from '../schema/catalog.ts';
import type { Column } from '../schema/column.ts';
import { isWritable, targetsOf } from '../schema/column.ts';
import type { Table } from '../schema/table.ts';
import { conform } from './column-rules.ts';
import { environment } from './environment.ts';
import type { DraftRow, Row, Value } from './row.ts';
import { targetTable } from './row.ts';
import { completeNewRow, defaultRow, settleStatus, stamp } from './server-values.ts';
import type { PluginEvent, Session } from './session.ts';
import { requireAccess } from './session.ts';

/** A column's new value, or none to clear it. A lookup also names its target's table. */
export interface Change {
  readonly value?: Value;
  readonly table?: string;
}

export type Changes = ReadonlyMap<Column, Change>;

export function noSuchRow(table: Table, id: string): Refusal {
  return new Refusal(
    404,
    codes.noSuchId,
    `Entity '${table.definition.schemaName}' With Id = ${id} Does Not Exist`,
  );
}

export function duplicateRow(): Refusal {
  return new Refusal(412, codes.duplicateId, 'A record with matching key values already exists.');
}

/** Returns the new row's id. */
export function createRow(session: Session, table: Table, changes: Changes): string {
  requireAccess(session, 'Create', table);
  const { database } = session;
  const id = String(changes.get(table.primaryId)?.value ?? database.newId());
  const row = defaultRow(session, table, id);
  const written = [...changes].filter(
    ([column]) =>
      column !== table.primaryId &&
      (isWritable(column, 'onCreate') || (session.seeding && column.type.kind === 'state')),
  );
  apply(session, table, row, written);
  completeNewRow(session, table, row);
  runPlugin(session, 'Create', table, id, row, written);
  if (database.rows(table).get(id)) throw duplicateRow();
  save(session, table, id, row);
  return id;
}

export function updateRow(session: Session, table: Table, id: string, changes: Changes): void {
  requireAccess(session, 'Write', table);
  const row = session.database.rows(table).get(id)?.slice();
  if (!row) throw noSuchRow(table, id);
  const written = [...changes].filter(([column]) => isWritable(column, 'onUpdate'));
  apply(session, table, row, written);
  runPlugin(session, 'Update', table, id, row, written);
  save(session, table, id, row);
}

/** Call it in a transaction: a restricted or refused child stops it halfway. */
export function deleteRow(session: Session, table: Table, id: string): void {
  requireAccess(session, 'Delete', table);
  const { database } = session;
  if (!database.rows(table).get(id)) throw noSuchRow(table, id);

  // The list grows as it is walked, so a long chain of children needs no recursion.
  const toDelete: [Table, string][] = [[table, id]];
  for (const [parent, parentId] of toDelete) {
    const parentRow = database.rows(parent).get(parentId);
    if (!parentRow) continue;
    runPlugin(session, 'Delete', parent, parentId, parentRow, []);
    database.put(parent, parentId, undefined);
    deleteLinksOf(session, parent, parentId);

    for (const { child, column, target } of relationships) {
      if (target.table !== parent.name || target.onDelete === 'NoCascade') continue;
      for (const childId of [...database.rows(child).idsWith([column], [parentId])]) {
        const row = database.rows(child).get(childId)?.slice();
        if (!row || targetTable(row, column) !== parent.name) continue;
        if (target.onDelete === 'Restrict') {
          throw new Refusal(
            405,
            codes.deleteRestricted,
            `The ${parent.name} cannot be deleted because a ${child.name} is associated with it.`,
          );
        }
        if (target.onDelete === 'Cascade') {
          toDelete.push([child, childId]);
        } else {
          row[column.slot] = undefined;
          save(session, child, childId, row);
        }
      }
    }
  }
}

function deleteLinksOf({ database }: Session, table: Table, id: string): void {
  for (const { intersect, sides } of manyToManyRelationships) {
    const side = sides.find((each) => each.table === table);
    if (!side) continue;
    for (const linkId of [...database.rows(intersect).idsWith([side.column], [id])]) {
      database.put(intersect, linkId, undefined);
    }
  }
}

type Written = readonly (readonly [Column, Change])[];

function apply(session: Session, table: Table, row: DraftRow, written: Written): void {
  for (const [column, change] of written) {
    row[column.slot] = change.value;
    if (targetsOf(column).length > 1) row[column.slot + 1] = change.table;
  }
  // A second pass, because an amount's precision may depend on a currency later in the body.
  let statusWasGiven = false;
  for (const [column, { value }] of written) {
    if (value === undefined) continue;
    if (column.type.kind === 'money') {
      row[table.column('transactioncurrencyid').slot] ??= defaultCurrency(session);
    }
    statusWasGiven ||= column.type.kind === 'status';
    row[column.slot] = conform(column, value, (source) =>
      source === 1 ? environment.pricingPrecision : currencyPrecision(session, table, row),
    );
  }
  for (const { name, slot, required } of table.properties.values()) {
    if (required === 'SystemRequired' && row[slot] === undefined) {
      throw new Refusal(400, codes.invalidArgument, `Attribute: ${name} cannot be set to NULL`);
    }
  }
  settleStatus(table, row, statusWasGiven);
}

function defaultCurrency({ database, userId }: Session): string {
  const settings = tableNamed('usersettings');
  const own = database.rows(settings).get(userId)?.[settings.column('transactioncurrencyid').slot];
  return typeof own === 'string' ? own : environment.baseCurrencyId;
}

function currencyPrecision({ database }: Session, table: Table, row: Row): number {
  const currencies = tableNamed('transactioncurrency');
  const currency = database
    .rows(currencies)
    .get(String(row[table.column('transactioncurrencyid').slot]));
  return Number(currency?.[currencies.column('currencyprecision').slot]);
}

function runPlugin(
  { plugin }: Session,
  message: PluginEvent['message'],
  table: Table,
  id: string,
  row: Row,
  written: Written,
): void {
  if (!plugin) return;
  const values = plainValues(
    row,
    written.map(([column]) => column),
  );
  const objection = plugin({ message, table: table.name, id, values });
  if (objection !== undefined) throw new Refusal(400, codes.pluginRefused, objection);
}

function save(session: Session, table: Table, id: string, row: DraftRow): void {
  const { database } = session;
  for (const { name, columns } of database.activeKeys(table)) {
    const holders = database.rows(table).idsWith(
      columns,
      columns.map(({ slot }) => row[slot]),
    );
    if (holders.size > 0 && !holders.has(id)) {
      const labels = columns.map(({ label }) => label).join(', ');
      throw new Refusal(
        412,
        codes.duplicateKey,
        `Entity Key ${name} violated. A record with the same value for ${labels} already exists.`,
      );
    }
  }
  stamp(session, table, row);
  database.put(table, id, row);
}
