import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { loadWorkspace } from './in-process.testing.ts';
import { family, familyIn, LINK, PLAN, step, writePlan } from './plan.testing.ts';
import { byCode, NAME, numbered, pick } from './workspace.testing.ts';

const runAll = (w, ...flags) => w.runAll(PLAN, ...flags);
const statuses = ({ steps }) => Object.fromEntries(steps.map(({ id, status }) => [id, status]));

test('a dry run counts on the parents that the plan would create, and the run does as it said', async (t) => {
  const w = await loadWorkspace(t);
  const expected = await family(w);
  const posted = [];
  const hook = createServer(async (request, reply) =>
    reply.end(String(posted.push(await text(request)))),
  );
  await once(hook.listen(0, '127.0.0.1'), 'listening');
  t.after(() => hook.close());
  const notify = ['--notify-url', `http://127.0.0.1:${hook.address().port}/`];
  const writes = w.countWrites();

  const preview = await w.dvload('run-all', PLAN, '--json', '--dry-run', ...notify);
  assert.equal(preview.code, 0);
  assert.deepEqual(pick(preview.json, 'created', 'failed'), { created: 40, failed: 0 });
  assert.deepEqual([writes, posted], [[], []]);

  const { code, stdout } = await w.dvload('run-all', PLAN, ...notify);
  assert.equal(code, 0);
  assert.match(stdout, /"Night", 2 of 2 steps finished in .*: 40 created/);
  assert.deepEqual(familyIn(w), expected);
  assert.equal(posted.length, 1);
  assert.match(posted[0], /Night.* succeeded\. 40 created/);
});

test('a plan that is killed among its children resumes without repeating a row or a step', async (t) => {
  const w = await loadWorkspace(t);
  const expected = await family(w, 200);

  w.onWrite(async (proceed) => {
    const reply = await proceed();
    if (w.sandbox.records('dv_items').length >= 60) w.kill();
    return reply;
  });
  await runAll(w);
  const writes = w.countWrites();
  assert.ok(w.sandbox.records('dv_items').length < 200);

  const again = await runAll(w);
  assert.deepEqual([again.code, again.json.error.code], [2, 'UNFINISHED_RUN']);
  const { code, json } = await runAll(w, '--resume');

  assert.equal(code, 0);
  assert.deepEqual(pick(json, 'created', 'stopped'), { created: 210, stopped: null });
  assert.equal(json.steps[1].earlier, true);
  assert.ok(writes.every(({ url }) => !url.includes('dv_categories')));
  assert.deepEqual(familyIn(w), expected);
});

test('every mapping, file and link is checked before the first write', async (t) => {
  const w = await loadWorkspace(t);
  await family(w);
  await w.csv([{ Title: 'Anvil' }], 'other.csv');
  const writes = w.countWrites();
  const late = (more) => [step('parents'), step('children', { stage: 2, ...more })];
  for (const [steps, code, message] of [
    [late({ workbook: 'gone.csv' }), 'SOURCE', /Step "children": .*gone.csv does not exist/],
    [late({ workbook: 'other.csv' }), 'SOURCE', /Step "children": .*"Name"/s],
    [late({ alternateKeyLinks: [{ ...LINK, keyAttribute: 'dv_name' }] }), 'PLAN', /upsertKey/],
  ]) {
    await writePlan(w, steps);
    const ended = await runAll(w);
    assert.deepEqual([ended.code, ended.json.error.code], [2, code]);
    assert.match(ended.json.error.message, message);
  }
  assert.deepEqual(writes, []);
});

test('stopOnError holds back later steps, which a resume then runs', async (t) => {
  const w = await loadWorkspace(t);
  await family(w);
  await w.mapping({ targetEntitySet: 'dv_plainitems', columns: [NAME] }, 'first.dvmap.json');
  await w.csv([{ Name: 'Fits' }, { Name: 'x'.repeat(101) }], 'first.csv');
  const runs = ['first', 'parents'].map((id) => pick(step(id), 'mapping', 'workbook'));
  await w.write(PLAN, JSON.stringify({ runs }));

  const stopped = await runAll(w);
  assert.equal(stopped.code, 1);
  assert.deepEqual(statuses(stopped.json), { 'run-1': 'finished', 'run-2': 'not-started' });
  assert.ok(stopped.json.steps[0].result.failedRowsFile);
  assert.equal(w.held('dv_categories').length, 0);

  const resumed = await runAll(w, '--resume');
  assert.deepEqual(pick(resumed.json, 'created', 'failed'), { created: 11, failed: 1 });
  assert.deepEqual(w.held('dv_plainitems', 'dv_name'), [['Fits']]);
});

test('without stopOnError, only the steps that need an unfinished one are left out', async (t) => {
  const w = await loadWorkspace(t);
  await family(w);
  await w.csv([{ Code: 'X', Name: 'x'.repeat(101) }, ...numbered(2000)], 'parents.csv');
  for (const id of ['free', 'shown']) {
    await w.mapping(byCode('dv_plainitems', 'upsert'), `${id}.dvmap.json`);
    await w.csv([{ Code: id, Name: id }], `${id}.csv`);
  }
  const steps = [
    step('parents', { overrides: { maxErrors: 1 } }),
    step('children', { dependsOn: ['parents'] }),
    step('free', { stage: 2 }),
    step('shown', { stage: 2, overrides: { dryRun: true } }),
  ];
  await writePlan(w, steps, { stopOnError: false });

  const { code, json } = await runAll(w);

  assert.equal(code, 1);
  assert.deepEqual(Object.values(statuses(json)), [
    'unfinished',
    'not-started',
    'finished',
    'finished',
  ]);
  assert.deepEqual(w.held('dv_plainitems', 'dv_code'), [['free']]);
});

test('a step that only previews is not counted on by one that will write', async (t) => {
  const w = await loadWorkspace(t);
  await family(w);
  await writePlan(w, [step('parents', { overrides: { dryRun: true } }), step('children')]);
  const { json } = await runAll(w, '--dry-run');
  assert.equal(json.steps[1].result.failed, 30);
});
