import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadWorkspace } from './in-process.testing.ts';
import {
  assertCounts,
  byCode,
  CODE,
  column,
  lookup,
  NAME,
  pick,
  TABLES,
  workspace,
} from './workspace.testing.ts';

const GUID = '0b5c7f1e-3a42-4d68-9c10-7e2f4a6b8d90';

const EVERY_KIND = [
  CODE,
  NAME,
  column('Notes', 'dv_notes', 'memo'),
  column('Number', 'dv_number', 'integer'),
  column('Big', 'dv_big', 'integer'),
  column('Quantity', 'dv_quantity', 'decimal'),
  column('Exact', 'dv_exact', 'decimal'),
  column('Price', 'dv_price', 'money'),
  column('Ratio', 'dv_ratio', 'double'),
  column('Active', 'dv_active', 'boolean'),
  column('When', 'dv_when', 'datetime'),
  column('Wall', 'dv_wallclock', 'datetime'),
  column('Day', 'dv_day', 'dateonly'),
  column('External', 'dv_externalid', 'uniqueidentifier'),
  lookup('Category', 'dv_CategoryId', 'dv_categories', 'text', { keyAttribute: 'dv_name' }),
  column('Priority', 'dv_priority', 'choice'),
  column('Tags', 'dv_tags', 'multichoice'),
  column('State', 'statecode', 'state'),
  column('Status', 'statuscode', 'status'),
];

const FULL_ROW = {
  Code: 'A',
  Name: 'Müller "M" 日本',
  Notes: 'one\ntwo',
  Number: '-42',
  Big: '9007199254740993',
  Quantity: '2.675',
  Exact: '12345678901.0123456789',
  Price: '19.99995',
  Ratio: '0.123456',
  Active: 'yes',
  When: '2026-07-01 12:30',
  Wall: '2026-07-01 12:30',
  Day: '2026-07-01',
  External: `{${GUID.toUpperCase()}}`,
  Category: 'Tools',
  Priority: 'High',
  Tags: 'Blue; Red',
  State: 'Inactive',
  Status: 'Retired',
};

const fullRecord = (category) => ({
  dv_name: 'Müller "M" 日本',
  dv_notes: 'one\ntwo',
  dv_number: -42,
  dv_big: '9007199254740993',
  dv_quantity: 2.68,
  dv_exact: '12345678901.0123456789',
  dv_price: 20,
  dv_ratio: 0.12346,
  dv_active: true,
  dv_when: '2026-07-01T10:30:00Z',
  dv_wallclock: '2026-07-01T12:30:00Z',
  dv_day: '2026-07-01',
  dv_externalid: GUID,
  _dv_categoryid_value: category,
  dv_priority: 3,
  dv_tags: '1,3',
  statecode: 1,
  statuscode: 100000002,
});

function assertHolds(record, expected) {
  assert.deepEqual(pick(record, ...Object.keys(expected)), expected);
}

