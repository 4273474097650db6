import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCounts, codesOf } from '../../../e2e/workspace.testing.ts';
import {
  attribute,
  AWKWARD_COLUMN_ACCESS,
  AWKWARD_TABLES,
  tableDump,
} from '../../../sidecar/sandbox/metadata/dumps.testing.ts';
import { accounts, ACCOUNT_COLUMNS, CITY, ID, roundTrip } from './round-trip.testing.ts';

test('a conflict has all three values, and overwriting it writes only the edited cells', async () => {
  const { rig, file, change, held } = await accounts();
  Object.assign(file.row('Contoso'), { 'Main Phone': 'mine', 'Account Name': 'Contoso AS' });
  await change('Contoso', { telephone1: 'theirs', address1_city: 'Turku' });
  const result = await rig.load(file);
  assertCounts(result, { unchanged: 2, failed: 1 });
  assert.deepEqual(result.errors[0].conflict.cells, [
    { column: 'Main Phone', exported: '100', file: 'mine', dataverse: 'theirs' },
  ]);
  assertCounts(await rig.load(file, { overwriteConflicts: true }), { unchanged: 2, updated: 1 });
  assert.deepEqual(held()[0], ['Contoso AS', 'mine', 'Turku']);
});

test("a colleague's change to another cell just before the write stays", async () => {
  const { rig, file, change, held } = await accounts();
  file.row('Contoso')['Main Phone'] = 'mine';
  const onPlanned = () => change('Contoso', { address1_city: 'Turku' });
  assertCounts(await rig.load(file, { onPlanned }), { unchanged: 2, updated: 1 });
  assert.deepEqual(held()[0], ['Contoso', 'mine', 'Turku']);
});

test('deleted columns and rows, a cleared row, a sum and other sheets do no harm', async () => {
  const { rig, file, held } = await accounts();
  const before = held();
  file.headers = [...file.headers.filter((it) => it !== 'Main Phone'), 'My notes'];
  Object.assign(file.row('Fabrikam'), { 'Account Name': null, [CITY]: null });
  file.rows = file.rows.filter((row) => row !== file.row('Litware'));
  file.rows.push({ 'My notes': { formula: 'SUM(E2:E3)', result: 0 } });
  const mine = file.book.addWorksheet('Mine');
  mine.addTable({ name: 'Towns', ref: 'A1', columns: [{ name: 'City' }], rows: [['Oslo']] });
  mine.orderNo = 0;
  const result = await rig.load(file);
  assertCounts(result, { unchanged: 1 });
  assert.deepEqual(held(), before);
  assert.match(result.warnings.join(), /"My notes" are not a part of the export/);
});

test('the clears that an export may make are judged by all of its rows', async () => {
  const rig = roundTrip();
  const names = Array.from({ length: 30 }, (_, at) => ({ name: `A${at}`, telephone1: '1' }));
  rig.sandbox.seed('accounts', names);
  const file = await rig.export('accounts', ACCOUNT_COLUMNS);
  const all = await file.copy('all.xlsx');
  for (const row of all.rows) row['Main Phone'] = null;
  await assert.rejects(rig.load(all), { code: 'CHANGE_GUARD' });
  for (const row of file.rows.slice(0, 12)) row['Main Phone'] = null;
  assertCounts(await rig.load(file), { updated: 12, unchanged: 18 });
});

test('of rows that share an id the unedited one is the original, and with none they fail', async () => {
  const { rig, file, held } = await accounts();
  file.rows.unshift({ ...file.row('Contoso'), 'Account Name': 'Copy' });
  file.rows.push({ ...file.row('Litware'), [CITY]: 'Turku' });
  file.row('Litware')[CITY] = 'Bergen';
  const first = await rig.load(file);
  assertCounts(first, { created: 1, unchanged: 2, failed: 2 });
  assert.match(first.errors[0].message, /none is as it was exported.*rows 5 and 6|rows 5, 6/);

  file.rows.at(-1)[ID] = 'new';
  file.row('Contoso')[CITY] = 'Lund';
  assertCounts(await rig.load(file), { created: 1, updated: 2, unchanged: 2 });
  assertCounts(await rig.load(file), { unchanged: 5 });
  assert.deepEqual(held(), [
    ['Contoso', '100', 'Lund'],
    ['Copy', '100', 'Oslo'],
    ['Fabrikam', '101', 'Oslo'],
    ['Litware', '102', 'Bergen'],
    ['Litware', '102', 'Turku'],
  ]);
});

