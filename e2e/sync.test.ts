import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadWorkspace } from './in-process.testing.ts';
import {
  asRecords,
  assertCounts,
  byCode,
  CODE,
  column,
  NAME,
  numbered,
  TABLES,
} from './workspace.testing.ts';

const sync = (table, more = {}) => byCode(table, 'sync', { skipUnchanged: true, ...more });
const inactive = (w, table = 'dv_items') =>
  w.held(table, 'dv_code', 'statecode').flatMap(([code, state]) => (state === 1 ? [code] : []));

async function seeded(t, total, table = 'dv_items', options = {}) {
  const w = await loadWorkspace(t, options);
  return { w, ids: w.sandbox.seed(table, asRecords(numbered(total))) };
}

function assertRefused({ code, json }, refusal, message) {
  assert.deepEqual([code, json.error?.code], [2, refusal]);
  assert.match(json.error.message, message);
}

for (const table of TABLES) {
  test(`${table}: sync deactivates what is left out, and reactivates what returns`, async (t) => {
    const { w } = await seeded(t, 4, table);
    w.sandbox.seed(table, [{ dv_name: 'Has no key' }]);
    const { code, json } = await w.load(sync(table), numbered(3, 2));
    assert.equal(code, 0);
    assertCounts(json, { created: 1, unchanged: 2, removed: 2, total: 3 });
    assert.deepEqual(inactive(w, table), ['C0', 'C1']);
    assert.equal(w.sandbox.records(table)[0].statuscode, 2);

    assertCounts((await w.run('rows.csv')).json, { unchanged: 3 });

    assertCounts((await w.load(sync(table), numbered(5))).json, { updated: 2, unchanged: 3 });
    assert.deepEqual(inactive(w, table), []);
  });

  test(`${table}: sync deletes when asked to`, async (t) => {
    const { w } = await seeded(t, 4, table);
    const { json } = await w.load(sync(table, { syncAction: 'delete' }), numbered(2));
    assertCounts(json, { unchanged: 2, removed: 2 });
    assert.deepEqual(w.held(table, 'dv_code').flat(), ['C0', 'C1']);
  });

  test(`${table}: sync keeps ABC when the file says abc`, async (t) => {
    const w = await loadWorkspace(t);
    const codes = ['ABC', 'Café', 'Spaced'];
    w.sandbox.seed(
      table,
      codes.map((dv_code) => ({ dv_code })),
    );
    const rows = ['abc', 'cafe', 'spaced '].map((Code) => ({ Code, Name: 'Seen' }));
    const { json } = await w.load(sync(table, { syncAction: 'delete' }), rows);
    assertCounts(json, { updated: 3 });
    assert.deepEqual(
      w.held(table, 'dv_code', 'dv_name'),
      codes.map((code) => [code, 'Seen']),
    );
  });
}

test('the record of a row that failed is kept', async (t) => {
  const { w } = await seeded(t, 4);
  w.sandbox.hooks.plugin = ({ values }) => (values.dv_name === 'Refused' ? 'No.' : undefined);
  const { json } = await w.load(sync('dv_items'), [
    ...numbered(1),
    { Code: 'C1', Name: 'x'.repeat(101) },
    { Code: 'C2', Name: 'Refused' },
  ]);
  assertCounts(json, { unchanged: 1, failed: 2, removed: 1 });
  assert.deepEqual(inactive(w), ['C3']);
});

test('sync refuses a truncated file before any write, until removals are allowed', async (t) => {
  const { w } = await seeded(t, 100);
  const rows = [...numbered(60), ...numbered(1, 500)];
  const writes = w.countWrites();

  const refused = await w.load(sync('dv_items'), rows);
  assertRefused(refused, 'SYNC_GUARD', /deactivate 40 of the 100 records.*--allow-removals 40/);
  assertRefused(await w.run('rows.csv', '--dry-run'), 'SYNC_GUARD', /maxRemovals allows 20/);
  assertRefused(await w.run('rows.csv', '--allow-removals', '39'), 'SYNC_GUARD', /40/);
  assert.deepEqual(writes, []);

  const { json } = await w.run('rows.csv', '--allow-removals', '40');
  assertCounts(json, { created: 1, unchanged: 60, removed: 40 });
});