for (const table of TABLES) {
  const upsert = (columns, more = {}) =>
    byCode(table, 'upsert', { columns, skipUnchanged: true, timeZone: 'Europe/Berlin', ...more });

  test(`${table}: every kind is created, found unchanged, cleared and updated`, async (t) => {
    const w = await loadWorkspace(t);
    const [category] = w.sandbox.seed('dv_categories', [{ dv_name: 'Tools' }]);
    const rows = [FULL_ROW, { ...FULL_ROW, Code: 'B', Day: '2026-07-02' }];
    const record = () => w.sandbox.records(table).find(({ dv_code }) => dv_code === 'A');

    assertCounts((await w.load(upsert(EVERY_KIND), rows)).json, { created: 2 });
    assertHolds(record(), fullRecord(category));

    const writes = w.countWrites();
    assertCounts((await w.run('rows.csv')).json, { unchanged: 2 });
    assert.deepEqual(writes, []);

    const blank = Object.fromEntries(Object.keys(FULL_ROW).map((header) => [header, '']));
    const blanks = rows.map(({ Code }) => ({ ...blank, Code, State: 'Active' }));
    assertCounts((await w.load(upsert(EVERY_KIND), blanks)).json, { updated: 2 });
    const cleared = Object.fromEntries(Object.keys(fullRecord()).map((name) => [name, null]));
    assertHolds(record(), { ...cleared, statecode: 0, statuscode: 1 });

    assertCounts((await w.load(upsert(EVERY_KIND), rows)).json, { updated: 2 });
    assertHolds(record(), fullRecord(category));
  });

  test(`${table}: a workbook's typed cells load, in any time zone of the machine`, async (t) => {
    // The program is started, since a process takes its time zone once.
    const w = await workspace(t);
    w.env.TZ = 'America/Denver';
    const [category] = w.sandbox.seed('dv_categories', [{ dv_name: 'Tools' }]);
    const noon = new Date('2026-07-01T12:30:00Z');
    const typed = { Number: -42, Quantity: 2.675, Ratio: 0.123456, Active: true, Priority: 3 };
    await w.mapping(upsert(EVERY_KIND));
    await w.workbook([{ ...FULL_ROW, ...typed, When: noon, Wall: noon, Day: noon }]);

    assertCounts((await w.run('rows.xlsx')).json, { created: 1 });
    assertHolds(w.sandbox.records(table)[0], fullRecord(category));
  });

  test(`${table}: with treatEmptyAsNull off, a blank leaves the column alone`, async (t) => {
    const w = await loadWorkspace(t);
    w.sandbox.seed(table, [{ dv_code: 'A', dv_name: 'Kept', dv_number: 7, dv_notes: 'Old' }]);
    const columns = [
      CODE,
      { ...NAME, treatEmptyAsNull: false },
      column('Number', 'dv_number', 'integer', { treatEmptyAsNull: false }),
      column('Notes', 'dv_notes', 'memo'),
    ];
    await w.load(upsert(columns), [{ Code: 'A', Name: '  ', Number: '', Notes: '' }]);
    assert.deepEqual(w.held(table, 'dv_name', 'dv_number', 'dv_notes'), [['Kept', 7, null]]);
  });

  test(`${table}: a bad cell fails its own row, with all of the row's problems`, async (t) => {
    const w = await loadWorkspace(t);
    const columns = [
      CODE,
      NAME,
      column('Number', 'dv_number', 'integer'),
      column('Priority', 'dv_priority', 'choice'),
    ];
    await w.mapping(upsert(columns));
    await w.workbook([
      { Code: 'A', Name: 'Good', Number: 1, Priority: 'Low' },
      {},
      { Code: 'B', Name: 'x'.repeat(101), Number: 2_000_000, Priority: 'Urgent' },
      { Code: 'C', Name: { error: '#N/A' } },
      { Code: 'D', Name: 'Good too' },
    ]);
    const { code, json } = await w.run('rows.xlsx');

    assert.equal(code, 1);
    assertCounts(json, { created: 2, failed: 2 });
    assert.deepEqual(
      json.errors.map((error) => [error.rowIndex, error.rowNumber, error.column, error.code]),
      [
        [1, 4, 'Name', 'COERCE'],
        [1, 4, 'Number', 'COERCE'],
        [1, 4, 'Priority', 'COERCE'],
        [2, 5, 'Name', 'COERCE'],
      ],
    );
    assert.match(json.errors[2].message, /"Urgent" is not a choice/);
    assert.equal(json.errors[2].sourceRow.Code, 'B');
    assert.deepEqual(w.held(table, 'dv_code'), [['A'], ['D']]);
  });
}