test('a copy that has been added is not taken for the original once that row is deleted', async () => {
  const { rig, file, held } = await accounts();
  const copy = { ...file.row('Contoso'), 'Account Name': 'Copy' };
  file.rows.push(copy);
  await rig.load(file);
  const before = held();
  file.rows = [copy];
  assertCounts(await rig.load(file), { unchanged: 1 });
  copy[CITY] = 'Turku';
  const { errors } = await rig.load(file);
  assert.deepEqual(held(), before);
  copy[ID] = /The record is ([\w-]+)/.exec(errors[0].message)[1];
  assertCounts(await rig.load(file), { updated: 1 });
  assert.deepEqual(held().slice(0, 2), [before[0], ['Copy', '100', 'Turku']]);
});

test('a copy whose id has been cleared is new, once', async () => {
  const { rig, file } = await accounts();
  file.rows.unshift({ ...file.row('Contoso'), 'Account Name': 'Copy', [ID]: null });
  assertCounts(await rig.load(file), { created: 1, unchanged: 3 });
  file.row('Contoso')[CITY] = 'Lund';
  assertCounts(await rig.load(file), { updated: 1, unchanged: 3 });
});

test('a new row makes no record that is empty, or that lacks the name that was typed', async () => {
  const rig = roundTrip();
  const file = await rig.export('contacts', ['fullname', 'lastname', 'telephone1']);
  file.headers.push('My notes');
  file.rows.push(
    { 'My notes': 'Ask the owners' },
    { 'Full Name': 'Ann Lee', 'Business Phone': '1' },
    { 'Full Name': 'Bo Berg', 'Last Name': 'Berg' },
  );
  const result = await rig.load(file);
  assert.deepEqual(rig.held('contacts', 'fullname'), [['Berg']]);
  assert.deepEqual(codesOf(result), [[3, 'COERCE']]);
  assert.match(result.errors[0].message, /no name.*"Last Name"/);
  assert.match(result.warnings.join(), /Row 2.*nothing in any column that is loaded/);
  assert.match(result.warnings.join(), /Full Name: the column cannot be written/);
});

test('an export that is on two sheets is refused, until one is hidden', async () => {
  const { rig, file } = await accounts();
  const backup = file.book.addWorksheet('Backup');
  backup.addRows([file.headers, ...file.rows.map(Object.values)]);
  backup.orderNo = 0;
  file.row('Contoso')[CITY] = 'Lund';
  await assert.rejects(rig.load(file), { code: 'SOURCE', message: /"Backup".*Hide or delete/ });
  backup.state = 'hidden';
  assertCounts(await rig.load(file), { updated: 1, unchanged: 2 });
});

test('a copy that fails is still a new record in the failed rows', async () => {
  const { rig, file, held } = await accounts();
  file.rows.push({ ...file.row('Contoso'), 'Account Name': 'x'.repeat(500) });
  const { state } = await rig.run(file);
  const failed = await rig.failedRows(state, file.mapping);
  failed.rows[0]['Account Name'] = 'Copy';
  assertCounts(await rig.load(failed), { created: 1 });
  assert.deepEqual(held().slice(0, 2), [
    ['Contoso', '100', 'Oslo'],
    ['Copy', '100', 'Oslo'],
  ]);
});

test('a lookup keeps its record among those of one name, in a copy too, and takes an id', async () => {
  const rig = roundTrip();
  const [one, two] = rig.sandbox.seed('dv_categories', [
    { dv_name: 'Tools' },
    { dv_name: 'Tools' },
  ]);
  const [id] = rig.sandbox.seed('dv_items', [{ dv_name: 'A' }, { dv_name: 'B' }]);
  await rig.api('PATCH', `dv_items(${id})`, {
    'dv_CategoryId@odata.bind': `/dv_categories(${two})`,
  });
  const file = await rig.export('dv_items', ['dv_name', 'dv_categoryid', 'dv_serial']);
  file.rows.push({ ...file.row('A'), Name: 'C' });
  file.row('B').Category = 'Tools';
  const result = await rig.load(file);
  assertCounts(result, { created: 1, unchanged: 1, failed: 1 });
  assert.match(result.errors[0].message, /several records.*square brackets/);
  file.row('B').Category = `Tools [${one}]`;
  assertCounts(await rig.load(file), { updated: 1, unchanged: 2 });
  assert.deepEqual(rig.held('dv_items', 'dv_name', '_dv_categoryid_value'), [
    ['A', two],
    ['B', one],
    ['C', two],
  ]);
  assert.equal(new Set(rig.held('dv_items', 'dv_serial').flat()).size, 3);
});

