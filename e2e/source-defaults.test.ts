import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Pacer } from '../engine/dataverse/pacer.ts';
import { WebApiGateway } from '../engine/dataverse/web-api/web-api-gateway.ts';
import { workbook } from '../engine/source/workbook/workbook.testing.ts';
import { draftMapping } from '../sidecar/jobs/draft-mapping.ts';
import { loadWorkspace } from './in-process.testing.ts';
import { byCode, CODE } from './workspace.testing.ts';

const sheet = (name, code, more = {}) => ({
  name,
  rows: [
    ['Code', 'Name'],
    [code, name],
  ],
  ...more,
});
const items = (w) => w.held('dv_items', 'dv_code', 'dv_name');

/** What `init` and MCP suggest for a workbook. */
async function suggestFor(w, bytes, request = {}) {
  await w.write('rows.xlsx', bytes);
  const token = async () => w.env.DVLOAD_ACCESS_TOKEN;
  const connect = (asked) => new WebApiGateway({ ...asked, url: w.url, token, fetch });
  const open = async () => ({ url: w.url, pacer: new Pacer(), connect });
  const asked = { workbook: w.path('rows.xlsx'), entity: 'dv_items', ...request };
  return (await draftMapping(asked, open)).mapping;
}

test("a suggested mapping names its sheet only where there is a choice, and loads next week's", async (t) => {
  const w = await loadWorkspace(t);
  const lists = sheet('Lists', 'L', { state: 'hidden' });
  const named = async (...given) => (await suggestFor(w, ...given)).sourceSheet;
  assert.equal(await named(workbook(sheet('One', 'A'), sheet('Two', 'B'))), 'One');
  assert.equal(await named(workbook(lists, sheet('One', 'A')), { sheet: 'Lists' }), 'Lists');
  assert.equal(await named(workbook({ rows: [['Title']] }, sheet('Two', 'B'))), 'Two');

  await w.mapping(await suggestFor(w, workbook(lists, sheet('Week 1', 'A'))));
  await w.write('rows.xlsx', workbook(lists, sheet('Week 2', 'B')));
  assert.equal((await w.run('rows.xlsx')).code, 0);
  assert.deepEqual(items(w), [['B', 'Week 2']]);
});

test('a table on a hidden sheet is loaded only when it is named', async (t) => {
  const w = await loadWorkspace(t);
  const old = sheet('Old', 'A', { state: 'hidden', tables: [{ name: 'Archive', ref: 'A1:B2' }] });
  await w.write('rows.xlsx', workbook(old, { rows: [] }, sheet('New', 'B')));
  await w.mapping(byCode('dv_items', 'upsert'));
  await w.run('rows.xlsx');
  assert.deepEqual(items(w), [['B', 'New']]);

  for (const [fields, counted] of [
    [{ sourceTable: 'Archive' }, 'created'],
    [{ sourceSheet: 'Old' }, 'updated'],
  ]) {
    await w.mapping(byCode('dv_items', 'upsert', fields));
    assert.equal((await w.run('rows.xlsx')).json[counted], 1);
  }
  assert.deepEqual(items(w)[0], ['A', 'Old']);
});

test('a feed that changes from windows-1252 to UTF-8 is not garbled', async (t) => {
  const w = await loadWorkspace(t);
  await w.mapping(byCode('dv_items', 'upsert', { encoding: 'windows-1252' }));
  for (const encoding of ['latin1', 'utf8']) {
    await w.write('rows.csv', Buffer.from(`Code,Name\n${encoding},Müller\n`, encoding));
    await w.run('rows.csv');
  }
  assert.deepEqual(items(w), [
    ['latin1', 'Müller'],
    ['utf8', 'Müller'],
  ]);
});

test('an empty constant clears its column only when the mapping says so', async (t) => {
  const w = await loadWorkspace(t);
  const [category] = w.sandbox.seed('dv_categories', [{ dv_name: 'Tools' }]);
  await w.api('POST', 'dv_items', {
    ...{ dv_code: 'A', dv_region: 'North' },
    'dv_CategoryId@odata.bind': `/dv_categories(${category})`,
  });
  const region = { constant: '', target: 'dv_region', kind: 'string' };
  const load = (mode, Code, ...fixed) =>
    w.load(byCode('dv_items', mode, { columns: [CODE, ...fixed] }), [{ Code }]);
  const held = () => w.held('dv_items', 'dv_region', '_dv_categoryid_value', 'dv_code');

  for (const constant of ['', ' ']) {
    const { code, json } = await load('upsert', 'A', { ...region, constant });
    assert.equal(code, 2);
    assert.match(json.error.message, /"dv_region".*is empty.*"clear": true/);
  }
  assert.equal((await load('upsert', 'A', { ...region, treatEmptyAsNull: false })).code, 0);
  assert.equal((await load('upsert', 'A', { ...region, createOnly: true })).code, 0);
  assert.deepEqual(held(), [['North', category, 'A']]);

  const byId = { kind: 'lookup', bindEntitySet: 'dv_categories', lookupResolution: 'guid' };
  const cleared = { ...region, clear: true };
  await load('upsert', 'A', cleared, { ...cleared, ...byId, target: 'dv_CategoryId' });
  assert.deepEqual(held(), [[null, null, 'A']]);
  assert.equal((await load('insert', 'B', region)).json.created, 1);
});
