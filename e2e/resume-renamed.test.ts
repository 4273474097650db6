import assert from 'node:assert/strict';
import { mkdir, rename } from 'node:fs/promises';
import { test } from 'node:test';
import { loadWorkspace, SAVED } from './in-process.testing.ts';
import { PLAN, planOf } from './plan.testing.ts';
import { assertCounts, byCode, MAPPING, NAME, numbered } from './workspace.testing.ts';

const ROWS = numbered(20);
const NAMES = ROWS.map(({ Name }) => Name).sort();
const SLOWLY = { batchSize: 5, concurrency: 1 };
const INSERT = { targetEntitySet: 'dv_items', columns: [NAME], ...SLOWLY };
const names = (w) => w.held('dv_items', 'dv_name').flat();

async function killed(t, mapping = INSERT) {
  const w = await loadWorkspace(t);
  await w.mapping(mapping);
  await w.csv(ROWS);
  await w.killedAfter(1, () => w.run('rows.csv'));
  return w;
}

/** Each changes something, and gives the mapping's path afterwards. */
const CHANGES = {
  async 'the mapping is renamed'(w) {
    await rename(w.path(MAPPING), w.path('new.dvmap.json'));
    return 'new.dvmap.json';
  },
  async 'the mapping gets another name, notes and logDir'(w, mapping) {
    const columns = mapping.columns.map((column) => ({ ...column, notes: 'Checked.' }));
    await w.mapping({ ...mapping, columns, name: 'Other', logDir: 'other/logs' });
    return MAPPING;
  },
  async 'the mapping moves to another folder'(w) {
    await mkdir(w.path('moved'));
    await rename(w.path(MAPPING), w.path('moved/new.dvmap.json'));
    return 'moved/new.dvmap.json';
  },
  async 'the environment gets another address'(w, mapping) {
    w.address = 'https://another-name.invalid';
    await w.mapping({ ...mapping, environmentUrl: w.address });
    return MAPPING;
  },
};

for (const [what, change] of Object.entries(CHANGES)) {
  test(`a run is resumed, and can be undone, after ${what}`, async (t) => {
    for (const mapping of [INSERT, byCode('dv_items', 'upsert', SLOWLY)]) {
      const w = await killed(t, mapping);
      const file = await change(w, mapping);
      await rename(w.path('rows.csv'), w.path('copy.csv'));
      const resume = async (...flags) =>
        (await w.runWith(file, 'copy.csv', '--resume', ...flags)).json;
      assertCounts(await resume('--dry-run'), { created: 20 });
      assertCounts(await resume(), { created: 20 });
      assert.deepEqual(names(w), NAMES);
      assert.equal((await w.undoWith(file, '--yes')).json.deleted, 20);
    }
  });
}

test('a reviewed run is resumed with its changes after its mapping is renamed', async (t) => {
  const w = await loadWorkspace(t);
  await w.review(INSERT, ROWS);
  await w.killedAfter(1, () => w.apply(SAVED));
  await rename(w.path(MAPPING), w.path('new.dvmap.json'));
  assertCounts((await w.runWith('new.dvmap.json', 'rows.csv', '--resume')).json, { created: 20 });
  assert.deepEqual(names(w), NAMES);
});

test('--resume is refused while the run is unfinished in another environment', async (t) => {
  const production = await loadWorkspace(t);
  const w = await killed(t);
  const test = w.target;
  w.target = production;
  await w.mapping(INSERT, 'other.dvmap.json');
  await w.csv(numbered(21), 'other.csv');
  for (const mapping of [MAPPING, 'other.dvmap.json']) {
    const { code, json } = await w.runWith(mapping, 'rows.csv', '--resume');
    assert.deepEqual([code, json.error.code], [2, 'RESUME']);
    assert.ok(
      json.error.message.includes(`${w.url}. There is none to resume in ${production.url}`),
    );
  }
  await w.csv(numbered(21));
  assert.equal((await w.run('rows.csv', '--resume')).json.error.code, 'RESUME', 'a row was added');
  assert.deepEqual(names(production), []);

  await w.csv(ROWS);
  w.target = test;
  assertCounts((await w.run('rows.csv', '--resume')).json, { created: 20 });
  w.target = production;
  assertCounts((await w.run('rows.csv', '--resume')).json, { created: 20 });
});

async function killedPlan(t) {
  const w = await loadWorkspace(t);
  await planOf(w, [byCode('dv_plainitems', 'upsert'), numbered(2)], [INSERT, ROWS]);
  const plan = JSON.parse(await w.read(PLAN));
  await w.killedAfter(2, () => w.runAll(PLAN));
  return { w, plan };
}

test('a plan is resumed after its steps and their mappings are renamed', async (t) => {
  const { w, plan } = await killedPlan(t);
  await w.api('PATCH', `dv_plainitems(${w.held('dv_plainitems', 'dv_plainitemid')[0]})`, {
    dv_name: 'Edited',
  });
  for (const step of plan.steps) {
    await rename(w.path(step.mapping), w.path(`new-${step.mapping}`));
    Object.assign(step, { id: `new-${step.id}`, mapping: `new-${step.mapping}` });
  }
  await w.write(PLAN, JSON.stringify(plan));
  w.address = 'https://another-name.invalid';
  const { code, json } = await w.runAll(PLAN, '--resume');
  assert.deepEqual([code, json.created, json.steps[0].earlier, names(w)], [0, 22, true, NAMES]);
  assert.ok(w.held('dv_plainitems', 'dv_name').flat().includes('Edited'), 'no step is repeated');
});

test('a plan is not resumed in another environment', async (t) => {
  const production = await loadWorkspace(t);
  const { w } = await killedPlan(t);
  w.target = production;
  assert.equal((await w.runAll(PLAN, '--resume')).json.error.code, 'RESUME');
  assert.deepEqual(production.held('dv_plainitems'), []);
  assert.equal((await w.runAll(PLAN)).json.created, 22);
});

test('a plan that stopped between steps is not resumed elsewhere under a new name', async (t) => {
  const production = await loadWorkspace(t);
  const w = await loadWorkspace(t);
  await planOf(w, [byCode('dv_plainitems', 'upsert'), numbered(2)], [INSERT, ROWS]);
  w.sandbox.hooks.plugin = ({ values }) => (values.dv_name === 'Item 1' ? 'No.' : undefined);
  assert.ok((await w.runAll(PLAN)).json.stopped);
  await w.write('renamed.dvplan.json', await w.read(PLAN));
  w.target = production;
  assert.equal((await w.runAll('renamed.dvplan.json', '--resume')).json.error.code, 'RESUME');
  assert.deepEqual(production.held('dv_plainitems'), []);

  w.target = w;
  const { json } = await w.runAll(PLAN, '--resume');
  assert.match(json.warnings.join(), /finished earlier with 1 failed row/);
});
