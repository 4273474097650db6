// The system views that a new sandbox has.

const state = (value: number): string =>
  `<condition attribute="statecode" operator="eq" value="${value}" />`;
const mine = '<condition attribute="ownerid" operator="eq-userid" />';
const quickFindType = 4;

interface ViewedTable {
  readonly table: string;
  readonly plural: string;
  /** The layout's cells. The first is sorted on. */
  readonly cells: readonly string[];
  readonly link?: string;
}

const tables: readonly ViewedTable[] = [
  {
    table: 'account',
    plural: 'Accounts',
    cells: ['name', 'telephone1', 'address1_city', 'primarycontactid', 'contact.emailaddress1'],
    link: '<link-entity name="contact" from="contactid" to="primarycontactid" link-type="outer" alias="contact" visible="false"><attribute name="emailaddress1" /></link-entity>',
  },
  {
    table: 'contact',
    plural: 'Contacts',
    cells: ['fullname', 'emailaddress1', 'parentcustomerid', 'telephone1'],
  },
  {
    table: 'incident',
    plural: 'Cases',
    cells: ['title', 'prioritycode', 'customerid', 'createdon'],
  },
  {
    table: 'dv_item',
    plural: 'Items',
    cells: ['dv_name', 'dv_code', 'dv_categoryid', 'createdon'],
  },
];

function view(
  { table, cells, link = '' }: ViewedTable,
  name: string,
  conditions: string,
): Record<string, unknown> {
  // As in Dataverse's own views, only the layout has the columns in their order.
  const attributes = [...cells.filter((cell) => !cell.includes('.')), `${table}id`]
    .sort()
    .map((attribute) => `<attribute name="${attribute}" />`);
  const order = `<order attribute="${cells[0]}" descending="false" />`;
  const entity = `<entity name="${table}">${attributes.join('')}${order}<filter type="and">${conditions}</filter>${link}</entity>`;
  const row = cells.map((cell) => `<cell name="${cell}" width="150" />`).join('');
  return {
    name,
    returnedtypecode: table,
    fetchxml: `<fetch version="1.0" output-format="xml-platform" mapping="logical">${entity}</fetch>`,
    layoutxml: `<grid name="resultset" jump="${cells[0]}" select="1"><row name="result" id="${table}id">${row}</row></grid>`,
  };
}

export const startingViews: readonly Record<string, unknown>[] = tables.flatMap((each) => {
  const active = `Active ${each.plural}`;
  const search = `<filter type="or" isquickfindfields="1"><condition attribute="${each.cells[0]}" operator="like" value="{0}" /></filter>`;
  return [
    { ...view(each, active, state(0)), isdefault: true },
    view(
      each,
      `Inactive ${each.plural}`,
      '<condition attribute="statecode" operator="ne" value="0" />',
    ),
    view(each, `My ${active}`, state(0) + mine),
    { ...view(each, `Quick Find ${active}`, state(0) + search), querytype: quickFindType },
  ];
});