test('maxRemovals is a count or a share, in which inactive records do not count', async (t) => {
  const { w } = await seeded(t, 40);
  const retired = asRecords(numbered(60, 40)).map((r) => ({ ...r, statecode: 1, statuscode: 2 }));
  w.sandbox.seed('dv_items', retired);
  const preview = (maxRemovals) =>
    w.load(sync('dv_items', { maxRemovals }), numbered(36), '--dry-run');

  assertRefused(await preview(3), 'SYNC_GUARD', /4 of the 40 records/);
  assertRefused(await preview('9%'), 'SYNC_GUARD', /allows 3/);
  assertCounts((await preview('10%')).json, { unchanged: 36, removed: 4 });
});

test('sync refuses a file that matches no record, however few would go', async (t) => {
  const { w } = await seeded(t, 2);
  const refused = await w.load(sync('dv_items'), numbered(2, 50));
  assertRefused(refused, 'SYNC_GUARD', /matches none of them/);
  assertCounts((await w.run('rows.csv', '--allow-removals', '2')).json, { created: 2, removed: 2 });
});

test('no flag lets sync use a file with no rows, or with a key that cannot be read', async (t) => {
  const { w } = await seeded(t, 3);
  const writes = w.countWrites();
  await w.mapping(sync('dv_items'));
  const run = (file) => w.run(file, '--allow-removals', '100');

  await w.write('empty.csv', 'Code,Name\n');
  assert.equal((await run('empty.csv')).code, 2);

  await w.write('cut.csv', 'Code,Name\nC0,Item 0\nC1,Item 1\nC');
  assertRefused(await run('cut.csv'), 'SYNC_GUARD', /cannot read the key in row 4/);

  await w.workbook([...numbered(2), { Code: { error: '#REF!' }, Name: 'Item 2' }]);
  assertRefused(await run('rows.xlsx'), 'SYNC_GUARD', /row 4.*#REF!/);
  assert.deepEqual(writes, []);
});

test('syncFilter limits what may be removed, and not what may be matched', async (t) => {
  const w = await loadWorkspace(t);
  const regions = { C0: 'R&D', C1: 'R&D', C2: 'South', C3: 'South' };
  w.sandbox.seed(
    'dv_items',
    Object.entries(regions).map(([dv_code, dv_region]) => ({ dv_code, dv_region })),
  );
  const rows = [...numbered(1), ...numbered(1, 2)];
  const { json } = await w.load(sync('dv_items', { syncFilter: "dv_region eq 'R&D'" }), rows);
  assertCounts(json, { updated: 2, removed: 1 });
  assert.deepEqual(inactive(w), ['C1']);

  const wrong = await w.load(sync('dv_items', { syncFilter: "region eq 'R&D'" }), rows);
  assertRefused(wrong, 'MAPPING', /does not accept the syncFilter/);
});

test('a mapping that sets the state decides it, so sync reactivates nothing', async (t) => {
  const w = await loadWorkspace(t);
  w.sandbox.seed('dv_items', [{ dv_code: 'C0', statecode: 1, statuscode: 100000002 }]);
  const columns = [CODE, NAME, column('State', 'statecode', 'state')];
  await w.load(sync('dv_items', { columns }), [{ Code: 'C0', Name: 'New', State: 'Inactive' }]);
  assert.deepEqual(w.held('dv_items', 'dv_name', 'statuscode'), [['New', 100000002]]);
});

test('a failed-rows workbook loads with the same mapping and removes nothing', async (t) => {
  const { w } = await seeded(t, 5);
  w.sandbox.hooks.plugin = ({ values }) => (values.dv_name === 'Late' ? 'Not yet.' : undefined);
  const rows = [...numbered(4), { Code: 'C4', Name: 'Late' }];
  const first = await w.load(sync('dv_items', { syncAction: 'delete' }), rows);
  assertCounts(first.json, { unchanged: 4, failed: 1 });

  w.sandbox.hooks.plugin = undefined;
  const { json } = await w.run(first.json.failedRowsFile, '--allow-removals', '100');
  assertCounts(json, { updated: 1 });
  assert.match(json.warnings.join(), /sync removes nothing/);
  assert.deepEqual(
    w.held('dv_items', 'dv_name').flat(),
    rows.map(({ Name }) => Name),
  );
});

test('a delete that would cascade is refused, by table, until it is allowed', async (t) => {
  const w = await loadWorkspace(t);
  const numbers = ['A0', 'A1'].map((accountnumber) => ({ accountnumber }));
  const [, goes] = w.sandbox.seed('accounts', numbers);
  const employee = { 'parentcustomerid_account@odata.bind': `/accounts(${goes})` };
  const [contact] = w.sandbox.seed('contacts', [employee, employee]);
  w.sandbox.seed('incidents', [{ 'customerid_contact@odata.bind': `/contacts(${contact})` }]);
  const mapping = sync('accounts', {
    syncAction: 'delete',
    upsertKey: ['accountnumber'],
    columns: [column('Code', 'accountnumber')],
  });

  const refused = await w.load(mapping, [{ Code: 'A0' }]);
  assertRefused(refused, 'CASCADE_GUARD', /2 records of contact; 1 record of incident/);
  assert.equal(w.sandbox.records('accounts').length, 2);

  assertCounts((await w.run('rows.csv', '--allow-cascade')).json, { unchanged: 1, removed: 1 });
  assert.deepEqual(w.sandbox.records('contacts'), []);
});

test('a removal that Dataverse refuses is no source row, and exits 1', async (t) => {
  const { w, ids } = await seeded(t, 4);
  w.sandbox.hooks.plugin = ({ id }) => (id === ids[3] ? 'In use.' : undefined);
  const { code, json } = await w.load(sync('dv_items'), numbered(2));

  assert.equal(code, 1);
  assertCounts(json, { unchanged: 2, removed: 1, removalsFailed: 1, total: 2 });
  assert.deepEqual(
    [json.errors[0].rowIndex, json.errors[0].sourceRow],
    [-1, { dv_itemid: ids[3] }],
  );
  assert.equal(json.failedRowsFile, null);
});

test('a run that is stopped or cancelled removes nothing', async (t) => {
  const { w } = await seeded(t, 5);
  const rows = [{ Code: 'C0', Name: 'x'.repeat(101) }, ...numbered(3, 1)];
  const stopped = await w.load(sync('dv_items'), rows, '--max-errors', '1');
  assert.equal(stopped.json.stopped.reason, 'max-errors');

  await w.csv([...numbered(4), ...numbered(1, 9)]);
  w.onWrite((proceed) => (w.cancel(), proceed()));
  const { code, json } = await w.run('rows.csv');
  assert.deepEqual([code, json.cancelled], [1, true]);
  assert.deepEqual(inactive(w), []);
});

test('sync keeps a record that a row names by its id, or by a key with stray spaces', async (t) => {
  const { w, ids } = await seeded(t, 4);
  const columns = [CODE, NAME, column('Id', 'dv_itemid', 'uniqueidentifier')];
  const { json } = await w.load(sync('dv_items', { columns, syncAction: 'delete' }), [
    { Code: 'C0', Name: 'New', Id: ids[0] },
    { Code: 'Renamed', Name: 'New', Id: ids[1] },
    { Code: ' C2', Name: 'New' },
    { Code: 'C3\u00a0', Name: 'New' },
  ]);
  assertCounts(json, { updated: 3, failed: 1 });
  assert.match(json.errors[0].message, /To change a key, match on the id/);
  assert.match(json.warnings.join(), /1 key matched only without the spaces around: " C2"/);
  assert.deepEqual(w.held('dv_items', 'dv_itemid').flat(), ids.toSorted());
});

test('a removal that finds no record counts only when the record really is gone', async (t) => {
  const { w, ids } = await seeded(t, 3);
  await w.mapping(sync('dv_items', { syncAction: 'delete', batchSize: 1, concurrency: 1 }));
  await w.csv(numbered(1));
  w.onWrite(async (_, position, { url }) => {
    if (url.includes(ids[1])) await w.api('DELETE', `dv_items(${ids[1]})`);
    const error = { code: '0x80040217', message: `Record ${position} does not exist.` };
    return Response.json({ error }, { status: 404 });
  });
  const { json } = await w.run('rows.csv', '--allow-removals', '2');
  assertCounts(json, { unchanged: 1, removed: 1, removalsFailed: 1 });
});
