import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadWorkspace, SAVED } from './in-process.testing.ts';
import {
  asRecords,
  assertCounts,
  byCode,
  CODE,
  codesOf,
  column,
  lookup,
  NAME,
  numbered,
  TABLES,
} from './workspace.testing.ts';

const renamed = (total) => numbered(total).map((row) => ({ ...row, Name: 'Ours' }));
const names = (w, table) => Object.fromEntries(w.held(table, 'dv_code', 'dv_name'));

async function seeded(t, table, total) {
  const w = await loadWorkspace(t);
  const ids = w.sandbox.seed(table, asRecords(numbered(total)));
  const edit = (at, values) => w.api('PATCH', `${table}(${ids[at]})`, values);
  return { w, ids, edit, remove: (at) => w.api('DELETE', `${table}(${ids[at]})`) };
}

for (const table of TABLES) {
  test(`${table}: rows that were reviewed as unchanged write nothing, whatever happens since`, async (t) => {
    const { w, edit, remove } = await seeded(t, table, 3);
    const rows = [...numbered(2), { Code: 'C2', Name: 'Ours' }];
    const review = await w.review(byCode(table, 'upsert', { skipUnchanged: true }), rows);
    assertCounts(review.json, { unchanged: 2, updated: 1 });
    await edit(0, { dv_name: 'Theirs' });
    await remove(1);

    assertCounts((await w.apply(SAVED)).json, { unchanged: 2, updated: 1 });
    assert.deepEqual(names(w, table), { C0: 'Theirs', C2: 'Ours' });
  });

  // A few updates go with their ETags, and many go in bulk after one read.
  for (const total of [6, 60]) {
    test(`${table}: of ${total} reviewed changes, those that drifted are reported and the rest land`, async (t) => {
      const { w, ids, edit, remove } = await seeded(t, table, total);
      await w.review(byCode(table, 'upsert'), renamed(total + 2));
      await edit(0, { dv_name: 'Theirs' });
      await remove(1);
      await edit(2, { dv_code: 'Moved' });
      await edit(3, { dv_region: 'Not loaded' });
      await edit(4, { dv_name: 'Ours' });
      await w.api('POST', table, { dv_code: `C${total}`, dv_name: 'Theirs' });

      const { code, json } = await w.apply(SAVED);
      assert.equal(code, 1);
      assertCounts(json, { created: 1, updated: total - 4, unchanged: 1, failed: 4 });
      assert.deepEqual(
        codesOf(json),
        [2, 3, 4, total + 2].map((row) => [row, 'DRIFT']),
      );
      const cell = { expected: 'Item 0', found: 'Theirs', planned: 'Ours' };
      assert.deepEqual(json.errors[0].drift, {
        id: ids[0],
        cells: [{ column: 'dv_name', displayName: 'Name', ...cell }],
      });
      const now = names(w, table);
      assert.deepEqual(
        [now.C0, now.C1, now.Moved, now.C3, now[`C${total}`]],
        ['Theirs', undefined, 'Item 2', 'Ours', 'Theirs'],
      );

      const again = await w.run(json.failedRowsFile);
      assertCounts(again.json, { created: 2, updated: 2 });
    });
  }

  test(`${table}: undo brings back an edit that came between the run's read and its write`, async (t) => {
    for (const total of [2, 300]) {
      const { w, edit } = await seeded(t, table, total);
      const last = total - 1;
      w.onWrite(async (proceed, position) => {
        if (position === 0) await edit(last, { dv_name: 'Theirs' });
        return proceed();
      });
      const mapping = byCode(table, 'upsert', { concurrency: 1 });
      assertCounts((await w.load(mapping, renamed(total))).json, { updated: total });
      assert.equal(names(w, table)[`C${last}`], 'Ours');

      assert.equal((await w.undo('--yes')).json.restored, total);
      assert.deepEqual([names(w, table).C0, names(w, table)[`C${last}`]], ['Item 0', 'Theirs']);
    }
  });

  test(`${table}: a resume leaves an edit that followed a write of the killed run`, async (t) => {
    const { w, edit } = await seeded(t, table, 3);
    await w.killedAfter(0, () => w.load(byCode(table, 'upsert'), renamed(3)));
    assert.equal(names(w, table).C1, 'Ours');
    await edit(1, { dv_name: 'Theirs' });

    const { json } = await w.run('rows.csv', '--resume');
    assertCounts(json, { updated: 2, failed: 1 });
    assert.deepEqual(codesOf(json), [[3, 'DRIFT']]);
    assert.deepEqual(names(w, table), { C0: 'Ours', C1: 'Theirs', C2: 'Ours' });
  });
}

