// Which run an undo takes back, and which of that run's new records it must keep.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadWorkspace } from './in-process.testing.ts';
import { byCode, CODE, column, NAME, numbered, TABLES } from './workspace.testing.ts';

const codes = (w, table) => w.held(table, 'dv_code').flat();

for (const table of TABLES) {
  const idOf = (w, code) =>
    w.sandbox.records(table).find((it) => it.dv_code === code)[`${table.slice(0, -1)}id`];

  test(`${table}: undo keeps a new record that the same user edited during the run`, async (t) => {
    for (const edit of [{ dv_notes: 'Mine' }, { dv_name: 'Mine' }]) {
      const w = await loadWorkspace(t);
      w.onWrite(async (proceed, position) => {
        const reply = await proceed();
        if (position === 0) await w.api('PATCH', `${table}(${idOf(w, 'C0')})`, edit);
        return reply;
      });
      await w.load(byCode(table, 'insert'), numbered(3));
      const { json } = await w.undo('--yes');
      assert.deepEqual([json.deleted, codes(w, table)], [2, ['C0']]);
      assert.match(json.left[0].reason, /edited since the run/);
    }
  });

  test(`${table}: undo keeps a new record that has got a many-to-many link`, async (t) => {
    const w = await loadWorkspace(t);
    await w.load(byCode(table, 'insert'), numbered(2));
    const [dv_categoryid] = w.sandbox.seed('dv_categories', [{}]);
    const name = table.slice(0, -1);
    w.sandbox.seed(`${name}_categoryset`, [{ [`${name}id`]: idOf(w, 'C1'), dv_categoryid }]);
    const { json } = await w.undo('--yes');
    assert.deepEqual([json.deleted, codes(w, table)], [1, ['C1']]);
    assert.match(json.left[0].reason, /link/);
  });
}

test('undo keeps the records that a later run loaded again, until that run is undone', async (t) => {
  for (const skipUnchanged of [false, true]) {
    const w = await loadWorkspace(t);
    const mapping = byCode('dv_items', 'upsert', { skipUnchanged });
    const first = (await w.load(mapping, numbered(2))).json.runId;
    const second = (await w.load(mapping, numbered(2, 1))).json.runId;

    const { json } = await w.undo('--run', first, '--yes');
    assert.deepEqual(codes(w, 'dv_items'), ['C1', 'C2']);
    assert.match(json.left[0].reason, /A later run has loaded it too/);
    await w.undo('--run', second, '--yes');
    await w.undo('--run', first, '--yes');
    assert.deepEqual(codes(w, 'dv_items'), []);
  }
});

test("an edit during the run is told from a plug-in's value, which every new record has", async (t) => {
  for (const [total, edited, kept] of [
    [1, 1, ['C0']],
    [3, 1, ['C0']],
    [3, 3, []],
  ]) {
    const w = await loadWorkspace(t);
    w.onWrite(async (proceed, position) => {
      const reply = await proceed();
      for (const { dv_itemid } of position ? [] : w.sandbox.records('dv_items').slice(0, edited)) {
        await w.api('PATCH', `dv_items(${dv_itemid})`, { dv_notes: 'Filled' });
      }
      return reply;
    });
    const first = (await w.load(byCode('dv_items', 'upsert'), numbered(total))).json.runId;
    // A later run and its undo move the ETags, so only the values can tell.
    const later = numbered(total).map((row) => ({ ...row, Name: 'Later' }));
    await w.load(byCode('dv_items', 'upsert'), later);
    await w.undo('--yes');
    await w.undo('--run', first, '--yes');
    assert.deepEqual(codes(w, 'dv_items'), kept, `${edited} of ${total}`);
  }
});

test("undo knows of another mapping's later run", async (t) => {
  const w = await loadWorkspace(t);
  await w.load(byCode('dv_items', 'insert'), numbered(2));
  await w.mapping(byCode('dv_items', 'upsert', { skipUnchanged: true }), 'other.dvmap.json');
  await w.csv(numbered(2, 1), 'other.csv');
  await w.runWith('other.dvmap.json', 'other.csv');
  await w.undo('--yes');
  assert.deepEqual(codes(w, 'dv_items'), ['C1', 'C2']);
});

test("the currency that Dataverse gives a record with an amount is nobody's later work", async (t) => {
  const w = await loadWorkspace(t);
  const columns = [CODE, column('Name', 'dv_price', 'money')];
  await w.load(byCode('dv_items', 'insert', { columns }), [
    { Code: 'A', Name: '1' },
    { Code: 'B', Name: '' },
  ]);
  assert.equal((await w.undo('--yes')).json.deleted, 2);
});

test('undo keeps new inactive records that were edited between a kill and its resume', async (t) => {
  for (const edit of [{ dv_notes: 'Mine' }, { dv_name: 'Mine' }, { dv_active: true }, undefined]) {
    const w = await loadWorkspace(t);
    const columns = [CODE, NAME, column('Status', 'statuscode', 'status')];
    const rows = numbered(3).map((row) => ({ ...row, Status: 'Retired' }));
    await w.killedAfter(1, () => w.load(byCode('dv_items', 'insert', { columns }), rows));
    for (const id of edit ? w.held('dv_items', 'dv_itemid').flat() : []) {
      await w.api('PATCH', `dv_items(${id})`, edit);
    }
    await w.run('rows.csv', '--resume');
    assert.equal((await w.undo('--yes')).json.deleted, edit ? 0 : 3);
  }
});

test('a new record goes once the later run that gave it an amount has been undone', async (t) => {
  const w = await loadWorkspace(t);
  const { runId } = (await w.load(byCode('dv_items', 'upsert'), [{ Code: 'A', Name: 'First' }]))
    .json;
  const columns = [CODE, column('Price', 'dv_price', 'money')];
  await w.load(byCode('dv_items', 'update', { columns }), [{ Code: 'A', Price: '5' }]);
  assert.equal((await w.undo('--yes')).json.restored, 1);
  assert.equal((await w.undo('--run', runId, '--yes')).json.deleted, 1);
});

test('undo passes over runs that wrote nothing', async (t) => {
  const w = await loadWorkspace(t);
  const mapping = byCode('dv_items', 'upsert', { skipUnchanged: true });
  const { runId } = (await w.load(mapping, numbered(2))).json;
  await w.run('rows.csv');
  await w.load(mapping, [{ Code: 'C9', Name: 'x'.repeat(101) }]);

  const { json } = await w.undo('--yes');
  assert.deepEqual([json.runId, json.deleted], [runId, 2]);
});

test('undo refuses the start of an id that fits two runs', async (t) => {
  const w = await loadWorkspace(t);
  const runIds = [];
  const twinOf = (id) => runIds.find((other) => other !== id && other[0] === id[0]);
  // Of 17 ids, two must start with the same digit.
  while (!runIds.some(twinOf)) {
    runIds.push(
      (await w.load(byCode('dv_items', 'insert'), numbered(1, runIds.length))).json.runId,
    );
  }
  const id = runIds.at(-1);
  const { code, json } = await w.undo('--run', id[0], '--yes');
  assert.deepEqual([code, json.error.code], [2, 'UNDO']);
  assert.ok(json.error.message.includes(id) && json.error.message.includes(twinOf(id)));
  assert.equal(codes(w, 'dv_items').length, runIds.length);

  assert.equal((await w.undo('--run', id.slice(0, 13), '--yes')).json.runId, id);
});
