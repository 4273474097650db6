import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cp, mkdir, symlink, unlink } from 'node:fs/promises';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import * as engine from 'dvload';
import * as node from 'dvload/node';
import { family, familyIn, PLAN } from './plan.testing.ts';
import {
  asRecords,
  assertCounts,
  byCode,
  MAPPING,
  numbered,
  workspace,
} from './workspace.testing.ts';

const { Changes, DataverseError, Loader, Refusal } = engine;
const ROOT = fileURLToPath(new URL('..', import.meta.url));

test('the library exports what it has promised, and no more', () => {
  assert.deepEqual(Object.keys(engine), [
    'Changes',
    'DataverseError',
    'Loader',
    'Refusal',
    'parseMapping',
    'parsePlan',
  ]);
  assert.deepEqual(Object.keys(node), ['openFile', 'openMapping', 'openPlan', 'startSandbox']);
});

test('the example script previews, loads and undoes', async (t) => {
  const w = await workspace(t);
  await cp(`${ROOT}examples`, w.folder, { recursive: true });
  await mkdir(w.path('node_modules'));
  await symlink(ROOT, w.path('node_modules/dvload'), 'junction');
  const { stdout } = await promisify(execFile)(process.execPath, ['load-and-undo.mjs'], {
    cwd: w.folder,
  }).finally(() => unlink(w.path('node_modules/dvload')));
  assert.match(stdout, /^Preview: 20 to create.*^Load: 20 created\.\nUndo: 20 deleted\.\n$/ms);
});

test("a script's rows need no file, its token is renewed, and the program can undo its run", async (t) => {
  const w = await workspace(t);
  await w.mapping(byCode('dv_items', 'upsert'));
  const loader = new Loader(`${w.url}/main.aspx`, async (refused) => ({
    accessToken: refused ? w.sandbox.token : 'expired',
  }));
  const file = new File(['Code;Name\nA;Größe\nB;\n'], 'rows.csv');
  const result = await loader.load({ ...(await node.openMapping(w.path(MAPPING))), file });
  assertCounts(result, { created: 2 });
  assert.deepEqual(w.held('dv_items', 'dv_code', 'dv_name')[0], ['A', 'Größe']);

  const { json } = await w.dvload('undo', MAPPING, '--yes', '--json');
  assert.deepEqual([json.runId, json.deleted], [result.runId, 2]);
});

test("a script reads a dry run's changes, saves them, and applies them", async (t) => {
  const w = await workspace(t);
  const [id] = w.sandbox.seed('dv_items', asRecords(numbered(1)));
  await w.mapping(byCode('dv_items', 'upsert'));
  const loader = new Loader(w.url, async () => ({ accessToken: w.sandbox.token }));
  const { mapping, journals } = await node.openMapping(w.path(MAPPING));
  const file = new File(['Code,Name\nC0,Renamed\nC1,New\n'], 'rows.csv');

  const { result, changes } = await loader.preview({ mapping, journals, file });
  assertCounts(result, { created: 1, updated: 1 });
  const seen = [];
  for await (const change of changes) seen.push(change);
  assert.deepEqual(
    seen.map(({ action, rowNumber, old, values }) => [
      action,
      rowNumber,
      old?.dv_name,
      values.dv_name,
    ]),
    [
      ['update', 2, 'Item 0', 'Renamed'],
      ['create', 3, undefined, 'New'],
    ],
  );

  const opened = await Changes.open(await changes.toBlob());
  await changes.close();
  assertCounts(await loader.apply({ changes: opened, journals }), { created: 1, updated: 1 });
  assert.deepEqual(w.held('dv_items', 'dv_name', 'dv_itemid'), [
    ['New', seen[1].id],
    ['Renamed', id],
  ]);
});

test('a script runs a plan, or applies its preview', async (t) => {
  for (const isReviewed of [false, true]) {
    const w = await workspace(t);
    const expected = await family(w);
    const loader = new Loader(w.url, async () => ({ accessToken: w.sandbox.token }));
    const plan = await node.openPlan(w.path(PLAN));
    const { changes } = await loader.previewPlan(plan);
    const asOneLoad = loader.apply({ changes, journals: plan.journals });
    await assert.rejects(asOneLoad, { code: 'CHANGE_SET' });

    const result = await (isReviewed
      ? loader.applyPlan({ ...plan, changes })
      : loader.runPlan(plan));
    assert.deepEqual([result.created, familyIn(w)], [40, expected]);
  }
});

test('both entries throw the exported errors, before any write', async (t) => {
  const w = await workspace(t);
  await Promise.all([w.mapping(byCode('dv_items', 'upsert')), w.csv(numbered(1))]);
  const getToken = async () => ({ accessToken: 'wrong' });
  const job = {
    ...(await node.openMapping(w.path(MAPPING))),
    file: await node.openFile(w.path('rows.csv')),
  };
  const loader = new Loader(w.url, getToken);

  await assert.rejects(node.openFile(w.path('none.csv')), Refusal);
  assert.throws(() => new Loader('https://example.com', getToken), /no token is sent there/);
  const mapping = { ...job.mapping, targetEntitySet: 'a/b' };
  await assert.rejects(loader.load({ ...job, mapping }), { code: 'MAPPING' });
  await assert.rejects(loader.load(job), DataverseError);
  assert.deepEqual(w.sandbox.records('dv_items'), []);
});