test('constants, format, optionMap and valueMap shape what is written', async (t) => {
  const w = await loadWorkspace(t);
  const columns = [
    CODE,
    { constant: 'Imported', target: 'dv_notes', kind: 'memo' },
    { constant: true, target: 'dv_active', kind: 'boolean' },
    column('Day', 'dv_day', 'dateonly', { format: 'dd/MM/yyyy' }),
    column('Priority', 'dv_priority', 'choice', { optionMap: { P1: 3, P3: 1 } }),
    column('Number', 'dv_number', 'integer', {
      valueMap: { 'n/a': null, dozen: 12 },
      rounding: 'truncate',
    }),
  ];
  const { json } = await w.load(byCode('dv_items', 'insert', { columns }), [
    { Code: 'A', Day: '03/04/2026', Priority: 'P1', Number: 'dozen' },
    { Code: 'B', Day: '04/03/2026', Priority: '2', Number: 'n/a' },
    { Code: 'C', Day: '', Priority: 'P3', Number: '3.7' },
  ]);
  assert.deepEqual(
    w.held('dv_items', 'dv_code', 'dv_notes', 'dv_active', 'dv_day', 'dv_priority', 'dv_number'),
    [
      ['A', 'Imported', true, '2026-04-03', 3, 12],
      ['B', 'Imported', true, '2026-03-04', 2, null],
      ['C', 'Imported', true, null, 1, 3],
    ],
  );
  assertCounts(json, { created: 3 });
});

test('money is compared at the decimals of its currency, or of the organization', async (t) => {
  const w = await loadWorkspace(t);
  const columns = [
    CODE,
    column('Cost', 'dv_cost', 'money'),
    column('Fee', 'dv_fee', 'money'),
    lookup('Currency', 'transactioncurrencyid', 'transactioncurrencies', 'text', {
      keyAttribute: 'isocurrencycode',
    }),
  ];
  const rows = [
    { Code: 'A', Cost: '10.5678', Fee: '10.5678', Currency: 'USD' },
    { Code: 'B', Cost: '10.4961', Fee: '10.5678', Currency: 'JPY' },
  ];
  await w.load(byCode('dv_items', 'upsert', { columns, skipUnchanged: true }), rows);
  assert.deepEqual(w.held('dv_items', 'dv_code', 'dv_cost', 'dv_fee'), [
    ['A', 10.57, 10.568],
    ['B', 10, 10.568],
  ]);
  assertCounts((await w.run('rows.csv')).json, { unchanged: 2 });
});

test('a status alone sets its state, and a status of another state fails its row', async (t) => {
  const w = await loadWorkspace(t);
  const columns = [CODE, column('Status', 'statuscode', 'status')];
  const rows = [
    { Code: 'A', Status: 'In review', State: 'Active' },
    { Code: 'B', Status: 'Retired', State: 'Active' },
  ];
  await w.load(byCode('dv_items', 'upsert', { columns }), rows);
  assert.deepEqual(w.held('dv_items', 'dv_code', 'statecode', 'statuscode'), [
    ['A', 0, 100000001],
    ['B', 1, 100000002],
  ]);

  const both = [...columns, column('State', 'statecode', 'state')];
  const { json } = await w.load(byCode('dv_items', 'upsert', { columns: both }), rows);
  assertCounts(json, { updated: 1, failed: 1 });
  assert.match(json.errors[0].message, /does not belong to the row's state/);
});

test('a blank fails a row only where Dataverse requires a value', async (t) => {
  const w = await loadWorkspace(t);
  const rows = [{ Code: 'A', Name: '' }];
  const required = await w.load(byCode('dv_lines', 'insert'), rows);
  assertCounts(required.json, { failed: 1 });
  assert.deepEqual(pick(required.json.errors[0], 'code', 'column'), {
    code: 'REQUIRED',
    column: 'Name',
  });

  const columns = [column('Code', 'accountnumber'), column('Name', 'name')];
  const wanted = await w.load({ targetEntitySet: 'accounts', columns }, rows);
  assertCounts(wanted.json, { created: 1 });
  assert.match(
    wanted.json.warnings.join(),
    /Name: the column is left empty, though forms require it/,
  );
});
