// Export by a mapping or a plan, with real files.
import assert from 'node:assert/strict';
import { readdir } from 'node:fs/promises';
import { test } from 'node:test';
import { webApiEnvironment } from '../engine/dataverse/web-api/web-api-gateway.ts';
import { exportByPlan } from '../sidecar/jobs/export-mapping.ts';
import { loadWorkspace } from './in-process.testing.ts';
import { PLAN, step, writePlan } from './plan.testing.ts';
import { byCode, CODE, column, lookup, NAME } from './workspace.testing.ts';

const ITEM_COLUMNS = [
  ...[column('Id', 'dv_itemid', 'uniqueidentifier'), CODE, NAME],
  column('Status', 'statuscode', 'status'),
  lookup('Parent', 'dv_parentid', 'dv_items', 'guid'),
  lookup('Category', 'dv_categoryid', 'dv_categories', 'alternateKey', { keyAttribute: 'dv_code' }),
];

/** Items that come before their parent, one of them inactive, and the plan that loads them. */
async function development(t, workbook = undefined) {
  const w = await loadWorkspace(t);
  const [tools] = w.sandbox.seed('dv_categories', [{ dv_code: '007', dv_name: 'Tools' }]);
  const [parent] = w.sandbox.seed('dv_items', [{ dv_code: 'Z', statecode: 1, statuscode: 2 }]);
  const links = {
    'dv_ParentId@odata.bind': `/dv_items(${parent})`,
    'dv_CategoryId@odata.bind': `/dv_categories(${tools})`,
  };
  w.sandbox.seed('dv_items', [{ dv_code: 'A', dv_name: '=Saw', ...links }]);
  const mappings = {
    items: byCode('dv_items', 'sync', { columns: ITEM_COLUMNS }),
    categories: byCode('dv_categories', 'upsert'),
  };
  for (const [id, mapping] of Object.entries(mappings)) {
    await w.mapping({ ...mapping, sourceSheet: id, skipUnchanged: true }, `${id}.dvmap.json`);
  }
  await writePlan(
    w,
    Object.keys(mappings).map((id) => step(id, { workbook: workbook ?? `data/${id}.csv` })),
  );
  const environment = webApiEnvironment(w.url, async () => w.sandbox.token);
  const exportPlan = (settings = {}) =>
    exportByPlan(w.path(PLAN), settings, async () => environment);
  return Object.assign(w, {
    exportPlan,
    files: async () => (await readdir(w.folder, { recursive: true })).sort(),
  });
}

for (const workbook of [undefined, 'all.xlsx']) {
  test(`a plan's export copies its records with their ids, in ${workbook ?? 'CSV'}`, async (t) => {
    const w = await development(t, workbook);
    const { total, files } = await w.exportPlan();
    assert.deepEqual([total, files.length], [3, workbook ? 1 : 2]);
    const writes = w.countWrites();
    assert.equal((await w.runAll(PLAN)).code, 0);
    assert.equal(writes.length, 0);

    const other = (w.target = await loadWorkspace(t));
    assert.equal((await w.runAll(PLAN)).code, 0);
    const names = ['dv_code', 'dv_itemid', 'dv_name', 'statuscode', '_dv_parentid_value'];
    assert.deepEqual(other.held('dv_items', ...names), w.held('dv_items', ...names));
    assert.deepEqual(other.held('dv_items', 'dv_code', '_dv_categoryid_value')[0], [
      'A',
      other.held('dv_categories', 'dv_categoryid')[0][0],
    ]);
  });
}

test('no file is replaced unasked, and a failure in a later step leaves every file as it was', async (t) => {
  const w = await development(t);
  const failCategories = (request, proceed) =>
    request.url.includes('dv_categories?') && request.url.includes('dv_name')
      ? Response.json({ error: { code: '0x80040220', message: 'No.' } }, { status: 403 })
      : proceed();
  const before = await w.files();
  w.sandbox.hooks.intercept = failCategories;
  await assert.rejects(w.exportPlan(), /No\./);
  assert.deepEqual(await w.files(), before);

  w.sandbox.hooks.intercept = undefined;
  await w.exportPlan();
  const [exported, items] = [await w.files(), await w.read('data/items.csv')];
  w.sandbox.seed('dv_items', [{ dv_code: 'New' }]);
  await assert.rejects(w.exportPlan(), /items\.csv exists already.*--force/);
  w.sandbox.hooks.intercept = failCategories;
  await assert.rejects(w.exportPlan({ force: true }), /No\./);
  assert.deepEqual([await w.files(), await w.read('data/items.csv')], [exported, items]);

  w.sandbox.hooks.intercept = undefined;
  assert.equal((await w.exportPlan({ force: true })).total, 4);
  assert.match(await w.read('data/items.csv'), /,New,/);
  await assert.rejects(w.exportPlan({ output: 'a.csv' }), /Leave -o out/);
  await assert.rejects(w.exportPlan({ filter: 'statecode eq 0' }), /A filter is for one table/);
});

test("the command takes a mapping with a filter, and refuses a table's options", async (t) => {
  const w = await development(t);
  const run = (...flags) => w.dvload('export', 'items.dvmap.json', '--json', ...flags);
  const [done, refused] = await Promise.all([
    run('-o', 'some.csv', '--filter', 'statecode eq 1'),
    run('--columns', 'dv_name'),
  ]);
  assert.deepEqual(done.json, { total: 1, files: ['some.csv'] });
  assert.match(
    await w.read('some.csv'),
    /^\ufeffId,Code,Name,Status,Parent,Category\r\n.{36},Z,,Inactive,,\r\n$/,
  );
  assert.deepEqual([refused.code, refused.json.error.code], [2, 'USAGE']);
  assert.match(refused.json.error.message, /--columns/);
});
