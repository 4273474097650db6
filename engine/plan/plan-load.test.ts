import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  asRecords,
  byCode,
  CODE,
  column,
  lookup,
  NAME,
  numbered,
  pick,
} from '../../e2e/workspace.testing.ts';
import { ITEMS_PER_BLOCK } from '../changes/blocks.ts';
import { problemMessage } from '../changes/problem.ts';
import { engineRig } from '../engine.testing.ts';

const PARENT = lookup('Parent', 'dv_ParentId', 'dv_items', 'text', { keyAttribute: 'dv_name' });
const actions = ({ items }) => items.map(({ action }) => action);
const problems = ({ items }) =>
  items.flatMap(({ row, problems = [] }) =>
    problems.map((problem) => `${row.number} ${problem.code} ${problemMessage(problem)}`),
  );

test('each mode plans a row that has a record, and one that has none, and only reads', async () => {
  const { sandbox, plan } = engineRig();
  sandbox.seed('dv_items', [
    { dv_code: 'C0', dv_name: 'Old' },
    { dv_code: 'Left out', dv_name: 'Old' },
  ]);
  const before = sandbox.records('dv_items');
  for (const [mode, expected] of Object.entries({
    insert: ['failed', 'create'],
    upsert: ['update', 'create'],
    'skip-if-exists': ['exists', 'create'],
    update: ['update', 'failed'],
    delete: ['delete', 'exists'],
    sync: ['update', 'create', 'update'],
  })) {
    const planned = await plan(byCode('dv_items', mode), numbered(2));
    assert.deepEqual(actions(planned), expected, mode);
  }
  assert.deepEqual(sandbox.records('dv_items'), before);
});

test('an update says what it expects to find, and which columns it alters', async () => {
  const { sandbox, plan } = engineRig();
  const [id] = sandbox.seed('dv_items', [{ dv_code: 'C0', dv_name: 'Old', dv_region: 'North' }]);
  const columns = [CODE, NAME, column('Region', 'dv_region')];
  const rows = [{ Code: 'C0', Name: 'New', Region: 'North' }];
  const { items } = await plan(byCode('dv_items', 'upsert', { columns }), rows);
  assert.deepEqual(pick(items[0], 'id', 'key', 'altered'), {
    id,
    key: { dv_code: 'C0' },
    altered: ['dv_name'],
  });
  assert.deepEqual([items[0].old.dv_name, items[0].values.dv_name], ['Old', 'New']);
});

test('new records get their ids now, and a change follows those that it counts on', async () => {
  const category = lookup('Category', 'dv_CategoryId', 'dv_categories', 'text', {
    keyAttribute: 'dv_name',
    createIfMissing: true,
  });
  const { items } = await engineRig().plan(
    { targetEntitySet: 'dv_items', columns: [NAME, PARENT, category] },
    [
      { Name: 'Child', Parent: 'Root', Category: 'tools' },
      { Name: 'Root', Parent: '', Category: 'Tools' },
    ],
  );
  const [made, root, child] = items;
  assert.deepEqual(
    items.map(({ purpose, values }) => `${purpose} ${values.dv_name.toLowerCase()}`),
    ['lookup tools', 'row root', 'row child'],
  );
  assert.deepEqual(
    [child.values.dv_parentid.id, child.values.dv_categoryid.id],
    [root.id, made.id],
  );
  assert.deepEqual([root.after, child.after.toSorted()], [[made.id], [made.id, root.id].sort()]);
});

test('changes come in blocks, and removals wait for all of the rows', async () => {
  const { sandbox, plan } = engineRig();
  sandbox.seed('dv_items', asRecords([...numbered(1), ...numbered(1, 5000)]));
  const { header, blocks } = await plan(byCode('dv_items', 'sync'), numbered(ITEMS_PER_BLOCK + 1));
  assert.ok(blocks.every(({ items }) => items.length <= ITEMS_PER_BLOCK));
  assert.deepEqual(
    blocks.map(({ afterAll, items }) => [items[0].purpose, afterAll]),
    [
      ['row', undefined],
      ['row', undefined],
      ['removal', true],
    ],
  );
  assert.deepEqual([header.counts, header.removals], [{ update: 2, create: ITEMS_PER_BLOCK }, 1]);
});

test('an insert that repeats an alternate key fails in the plan, and blanks repeat nothing', async () => {
  const { sandbox, plan } = engineRig();
  const [id] = sandbox.seed('dv_items', [{ dv_code: 'Stored' }]);
  const rows = ['New', 'STORED', 'new ', '', '', 'Other'].map((Code) => ({ Code, Name: 'N' }));
  const planned = await plan(byCode('dv_items', 'insert'), rows);
  assert.deepEqual(actions(planned), ['create', 'failed', 'failed', 'create', 'create', 'create']);
  assert.match(problems(planned)[0], new RegExp(`^3 KEY .*"STORED" is taken.*${id} has it`));
  assert.match(problems(planned)[1], /^4 KEY .*Row 2 has it/);
});

test('a row may take the alternate key that an earlier row gives up', async () => {
  const { sandbox, plan } = engineRig();
  const [first] = sandbox.seed('dv_items', asRecords(numbered(2)));
  const rows = [
    { Code: 'Other', Name: 'Item 0' },
    { Code: 'C0', Name: 'Item 1' },
  ];
  const planned = await plan(byCode('dv_items', 'update', { upsertKey: ['dv_name'] }), rows);
  assert.deepEqual([actions(planned), planned.items[1].after], [['update', 'update'], [first]]);
});

test('a name that every row shares is ambiguous, and only a few of its rows are named', async () => {
  const rows = numbered(2000).map(({ Code }) => ({ Code, Name: 'Same', Parent: 'Same' }));
  const mapping = byCode('dv_items', 'upsert', { columns: [CODE, NAME, PARENT] });
  const told = problems(await engineRig().plan(mapping, rows));
  assert.equal(told.length, 2000);
  assert.match(
    told.at(-1),
    /They are row 2 of this file, row 3 .*, row 4 of this file and more\.$/,
  );
});
