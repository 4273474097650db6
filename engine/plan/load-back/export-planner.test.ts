import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  editedAccounts,
  exportOf,
  ID,
  inZone,
  MODIFIED,
} from '../../../e2e/dynamics-export.testing.ts';
import { assertCounts } from '../../../e2e/workspace.testing.ts';
import { bridgeRig } from '../../../hosts/pptb/bridge-rig.testing.ts';
import {
  AWKWARD_COLUMN_ACCESS,
  AWKWARD_TABLES,
} from '../../../sidecar/sandbox/metadata/dumps.testing.ts';
import { toSerial } from '../../source/workbook/date-cells.ts';
import { blobOf } from '../../blobs.ts';
import { failedRowsWorkbook } from '../../report/failed-rows-workbook.ts';
import { exportLoader, exportRig } from './export.testing.ts';

const BERLIN = 'Europe/Berlin';
const faults = ({ errors }) => errors.map(({ rowNumber, code }) => [rowNumber, code]);

test('cells that an export shows inexactly are no edits, and edits of each kind load', async (t) => {
  const rig = await exportRig(t);
  const [, twin, other] = rig.sandbox.seed('dv_categories', [
    { dv_name: 'Tools' },
    { dv_name: 'Tools' },
    { dv_name: 'Toys' },
  ]);
  const [nameless] = rig.sandbox.seed('accounts', [{ telephone1: '1' }]);
  const [contact] = rig.sandbox.seed('contacts', [{ lastname: 'Fourth Coffee' }]);
  rig.sandbox.seed('dv_items', [
    {
      dv_notes: 'Two\r\nlines',
      dv_region: ' ',
      dv_big: 1234567890123456,
      // Half past two occurs twice in Berlin that night.
      dv_when: '2025-10-26T01:30:00Z',
      dv_localday: '2026-03-04T23:15:00Z',
      dv_day: '2026-03-04',
      dv_priority: 3,
      dv_tags: '1,4',
      'dv_CategoryId@odata.bind': `/dv_categories(${twin})`,
      'dv_CustomerId_account@odata.bind': `/accounts(${nameless})`,
    },
  ]);
  const file = exportOf(
    rig.sandbox,
    'dv_item',
    [
      ['dv_notes', 'Notizen', () => 'Two\nlines'],
      ['dv_region', 'Region', () => null],
      ['dv_big', 'Große Zahl', () => 1234567890123460],
      ['dv_when', 'Wann', ({ dv_when }) => inZone(dv_when, BERLIN)],
      ['dv_localday', 'Ortstag', ({ dv_localday }) => inZone(dv_localday, BERLIN)],
      ['dv_day', 'Tag', ({ dv_day }) => new Date(dv_day)],
      ['dv_priority', 'Priorität', () => 'Hoch'],
      ['dv_tags', 'Farben', () => 'Rot; Schwarz, matt'],
      ['dv_active', 'Aktiv', () => 'Nein'],
      ['statuscode', 'Statusgrund', () => 'Aktiv'],
      ['ownerid', 'Besitzer', () => 'Sandbox Administrator'],
      ['dv_categoryid', 'Kategorie', () => 'Tools'],
      ['dv_customerid', 'Kunde', () => null],
    ],
    BERLIN,
  );
  const writes = rig.countWrites();
  assertCounts(await rig.load(file), { unchanged: 1 });
  assert.deepEqual(writes, []);

  Object.assign(file.rows[0], {
    Wann: new Date('2026-01-15T10:00:00Z'),
    Priorität: 'Niedrig',
    Aktiv: 'Ja',
    Kategorie: 'Toys',
    Kunde: 'Fourth Coffee',
    Besitzer: 'Sandbox Team',
  });
  assertCounts(await rig.load(file), { updated: 1 });
  const { 'ownerid@odata.bind': owner, ...sent } = JSON.parse(writes[0].body);
  assert.match(owner, /^\/teams\(/);
  assert.deepEqual(sent, {
    dv_when: '2026-01-15T09:00:00Z',
    dv_priority: 1,
    dv_active: true,
    'dv_CategoryId@odata.bind': `/dv_categories(${other})`,
    'dv_CustomerId_contact@odata.bind': `/contacts(${contact})`,
  });
});

test('a name that is replaced in edited rows leaves the rows that had it all along', async (t) => {
  const rig = await exportRig(t);
  const [first, second] = rig.sandbox.seed('dv_categories', [
    { dv_name: 'Tools' },
    { dv_name: 'Tools' },
  ]);
  rig.sandbox.seed('dv_items', [
    { dv_code: 'A', 'dv_CategoryId@odata.bind': `/dv_categories(${first})` },
    { dv_code: 'B' },
  ]);
  const file = exportOf(
    rig.sandbox,
    'dv_item',
    [['dv_categoryid', 'Category', () => 'Tools']],
    BERLIN,
  );
  const { mapping } = await rig.suggest(file);
  assert.deepEqual(faults(await rig.load(file, { mapping })), [[3, 'LOOKUP']]);
  mapping.columns[1].valueMap = { Tools: second };
  assertCounts(await rig.load(file, { mapping }), { updated: 1, unchanged: 1 });
  assert.deepEqual(rig.held('dv_items', 'dv_code', '_dv_categoryid_value'), [
    ['A', first],
    ['B', second],
  ]);
});

test('a deleted record, a copied row and a lost id are reported, and write nothing', async (t) => {
  const rig = await exportRig(t);
  const { ids, file } = editedAccounts(rig.sandbox, BERLIN);
  await rig.api('DELETE', `accounts(${ids[0]})`);
  file.rows[1][ID] = null;
  file.rows.push({ ...file.rows[2], 'Account Name': 'A copy' });
  // A change outside the file's columns makes no conflict of a row that is unedited.
  await rig.change(`accounts(${ids[3]})`, { description: 'Called' });
  Object.assign(file.rows[4], { [MODIFIED]: 'Yesterday', City: 'Bergen' });
  const writes = rig.countWrites();
  const result = await rig.load(file);
  assertCounts(result, { failed: 4, unchanged: 2 });
  assert.deepEqual(faults(result), [
    [2, 'DELETED'],
    [3, 'KEY'],
    [6, 'COERCE'],
    [7, 'KEY'],
  ]);
  assert.match(result.errors[3].message, /They are rows 4, 7\./);
  assert.deepEqual(writes, []);
});

test('a Modified On that has lost its format, or become ISO text, still shows an unchanged record', async (t) => {
  const rig = await exportRig(t);
  const { file, edit } = editedAccounts(rig.sandbox, BERLIN);
  edit();
  file.rows[0][MODIFIED] = toSerial(file.rows[0][MODIFIED]).serial;
  file.rows[1][MODIFIED] = '2026-07-01 10:00:00';
  assertCounts(await rig.load(file), { created: 1, updated: 3, unchanged: 2 });
});

test('records that are changed or deleted between the plan and the write are left', async (t) => {
  const rig = await exportRig(t);
  const { ids, file, edit } = editedAccounts(rig.sandbox, BERLIN);
  edit();
  const onPlanned = async () => {
    await rig.change(`accounts(${ids[0]})`, { address1_city: 'Tromsø' });
    await rig.api('DELETE', `accounts(${ids[1]})`);
  };
  const result = await rig.load(file, { onPlanned });
  assertCounts(result, { created: 1, updated: 1, unchanged: 2, failed: 2 });
  assert.deepEqual(faults(result), [
    [2, 'CONFLICT'],
    [3, 'DELETED'],
  ]);
  assert.deepEqual(rig.held('accounts', 'name', 'address1_city')[0], ['Contoso', 'Tromsø']);
});

test('leave to overwrite covers the chosen conflicts, and lapses when a record changes again', async (t) => {
  const rig = await exportRig(t);
  const { ids, file } = editedAccounts(rig.sandbox, BERLIN);
  for (const id of ids.slice(0, 3))
    await rig.change(`accounts(${id})`, { address1_city: 'Theirs' });
  const { mapping } = await rig.suggest(file);
  const { errors } = await rig.load(file, { mapping, dryRun: true });
  const overwriteConflicts = errors.slice(0, 2).map(({ conflict }) => conflict.version);
  await rig.change(`accounts(${ids[1]})`, { address1_city: 'Later' });
  const { state } = await rig.run(file, { mapping, overwriteConflicts });
  const cities = () =>
    rig
      .held('accounts', 'name', 'address1_city')
      .slice(0, 3)
      .map(([, city]) => city);
  assert.deepEqual(cities(), ['Oslo', 'Later', 'Theirs']);

  const failedRows = { blob: () => blobOf(failedRowsWorkbook(state)) };
  assertCounts(await rig.load(failedRows, { mapping }), { failed: 2 });
  assertCounts(await rig.load(failedRows, { mapping, overwriteConflicts: true }), { updated: 2 });
  assert.deepEqual(cities(), ['Oslo', 'Oslo', 'Oslo']);
});

test('new rows are created once however often the file is loaded, twins included', async (t) => {
  const rig = await exportRig(t);
  const file = exportOf(rig.sandbox, 'account', [
    ['name', 'Name'],
    ['parentaccountid', 'Parent'],
  ]);
  file.rows.push(
    { Name: 'Shop', Parent: 'Group' },
    { Name: 'Shop', Parent: 'Group' },
    { Name: 'Group' },
  );
  assertCounts(await rig.load(file), { created: 3 });
  file.rows.reverse().push({ Name: 'Depot' });
  const again = await rig.load(file);
  assertCounts(again, { created: 1, unchanged: 3 });
  assert.match(again.warnings.join(), /Row 2 and 2 others.* not created twice/);
});

test('a resumed run finishes a write whose answer was lost, and sees no conflict in it', async (t) => {
  const rig = await exportRig(t);
  const { file, edit } = editedAccounts(rig.sandbox, BERLIN);
  edit();
  const { mapping } = await rig.suggest(file);
  rig.clock.time += 77_000;
  rig.onWrite(async (proceed) => {
    await proceed();
    rig.sandbox.hooks.intercept = () => Promise.reject(new Error('down'));
    throw new Error('dropped');
  });
  assert.ok((await rig.load(file, { mapping, maxAttempts: 1 })).unknown > 0);
  rig.sandbox.hooks.intercept = undefined;
  const resumed = await rig.load(file, { mapping, unfinished: 'resume' });
  assertCounts(resumed, { created: 1, updated: 3, unchanged: 2 });
  assert.equal(rig.held('accounts').length, 6);
});

test('ToolBox finds the conflict too, and says that it can send no ETag', async () => {
  const { sandbox, environment, clock, bridge } = bridgeRig();
  const { ids, file, edit } = editedAccounts(sandbox);
  edit();
  await clock.sleep(77_000);
  await bridge.dataverseAPI.update('account', ids[3], { telephone1: '555 0222' });
  const result = await exportLoader(environment).load(file);
  assertCounts(result, { created: 1, updated: 2, unchanged: 2, failed: 1 });
  assert.deepEqual(faults(result), [[5, 'CONFLICT']]);
  assert.match(result.warnings.join(), /cannot carry the record's version/);
});

test("an export's masks and blanks leave secured columns alone, and an edit of one loads", async (t) => {
  for (const columnAccess of [AWKWARD_COLUMN_ACCESS, {}]) {
    const rig = await exportRig(t, { metadata: AWKWARD_TABLES, columnAccess });
    const stored = { aw_ssn: '123-45-6789', aw_diagnosis: 'flu' };
    rig.sandbox.seed(
      'aw_patients',
      ['A', 'B'].map((aw_name) => ({ aw_name, ...stored })),
    );
    const view = [
      ['aw_name', 'Name'],
      ['aw_ssn', 'SSN', () => '###-##-6789'],
      ['aw_diagnosis', 'Diagnosis', () => null],
    ];
    const file = exportOf(rig.sandbox, 'aw_patient', view, BERLIN);
    file.rows[1].Diagnosis = 'cold';
    assertCounts(await rig.load(file), { unchanged: 1, updated: 1 });
    assert.deepEqual(rig.held('aw_patients', 'aw_name', 'aw_ssn', 'aw_diagnosis'), [
      ['A', stored.aw_ssn, 'flu'],
      ['B', stored.aw_ssn, 'cold'],
    ]);
  }
});
