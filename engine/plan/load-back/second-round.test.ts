import assert from 'node:assert/strict';
import { test } from 'node:test';
import { editedAccounts } from '../../../e2e/dynamics-export.testing.ts';
import { assertCounts, codesOf } from '../../../e2e/workspace.testing.ts';
import { memoryJournals } from '../../../hosts/pptb/bridge-rig.testing.ts';
import { AWKWARD_TABLES } from '../../../sidecar/sandbox/metadata/dumps.testing.ts';
import { exportRig } from './export.testing.ts';
import { accounts, ACCOUNT_COLUMNS, CITY, ID, roundTrip } from './round-trip.testing.ts';

const WINGTIP = { 'Account Name': 'Wingtip', 'Main Phone': '200', [CITY]: 'Turku' };
const recordIn = ({ message }) => /The record is ([\w-]+)/.exec(message)[1];

test('an added row that is edited fails until its id or "new" says what it is', async () => {
  const { rig, file, held } = await accounts();
  file.rows.push({ ...WINGTIP });
  await rig.load(file);
  file.row('Wingtip')['Main Phone'] = '201';
  file.rows.push({ 'Account Name': 'Adatum', 'Main Phone': '300', [CITY]: 'Turku' });
  const second = await rig.load(file);
  assertCounts(second, { created: 1, unchanged: 3, failed: 1 });
  assert.deepEqual(codesOf(second), [[5, 'REPEATED_ROW']]);

  file.row('Wingtip')[ID] = recordIn(second.errors[0]);
  assertCounts(await rig.load(file), { updated: 1, unchanged: 4 });
  Object.assign(file.row('Adatum'), {
    'Account Name': 'Proseware',
    'Main Phone': '9',
    [CITY]: 'Lund',
  });
  assert.deepEqual(codesOf(await rig.load(file)), [[6, 'REPEATED_ROW']]);
  file.row('Proseware')[ID] = 'New';
  assertCounts(await rig.load(file), { created: 1, unchanged: 4 });
  assertCounts(await rig.load(file), { unchanged: 5 });
  assert.deepEqual(held().at(-1), ['Wingtip', '201', 'Turku']);
});

test('a "new" that is left in its cell does not add the row again when that is edited', async () => {
  const { rig, file, held } = await accounts([]);
  file.rows.push({ ...WINGTIP });
  await rig.load(file);
  Object.assign(file.rows[0], { 'Main Phone': '201', [ID]: 'new' });
  assertCounts(await rig.load(file), { created: 1 });
  file.rows[0]['Main Phone'] = '202';
  file.rows.push({ 'Account Name': 'Adatum', [ID]: 'new' });
  const third = await rig.load(file);
  assertCounts(third, { created: 1, failed: 1 });
  assert.doesNotMatch(third.errors[0].message, /type new/);
  file.rows[0][ID] = recordIn(third.errors[0]);
  assertCounts(await rig.load(file), { updated: 1, unchanged: 1 });
  assert.deepEqual(
    held().map(([, phone]) => phone),
    [null, '200', '202'],
  );
});

test('added rows that are rewritten fail, also under another file name', async () => {
  const { rig, file } = await accounts([]);
  file.rows.push({ ...WINGTIP });
  await rig.load(file);
  const saved = await file.copy('v2.xlsx');
  Object.assign(saved.rows[0], { 'Account Name': 'Wingtip Toys', 'Main Phone': '+47 200' });
  assertCounts(await rig.load(saved), { failed: 1 });

  const many = await rig.export('accounts', ACCOUNT_COLUMNS);
  for (const end of ['', '0']) {
    many.rows = [1, 2, 3].map((at) => ({ 'Account Name': `A${at}${end}`, [CITY]: `B${at}${end}` }));
    assertCounts(await rig.load(many), end ? { failed: 3 } : { created: 3 });
  }
  const template = await rig.export('dv_items', ['dv_name', 'dv_priority'], { template: true });
  for (const end of ['', ' Ltd']) {
    template.rows = [1, 2, 3].map((at) => ({ Name: `A${at}${end}`, Priority: 'Low' }));
    assertCounts(await rig.load(template), end ? { failed: 3 } : { created: 3 });
  }
});

