// Querying and exporting through MCP.
import assert from 'node:assert/strict';
import { readdir } from 'node:fs/promises';
import { test } from 'node:test';
import {
  AWKWARD_COLUMN_ACCESS,
  AWKWARD_TABLES,
} from '../sidecar/sandbox/metadata/dumps.testing.ts';
import { connectMcpInProcess } from './mcp.testing.ts';
import { PLAN } from './plan.testing.ts';
import {
  asRecords,
  assertCounts,
  byCode,
  MAPPING,
  numbered,
  pick,
  workspace,
} from './workspace.testing.ts';

async function assistant(t, sandboxOptions = {}) {
  const w = await workspace(t, sandboxOptions);
  const mcp = await connectMcpInProcess(t, w);
  const query = async (entity, more) => {
    const result = await mcp.call('query_records', { env: w.url, entity, ...more });
    assert.equal(result.isError, false, result.text);
    return result;
  };
  return { ...mcp, w, query };
}

test('rows that go straight back change nothing, whatever they hold', async (t) => {
  const { w, call, query } = await assistant(t);
  const [tools] = w.sandbox.seed('dv_categories', [{ dv_name: 'Tools' }, { dv_name: 'Tools' }]);
  const [contact] = w.sandbox.seed('contacts', [{ lastname: 'Berg' }]);
  const [id] = w.sandbox.seed('dv_items', [
    {
      ...{ dv_code: '007', dv_name: 'NULL', dv_price: 1.25, dv_active: true, dv_priority: 3 },
      ...{ dv_tags: '1,4', dv_day: '1899-12-31', dv_wallclock: '2026-03-29T02:30:00Z' },
      ...{ dv_when: '2026-10-25T00:30:00Z', dv_localday: '2026-07-01T13:00:00Z' },
      'dv_CategoryId@odata.bind': `/dv_categories(${tools})`,
      'dv_CustomerId_contact@odata.bind': `/contacts(${contact})`,
    },
    { dv_code: 'long', dv_notes: 'x'.repeat(1500), dv_name: '#N/A', dv_region: '="01"' },
    { dv_code: 'old', dv_when: '1753-01-02T00:00:00Z', dv_tags: '4', dv_name: 'a\u202eb' },
  ]);
  const large = { dv_big: '9007199254740993', dv_exact: '12345678901.1234567891' };
  const set = await query('dv_items', { columns: Object.keys(large), filter: "dv_code eq '007'" });
  const rows = [{ dv_itemid: id, ...large }];
  assertCounts(await call('run_mapping', { mapping: set.mapping, rows, dryRun: false }), {
    updated: 1,
  });

  const all = await query('dv_items', { timeZone: 'Europe/Berlin' });
  const byCode = Object.fromEntries(all.rows.map((row) => [row.dv_code, row]));
  const expected = {
    ...{ dv_itemid: id, dv_name: 'NULL', dv_price: 1.25, dv_active: true, dv_priority: 'High' },
    ...{ dv_tags: 'Red; Black, matte', dv_day: '1899-12-31', dv_region: null, ...large },
    ...{ dv_when: '2026-10-25T02:30:00+02:00', dv_wallclock: '2026-03-29T02:30:00' },
    ...{ dv_categoryid: tools, 'dv_categoryid@name': 'Tools', 'dv_customerid@table': 'contact' },
  };
  assert.deepEqual(pick(byCode['007'], ...Object.keys(expected)), expected);
  assert.deepEqual(
    Object.keys(byCode.long)
      .filter((key) => /^dv_(name|notes|region)/.test(key))
      .sort(),
    ['dv_name@shown', 'dv_notes@shown', 'dv_region@shown'],
  );
  assert.match(all.leftOut.join(), /3 keys will not be loaded/);
  assertCounts(await call('run_mapping', pick(all, 'mapping', 'rows')), { unchanged: 3 });
  const few = [{ dv_itemid: id, dv_name: 'Renamed', createdon: 'only to know it by' }];
  const { columns } = await call('run_mapping', { mapping: all.mapping, rows: few });
  assert.deepEqual(columns, [{ target: 'dv_name', changed: 1, cleared: 0 }]);

  const long = { columns: ['dv_notes', 'createdon'], filter: "dv_code eq 'long'" };
  const cut = await query('dv_items', long);
  assertCounts(await call('run_mapping', pick(cut, 'mapping', 'rows')), { unchanged: 1 });
  const whole = await query('dv_items', { ...long, longestText: 2000 });
  assert.equal(whole.rows[0].dv_notes, 'x'.repeat(1500));
});

test('a query is counted and paged, and a wrong name gets the nearest', async (t) => {
  const { w, call, query, refused } = await assistant(t);
  const records = asRecords(numbered(70)).map((it) => ({ ...it, dv_notes: 'n'.repeat(500) }));
  w.sandbox.seed('dv_items', records);
  const asked = { columns: ['dv_code', 'dv_notes'], filter: "dv_code ne 'C0'" };
  const seen = [];
  for (let offset = 0; offset >= 0;) {
    const { rows, count, countIs, leftOut } = await query('dv_items', { ...asked, offset });
    assert.deepEqual([count, countIs], [69, 'exact']);
    assert.ok(rows.length < 50);
    seen.push(...rows.map(({ dv_code }) => dv_code));
    offset = Number(/offset: (\d+)/.exec(leftOut)?.[1] ?? -1);
  }
  assert.deepEqual(
    seen.sort(),
    records
      .slice(1)
      .map(({ dv_code }) => dv_code)
      .sort(),
  );
  const counted = await query('dv_items', { ...asked, limit: 0 });
  assert.deepEqual([counted.count, counted.rows], [69, undefined]);
  const beyond = await query('dv_items', { ...asked, offset: 6000 });
  assert.deepEqual([beyond.count, beyond.rows], [69, []]);

  const table = { env: w.url, entity: 'dv_items' };
  await refused('query_records', { ...table, columns: ['dv_nmae'] }, /nearest is "dv_name"/);
  await refused('query_records', { ...table, filter: "dv_cod eq 'x'" }, /nearest is "dv_code"/);
  assert.ok((await call('describe_table', table)).readOnlyColumns.includes('createdon'));
});