test('a text that is too long for Excel is kept whole, and an edit of its start fails', async () => {
  const rig = roundTrip({
    metadata: [
      tableDump('Report', {
        primaryName: 'Name',
        attributes: [attribute('Name'), attribute('Description', 'Memo')],
      }),
    ],
  });
  const description = 'long '.repeat(8000);
  rig.sandbox.seed(
    'reports',
    ['A', 'B', 'C'].map((name) => ({ name, description })),
  );
  const file = await rig.export('reports', ['name', 'description']);
  assert.ok(file.row('A').Description.length <= 32_767);
  file.row('B').Description = `New ${file.row('B').Description.slice(0, 32_000)}`;
  file.row('C').Description = 'Short';
  file.row('A').Name = 'A2';
  const result = await rig.load(file);
  assertCounts(result, { updated: 2, failed: 1 });
  assert.match(result.errors[0].message, /too long for Excel/);
  assert.deepEqual(rig.held('reports', 'name', 'description'), [
    ['A2', description],
    ['B', description],
    ['C', 'Short'],
  ]);
});

test('secured values that cannot be read are marked, and never load back', async () => {
  const rig = roundTrip({ metadata: AWKWARD_TABLES, columnAccess: AWKWARD_COLUMN_ACCESS });
  const stored = { aw_ssn: '123-45-6789', aw_diagnosis: 'flu' };
  rig.sandbox.seed(
    'aw_patients',
    ['A', 'B', 'C'].map((aw_name) => ({ aw_name, ...stored })),
  );
  const file = await rig.export('aw_patients', ['aw_name', 'aw_ssn', 'aw_diagnosis']);
  const [name, ssn, diagnosis] = file.headers;
  assert.equal(file.row('A')[diagnosis], '(secured)');
  file.rows.push({ ...file.row('A'), [name]: 'D' }, { [name]: 'E', [diagnosis]: '(secured)' });
  Object.assign(file.row('B'), { [ssn]: null, [diagnosis]: null });
  file.row('C')[diagnosis] = 'cold';
  assertCounts(await rig.load(file), { created: 2, updated: 1, unchanged: 2 });
  assert.deepEqual(rig.held('aw_patients', 'aw_name', 'aw_ssn', 'aw_diagnosis'), [
    ['A', stored.aw_ssn, 'flu'],
    ['B', stored.aw_ssn, 'flu'],
    ['C', stored.aw_ssn, 'cold'],
    ['D', null, null],
    ['E', null, null],
  ]);
});

test('a sheet whose hidden parts are lost, damaged or out of line is refused', async () => {
  const { rig, file: exported, held } = await accounts();
  const before = held();
  const [, original] = exported.hidden;
  const each = (cells) => (file) => file.rows.forEach((row) => Object.assign(row, cells));
  const damages = [
    [(file) => file.headers.pop(), /hidden columns .* have been deleted/],
    [(file) => file.headers.splice(-2), /hidden columns .* have been deleted/],
    [each({ [ID]: null, [original]: null }), /no row has its hidden cells/],
    [each({ [original]: '????' }), /exported values is damaged/],
    [
      ({ rows }) => {
        const hidden = rows.map((row) => ({ [ID]: row[ID], [original]: row[original] }));
        rows.forEach((row, at) => Object.assign(row, hidden.at(at - 1)));
      },
      /moved without their hidden cells/,
    ],
    [
      ({ rows: [, over, cut] }) => {
        for (const header of exported.headers.slice(0, -2)) {
          [over[header], cut[header]] = [cut[header], null];
        }
      },
      /moved without their hidden cells/,
    ],
    [
      (file) => {
        file.headers[1] = 'Phone';
        for (const row of file.rows) row.Phone = row['Main Phone'];
      },
      /the header "Phone" where it was exported with "Main Phone"/,
    ],
  ];
  for (const [damage, message] of damages) {
    const file = await exported.copy();
    file.row('Contoso')[CITY] = 'Turku';
    damage(file);
    await assert.rejects(rig.load(file), { code: 'SOURCE', message });
  }
  assert.deepEqual(held(), before);
});

