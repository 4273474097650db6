import type { ColumnDefinition } from './column.ts';
import { column, integer, lookup } from './column.ts';
import type { TableDefinition } from './table.ts';

const UTC_CODE = 92;
const RULE_PARTS = ['Bias', 'Year', 'Month', 'Day', 'DayOfWeek', 'Hour', 'Minute', 'Second'];

const setting = (name: string, defaultValue = 0): ColumnDefinition =>
  column(`TimeZone${name}`, '', integer(), { defaultValue });

/** Each user's currency and time zone. Dataverse works a zone's rules out from its code; not here. */
export const userSettingsTable: TableDefinition = {
  schemaName: 'UserSettings',
  entitySet: 'usersettingscollection',
  label: 'User Settings',
  pluralLabel: 'User Settings',
  typeCode: 150,
  primaryId: 'SystemUserId',
  primaryName: 'systemuserid',
  columns: [
    column(
      'TransactionCurrencyId',
      'Currency',
      lookup('transactioncurrency', 'transactioncurrencyid', 'RemoveLink'),
    ),
    setting('Code', UTC_CODE),
    setting('Bias'),
    ...['Daylight', 'Standard'].flatMap((season) =>
      RULE_PARTS.map((part) => setting(season + part)),
    ),
  ],
};