test('a reviewed create is not made once a record has its key, though no index forbids it', async (t) => {
  const w = await loadWorkspace(t);
  await w.review(byCode('dv_items', 'upsert', { upsertKey: ['dv_name'] }), numbered(2));
  await w.api('POST', 'dv_items', { dv_code: 'Theirs', dv_name: 'Item 1' });

  assert.deepEqual(codesOf((await w.apply(SAVED)).json), [[3, 'DRIFT']]);
  assert.deepEqual(names(w, 'dv_items'), { C0: 'Item 0', Theirs: 'Item 1' });
});

test('a reviewed sync removes only what was shown, and only while it is in scope', async (t) => {
  const { w, edit } = await seeded(t, 'dv_items', 4);
  const sync = byCode('dv_items', 'sync', {
    syncAction: 'delete',
    syncFilter: 'dv_region eq null',
    maxRemovals: 5,
    skipUnchanged: true,
  });
  assertCounts((await w.review(sync, numbered(1))).json, { unchanged: 1, removed: 3 });
  await edit(1, { dv_region: 'North' });
  await edit(2, { dv_notes: 'Still needed' });
  await w.api('POST', 'dv_items', { dv_code: 'New' });

  const { json } = await w.apply(SAVED);
  assertCounts(json, { unchanged: 1, removed: 1, removalsFailed: 2 });
  assert.deepEqual(Object.keys(names(w, 'dv_items')), ['C0', 'C1', 'C2', 'New']);
});

test('a row whose lookup record has drifted is not written either', async (t) => {
  const w = await loadWorkspace(t);
  const category = lookup('Category', 'dv_CategoryId', 'dv_categories', 'text', {
    keyAttribute: 'dv_name',
    createIfMissing: true,
  });
  const rows = numbered(2).map((row, at) => ({ ...row, Category: ['Tools', 'Toys'][at] }));
  await w.review(byCode('dv_items', 'insert', { columns: [CODE, NAME, category] }), rows);
  await w.api('POST', 'dv_categories', { dv_name: 'Tools' });

  const { json } = await w.apply(SAVED);
  assertCounts(json, { created: 1, failed: 1 });
  assert.deepEqual(codesOf(json), [[2, 'DRIFT']]);
  assert.deepEqual(w.held('dv_categories', 'dv_name').flat(), ['Tools', 'Toys']);
});

test('with maxErrors, a review covers the whole file, and a resume keeps to it', async (t) => {
  const { w, edit } = await seeded(t, 'dv_items', 200);
  const rows = renamed(200).map((row, at) => ({ ...row, Number: at % 30 === 29 ? 'x' : '1' }));
  const columns = [CODE, NAME, column('Number', 'dv_number', 'integer')];
  const review = await w.review(byCode('dv_items', 'upsert', { columns, maxErrors: 3 }), rows);
  assertCounts(review.json, { updated: 194, failed: 6, skipped: 0 });
  assert.match(review.json.warnings.join(), /will stop after 3 failed rows/);

  const first = await w.apply(SAVED);
  assertCounts(first.json, { updated: 87, failed: 3 });
  await edit(199, { dv_name: 'Theirs' });
  const resumed = await w.run('rows.csv', '--resume', '--max-errors', '0');
  assertCounts(resumed.json, { updated: 193, failed: 7 });
  assert.equal(names(w, 'dv_items').C199, 'Theirs');
});

test('a resume leaves the status that a colleague gave a new record after its second write', async (t) => {
  const w = await loadWorkspace(t);
  const columns = [CODE, column('Status', 'statuscode', 'status')];
  const rows = numbered(2).map((row) => ({ ...row, Status: 'Retired' }));
  await w.killedAfter(1, () => w.load(byCode('dv_items', 'insert', { columns }), rows));
  const [[, id]] = w.held('dv_items', 'dv_code', 'dv_itemid');
  const [IN_REVIEW, RETIRED] = [100000001, 100000002];
  await w.api('PATCH', `dv_items(${id})`, { statecode: 0, statuscode: IN_REVIEW });

  assert.deepEqual(codesOf((await w.run('rows.csv', '--resume')).json), [[2, 'DRIFT']]);
  assert.deepEqual(w.held('dv_items', 'statuscode').flat(), [IN_REVIEW, RETIRED]);
});