test('one row with damaged hidden cells fails, and the others load', async () => {
  const { rig, file, held } = await accounts(['Contoso', 'Fabrikam', 'Litware', 'Tailspin']);
  const [, original] = file.hidden;
  for (const row of file.rows) row[CITY] = 'Turku';
  const [a, b, c] = file.rows;
  a[original] = a[original].slice(0, -1);
  b[ID] = c[ID];
  Object.assign(c, { [ID]: null, [original]: null });
  const result = await rig.load(file);
  assert.deepEqual(codesOf(result), [
    [2, 'CONFLICT'],
    [3, 'KEY'],
    [4, 'REPEATED_ROW'],
  ]);
  assert.deepEqual(
    held().map(([, , city]) => city),
    ['Oslo', 'Oslo', 'Oslo', 'Turku'],
  );
});

test('an export loads back only where it came from, and a template anywhere', async () => {
  const { rig, file } = await accounts();
  const template = await rig.export('accounts', ACCOUNT_COLUMNS, { template: true });
  template.rows.push({ 'Account Name': 'Contoso', 'Main Phone': '100' });
  const other = roundTrip();
  await assert.rejects(other.load(file), /loads back only there/);
  assertCounts(await other.load(template), { created: 1 });
});

test('a CSV export that Excel has saved, with no seconds and fewer digits, has no edits', async () => {
  const rig = roundTrip();
  const values = { dv_name: '007', dv_when: '2026-01-15T08:00:07Z', dv_exact: 1234567.891234 };
  rig.sandbox.seed('dv_items', [values]);
  const { bytes, mapping } = await rig.exportBytes('dv_items', Object.keys(values), {
    form: 'csv',
  });
  const saved = String(bytes)
    .replace('"=""007"""', '007')
    .replace('2026-01-15 09:00:07', '1/15/2026 9:00')
    .replace(/[^,]*1234567.891234[^,]*/, '1234567.891');
  assert.match(saved, /^007,1\/15\/2026 9:00,1234567.891,/m);
  assertCounts(await rig.load({ bytes: saved, mapping, name: 'export.csv' }), { unchanged: 1 });
});

test('a typed total fails, and a record of that name loads, be it exported or said to be new', async () => {
  const rig = roundTrip();
  rig.sandbox.seed('accounts', [{ name: 'Total', numberofemployees: 7 }]);
  const file = await rig.export('accounts', ['name', 'numberofemployees']);
  const [name, employees] = file.headers;
  file.rows.push({ [name]: 'Sum', [employees]: 7 }, { [name]: 'Total Care', [employees]: 3 });
  const result = await rig.load(file);
  assertCounts(result, { unchanged: 1, created: 1, failed: 1 });
  assert.match(result.errors[0].message, /labelled "Sum"/);
  file.row('Sum')[ID] = 'new';
  assertCounts(await rig.load(file), { unchanged: 2, created: 1 });
});

test('a date that has lost its format, or a number that has got one, is no edit', async () => {
  const rig = roundTrip();
  const values = { dv_name: 'A', dv_when: '2026-01-15T08:00:07Z', dv_quantity: 1234.56 };
  rig.sandbox.seed('dv_items', [values]);
  const file = await rig.export('dv_items', Object.keys(values));
  const [row] = file.rows;
  const [DAY, DAY_ZERO] = [86_400_000, Date.UTC(1899, 11, 30)];
  row.When = (row.When - DAY_ZERO) / DAY;
  row.Quantity = new Date(DAY_ZERO + row.Quantity * DAY);
  row.Name = 'B';
  assertCounts(await rig.load(file), { updated: 1 });
  assert.deepEqual(rig.held('dv_items', ...Object.keys(values)), [['B', values.dv_when, 1234.56]]);
});
