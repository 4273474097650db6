import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadWorkspace } from './in-process.testing.ts';
import {
  assertCounts,
  byCode,
  CODE,
  column,
  lookup,
  MAPPING,
  NAME,
  numbered,
  workspace,
} from './workspace.testing.ts';

const STACK_LINE = /^\s+at /m;
const withColumn = (extra) => ({ columns: [CODE, extra] });

const BROKEN_MAPPINGS = [
  [withColumn({ ...NAME, kind: 'text' }), /columns\[1\]\.kind must be one of string, memo/],
  [{ upsertKey: ['dv_number'] }, /upsertKey attribute "dv_number" is not mapped in columns/],
  [{ targetEntitySet: 'dv_itemz' }, /"dv_itemz" is not a table.*nearest is "dv_items"/],
  [{ targetEntitySet: 'dv_item' }, /logical name; the table's entity set is "dv_items"/],
  [withColumn(column('Name', 'dv_nmae')), /"dv_nmae" is not a column.*nearest is "dv_name"/],
  [withColumn(column('Name', 'dv_total', 'decimal')), /"dv_total" is read-only/],
  [withColumn(column('Name', 'dv_day', 'boolean')), /Use "kind": "dateonly"/],
  [withColumn(lookup('Name', 'dv_CategoryId', 'accounts', 'guid')), /points at dv_category/],
  [withColumn({ constant: 'Urgent', target: 'dv_priority', kind: 'choice' }), /constant "Urgent"/],
  [withColumn(column('Full Name', 'dv_name')), /no column "Full Name".*nearest is "Name"/],
  [
    {
      conflictMode: 'sync',
      columns: [
        CODE,
        NAME,
        lookup('Name', 'dv_ParentId', 'dv_items', 'text', {
          keyAttribute: 'dv_name',
          createIfMissing: true,
        }),
      ],
    },
    /would make bare records in dv_items/,
  ],
];

test('a mapping that cannot run is refused before any write, with the cause and the fix', async (t) => {
  const w = await loadWorkspace(t);
  const writes = w.countWrites();
  for (const [fields, message] of BROKEN_MAPPINGS) {
    const { code, json } = await w.load(byCode('dv_items', 'upsert', fields), numbered(2));
    assert.match(json.error.message, message);
    assert.equal(code, 2, json.error.message);
  }
  assert.deepEqual(writes, []);
});

test('the program prints a refusal without a stack, and exits 2', async (t) => {
  const w = await workspace(t);
  const writes = w.countWrites();
  for (const [fields, message] of [
    BROKEN_MAPPINGS[0],
    [{ environmentUrl: 'https://dataverse.invalid' }, /no token is sent there/],
  ]) {
    const { code, json, stderr } = await w.load(byCode('dv_items', 'upsert', fields), numbered(2));
    assert.match(json.error.message, message);
    assert.equal(code, 2, stderr);
    assert.ok(stderr.includes(json.error.message));
    assert.doesNotMatch(stderr, STACK_LINE);
  }
  assert.deepEqual(writes, []);
});

test('a file that is missing or is not what it should be exits 2', async (t) => {
  const w = await workspace(t);
  await w.mapping(byCode('dv_items', 'insert', { sourceTable: 'Items' }));
  await w.workbook(numbered(1));
  await w.write('broken.dvmap.json', '{\n"schemaVersion": 1,\n}');
  await w.write('cut.xlsx', 'PK\x03\x04 and no more');
  const cases = [
    [['none.dvmap.json', '-w', 'rows.xlsx'], /none\.dvmap\.json does not exist/],
    [['broken.dvmap.json', '-w', 'rows.xlsx'], /not valid JSON at line 3/],
    [['rows.xlsx', '-w', 'rows.xlsx'], /rows.xlsx holds rows, and a .dvmap.json file/],
    [[MAPPING, '-w', 'none.csv'], /none\.csv does not exist/],
    [[MAPPING, '-w', '.'], /is a folder/],
    [[MAPPING, '-w', 'cut.xlsx'], /cut\.xlsx.* is damaged or cut off/],
    [[MAPPING, '-w', 'rows.xlsx'], /no table .*"Items"/],
    [[MAPPING], /--workbook/],
    [[MAPPING, '-w', 'rows.xlsx', '--concurrency', '99'], /from 1 to 52/],
  ];
  for (const [args, message] of cases) {
    const { code, stdout, stderr } = await w.dvload('run', ...args);
    assert.match(stderr, message);
    assert.deepEqual([code, stdout], [2, '']);
    assert.doesNotMatch(stderr, STACK_LINE);
  }
});

test('a column that could be read in two ways stops the load, naming the settings', async (t) => {
  const w = await workspace(t);
  const mapping = byCode('dv_items', 'insert', withColumn(column('Day', 'dv_day', 'dateonly')));
  const rows = [{ Code: 'A', Day: '03/04/2026' }];
  const { code, json } = await w.load(mapping, rows);
  assert.deepEqual([code, json.error.code], [2, 'AMBIGUOUS']);
  assert.match(json.error.message, /"Day".*format.*locale/s);

  assertCounts((await w.load({ ...mapping, locale: 'en-GB' }, rows)).json, { created: 1 });
  assert.deepEqual(w.held('dv_items', 'dv_day'), [['2026-04-03']]);
});

test('a token that is missing or refused fails once, and is not shown', async (t) => {
  const w = await workspace(t);
  w.env.DVLOAD_ACCESS_TOKEN = 'expired-token';
  const refused = await w.load(byCode('dv_items', 'insert'), numbered(2));
  assert.deepEqual([refused.code, refused.json.error.code], [1, 'SIGN_IN']);
  assert.doesNotMatch(refused.stdout + refused.stderr, /expired-token/);
  assert.equal(w.sandbox.requests.length, 1);

  delete w.env.DVLOAD_ACCESS_TOKEN;
  assert.match((await w.run('rows.csv')).json.error.message, /DVLOAD_ACCESS_TOKEN/);
});

test('--env overrides the address in the mapping, which may start with a byte-order mark', async (t) => {
  const w = await workspace(t);
  await w.mapping(byCode('dv_items', 'insert', { environmentUrl: 'https://dataverse.invalid' }));
  await w.write(MAPPING, `\ufeff${await w.read(MAPPING)}`);
  await w.csv(numbered(1));
  assertCounts((await w.run('rows.csv', '--env', `${w.url}/main.aspx`)).json, { created: 1 });
});