test('edits are taken back one by one, and many at once are asked about', async () => {
  const { rig, file, held } = await accounts();
  const setAll = (city) => file.rows.forEach((row) => (row[CITY] = city));
  setAll('Lund');
  await rig.load(file);
  const pristine = await file.copy('export.xlsx');
  for (const row of pristine.rows) row[CITY] = 'Oslo';
  const asked = await rig.load(pristine);
  assertCounts(asked, { failed: 3 });
  assert.match(asked.errors[0].message, /may be another copy of the export/);

  const warnings = [];
  for (const row of file.rows) {
    row[CITY] = 'Oslo';
    const result = await rig.load(file);
    assertCounts(result, { updated: 1, unchanged: 2 });
    warnings.push(/takes back 1 edit/.test(result.warnings.join()));
  }
  assert.deepEqual(warnings, [false, false, true]);
  assert.deepEqual(new Set(held().map(([, , city]) => city)), new Set(['Oslo']));
  assert.deepEqual((await rig.load(file)).warnings, []);
});

test("a colleague's change to a secured value that can be read is a conflict in a second round", async () => {
  const rig = roundTrip({ metadata: AWKWARD_TABLES });
  const [id] = rig.sandbox.seed('aw_patients', [{ aw_name: 'A', aw_diagnosis: 'flu' }]);
  const file = await rig.export('aw_patients', ['aw_name', 'aw_diagnosis']);
  const load = (diagnosis) => {
    file.rows[0][file.headers[1]] = diagnosis;
    return rig.load(file);
  };
  assertCounts(await load('cold'), { updated: 1 });
  assertCounts(await load('cough'), { updated: 1 });
  await rig.api('PATCH', `aw_patients(${id})`, { aw_diagnosis: 'theirs' });
  assert.deepEqual(codesOf(await load('fever')), [[2, 'CONFLICT']]);
});

test('a row in doubt stays so in the failed rows, until all such rows are to be created', async () => {
  const { rig, file } = await accounts();
  file.rows.push({ ...WINGTIP });
  await rig.load(file);
  file.row('Wingtip')[CITY] = 'Lund';
  const failed = await rig.failedRows((await rig.run(file)).state, file.mapping);
  assertCounts(await rig.load(failed), { failed: 1 });
  assertCounts(await rig.load(failed, { repeatedRows: 'create' }), { created: 1 });
  assertCounts(await rig.load(file, { repeatedRows: 'create' }), { unchanged: 4 });
});

test('an alternate key tells an added row, whose edits then merge with those of others', async () => {
  const rig = roundTrip();
  rig.sandbox.seed('dv_items', [{ dv_code: 'TAKEN' }]);
  const columns = ['dv_code', 'dv_name', 'dv_notes', 'dv_active'];
  const file = await rig.export('dv_items', columns, { template: true });
  file.rows.push({ Code: 'A', Name: 'Bolt', Notes: 'first' }, { Code: 'TAKEN', Name: 'Nut' });
  assert.deepEqual(codesOf(await rig.load(file)), [[3, 'KEY']]);
  await rig.api('PATCH', "dv_items(dv_code='A')", { dv_notes: 'theirs' });
  file.rows = [{ Code: 'A', Name: 'Screw', Notes: 'first', Active: 'Yes' }];
  assertCounts(await rig.load(file), { updated: 1 });
  assert.deepEqual(rig.held('dv_items', ...columns)[0], ['A', 'Screw', 'theirs', true]);
});

test('with no journal, as on another machine, an added row is still not created again', async () => {
  const { rig, file, change, held } = await accounts();
  file.rows.push({ ...WINGTIP }, { 'Account Name': 'Adatum' });
  file.row('Contoso')[CITY] = 'Lund';
  await rig.load(file);
  await change('Adatum', { address1_city: 'Bergen' });
  const before = held();
  rig.journals = memoryJournals();
  file.row('Wingtip')['Account Name'] = 'Wingtip Toys';
  const result = await rig.load(file);
  assertCounts(result, { unchanged: 4, failed: 1 });
  assert.match(result.errors[0].message, /might be an edit.*added as "Wingtip"/);
  assert.deepEqual(held(), before);
});