test('a secured value is marked, and cannot be loaded', async (t) => {
  const { w, call, query, refused } = await assistant(t, {
    metadata: AWKWARD_TABLES,
    columnAccess: AWKWARD_COLUMN_ACCESS,
  });
  w.sandbox.seed('aw_patients', [{ aw_name: 'A', aw_ssn: '123-45-6789', aw_diagnosis: 'flu' }]);
  const { rows, mapping } = await query('aw_patients', {
    columns: ['aw_name', 'aw_ssn', 'aw_diagnosis'],
  });
  assert.deepEqual(Object.entries(rows[0]).slice(2), [
    ['aw_ssn@secured', '###-##-6789'],
    ['aw_diagnosis@secured', '(secured)'],
  ]);

  const secured = (source) => ({
    ...mapping,
    columns: [...mapping.columns, { source, target: 'aw_diagnosis', kind: 'string' }],
  });
  for (const source of ['aw_diagnosis', 'aw_diagnosis@secured']) {
    const asked = { mapping: secured(source), rows, dryRun: false };
    assertCounts(await call('run_mapping', asked), { unchanged: 1 });
  }
  const copied = [{ ...rows[0], aw_diagnosis: '(secured)' }];
  await refused('run_mapping', { mapping: secured('aw_diagnosis'), rows: copied }, /Row 1/);
  assert.deepEqual(w.held('aw_patients', 'aw_ssn', 'aw_diagnosis'), [['123-45-6789', 'flu']]);
});

test('a view that describe_table lists gives the records and the columns', async (t) => {
  const { w, call, query, refused } = await assistant(t);
  const [, closed] = w.sandbox.seed('accounts', [{ name: 'Open' }, { name: 'Closed' }]);
  await w.api('PATCH', `accounts(${closed})`, { statecode: 1, statuscode: 2 });
  const table = { env: w.url, entity: 'accounts' };
  const { views } = await call('describe_table', { ...table, views: true, search: 'inactive' });
  const result = await query('accounts', { view: views[0].name });
  assert.deepEqual([result.count, result.rows[0].accountid], [1, closed]);
  assertCounts(await call('run_mapping', pick(result, 'mapping', 'rows')), { unchanged: 1 });
  await refused('query_records', { ...table, view: 'Activ Accounts' }, /nearest is "Active Acc/);
});

test('an exported table loads back, with all three values of a conflict', async (t) => {
  const { w, call, refused } = await assistant(t);
  const [id] = w.sandbox.seed('dv_items', asRecords(numbered(2)));
  const [workbook, mapping] = [w.path('items.csv'), w.path('items.dvmap.json')];
  const asked = { env: w.url, entity: 'dv_items', columns: ['dv_name'], output: workbook };
  const readOnly = await connectMcpInProcess(t, w, { readOnly: true });
  await readOnly.refused('export_records', asked, /read-only/);
  assert.equal((await readOnly.call('query_records', pick(asked, 'env', 'entity'))).count, 2);
  await refused('export_records', { ...asked, view: 'None' }, /is not a view/);
  await refused('export_records', { ...asked, output: w.path('.bashrc') }, /must end in/);
  await refused('export_records', { ...asked, mapping }, /Give one of/);
  assert.deepEqual(await readdir(w.folder), []);

  const { total, files } = await call('export_records', asked);
  assert.deepEqual([total, files], [2, [workbook, mapping]]);
  const edited = (await w.read(workbook)).replaceAll('Item', 'Mine');
  await w.write(workbook, edited);
  await refused('export_records', asked, /exists already\. Give another name\.$/);
  await refused('export_records', { ...asked, force: true }, /force/);
  assert.equal(await w.read(workbook), edited);

  await w.api('PATCH', `dv_items(${id})`, { dv_name: 'Theirs' });
  const preview = await call('run_mapping', { mapping, workbook });
  assertCounts(preview, { updated: 1, failed: 1 });
  assert.deepEqual(preview.errors[0].conflict.cells, [
    { column: 'Name', exported: 'Item 0', file: 'Mine 0', dataverse: 'Theirs' },
  ]);
  await refused('run_mapping', { mapping, rows: [{ Name: 'x' }] }, /needs that file/);
});

test('a mapping or a plan exports the files that it would load', async (t) => {
  const { w, call, refused } = await assistant(t);
  w.sandbox.seed('dv_items', asRecords(numbered(2)));
  await w.mapping(byCode('dv_items', 'upsert'));
  const asked = { mapping: w.path(MAPPING), output: w.path('out.csv') };
  await refused('export_records', { ...asked, columns: ['dv_name'] }, /goes with `entity`/);
  await call('export_records', { ...asked, filter: "dv_code eq 'C1'" });
  assert.match(await w.read('out.csv'), /Code,Name\r?\nC1,Item 1\r?\n$/);

  const steps = [{ id: 'items', mapping: MAPPING, workbook: 'items.csv' }];
  await w.write(PLAN, JSON.stringify({ schemaVersion: 1, name: 'Plan', steps }));
  const plan = w.path(PLAN);
  await refused('export_records', { plan, output: 'x.csv' }, /Leave `output` out/);
  const { total, files } = await call('export_records', { plan });
  assert.deepEqual([total, files], [2, [w.path('items.csv')]]);
  await refused('export_records', { plan }, /exists already/);
});
