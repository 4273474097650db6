import { column, integer, memo, text, yesNo } from './column.ts';
import type { TableDefinition } from './table.ts';
import { activeOrInactive } from './table.ts';

const required = { required: 'SystemRequired' } as const;
const longestText = memo(1_073_741_823);

const view = {
  primaryName: 'name',
  states: activeOrInactive,
  columns: [
    column('Name', 'Name', text(200), required),
    column('ReturnedTypeCode', 'Returned Type', { kind: 'entityName' }, required),
    column('QueryType', 'Query Type', integer(0), { ...required, defaultValue: 0 }),
    column('FetchXml', 'Fetch XML', longestText),
    column('LayoutXml', 'Layout XML', longestText),
  ],
};

export const viewTables: readonly TableDefinition[] = [
  {
    ...view,
    schemaName: 'SavedQuery',
    entitySet: 'savedqueries',
    label: 'View',
    pluralLabel: 'Views',
    typeCode: 1039,
    ownership: 'OrganizationOwned',
    privilegeStem: 'Query',
    columns: [...view.columns, column('IsDefault', 'Default', yesNo, { defaultValue: false })],
  },
  {
    ...view,
    schemaName: 'UserQuery',
    entitySet: 'userqueries',
    label: 'Saved View',
    pluralLabel: 'Saved Views',
    typeCode: 4230,
    personal: true,
  },
];