test('an undone round loads again, and a record that someone has deleted does not', async () => {
  const { rig, file, held } = await accounts();
  file.rows.push({ ...WINGTIP });
  file.row('Contoso')[CITY] = 'Lund';
  await rig.load(file);
  await rig.undo();
  assertCounts(await rig.load(file), { created: 1, updated: 1, unchanged: 2 });
  const { accountid } = rig.sandbox.records('accounts').find(({ name }) => name === 'Wingtip');
  await rig.api('DELETE', `accounts(${accountid})`);
  const result = await rig.load(file);
  assertCounts(result, { unchanged: 3 });
  assert.match(result.warnings.join(), /has been deleted.*not created again/);
  assert.equal(held().length, 3);
});

test("a colleague's copy of the export takes back no edit, and adds its own rows", async () => {
  const { rig, file, held } = await accounts();
  const copy = await file.copy('copy.xlsx');
  Object.assign(file.row('Contoso'), { [CITY]: 'Lund', 'Main Phone': 'mine' });
  file.rows.push({ ...WINGTIP });
  await rig.load(file);
  copy.row('Fabrikam')[CITY] = 'Bergen';
  copy.rows.push({ 'Account Name': 'Adatum', 'Main Phone': '300', [CITY]: 'Turku' });
  const result = await rig.load(copy);
  assertCounts(result, { created: 1, updated: 1, unchanged: 2 });
  assert.match(result.warnings.join(), /taken for another copy/);
  copy.row('Contoso')[CITY] = 'Bergen';
  assert.deepEqual(codesOf(await rig.load(copy)), [[2, 'CONFLICT']]);
  assert.deepEqual(held()[1], ['Contoso', 'mine', 'Lund']);
});

test('two exports of the same records know nothing of each other', async () => {
  const { rig, file } = await accounts();
  const other = await rig.export('accounts', ACCOUNT_COLUMNS);
  file.row('Contoso')[CITY] = 'Lund';
  await rig.load(file);
  assertCounts(await rig.load(other), { unchanged: 3 });
  other.row('Contoso')[CITY] = 'Bergen';
  assert.deepEqual(codesOf(await rig.load(other)), [[2, 'CONFLICT']]);
});

test('a template that is emptied and filled in again adds its new rows', async () => {
  const rig = roundTrip();
  const file = await rig.export('accounts', ACCOUNT_COLUMNS, { template: true });
  for (const week of [1, 2]) {
    file.rows = [1, 2, 3].map((at) => ({
      'Account Name': `A${week}${at}`,
      'Main Phone': `${week}${at}`,
      [CITY]: 'Oslo',
    }));
    assertCounts(await rig.load(file), { created: 3 });
  }
});

test('a Dynamics 365 export has a second round too, and its edited new row is not doubled', async (t) => {
  const rig = await exportRig(t);
  const { ids, file, edit } = editedAccounts(rig.sandbox, 'Europe/Berlin');
  edit();
  rig.clock.time += 60_000;
  assertCounts(await rig.load(file), { created: 1, updated: 3, unchanged: 2 });
  await rig.change(`accounts(${ids[0]})`, { name: 'Contoso AS' });
  await rig.change(`accounts(${ids[3]})`, { telephone1: 'theirs' });
  file.rows[0]['Main Phone'] = '555 0200';
  file.rows[1].City = 'Oslo';
  file.rows[3]['Main Phone'] = 'mine';
  file.rows[5].City = 'Lund';
  const second = await rig.load(file);
  assertCounts(second, { updated: 2, unchanged: 2, failed: 2 });
  assert.deepEqual(codesOf(second), [
    [5, 'CONFLICT'],
    [7, 'REPEATED_ROW'],
  ]);

  file.rows[5][file.headers[0]] = recordIn(second.errors[1]);
  assertCounts(await rig.load(file), { updated: 1, unchanged: 4, failed: 1 });
  assert.deepEqual(rig.held('accounts', 'name', 'telephone1', 'address1_city').sort(), [
    ['Contoso AS', '555 0200', 'Bergen'],
    ['Fabrikam', '555 0101', 'Oslo'],
    ['Litware', '555 0102', 'Oslo'],
    ['Northwind', 'theirs', 'Oslo'],
    ['Tailspin', '555 0104', 'Oslo'],
    ['Wingtip', null, 'Lund'],
  ]);

  for (const city of ['Lund', 'Turku', 'Oslo']) {
    file.rows[4].City = city;
    assertCounts(await rig.load(file), { updated: 1, unchanged: 4, failed: 1 });
  }
  assert.doesNotMatch((await rig.load(file)).warnings.join(), /takes back/);
});
