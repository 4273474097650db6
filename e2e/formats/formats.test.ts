import assert from 'node:assert/strict';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { test } from 'node:test';
import { formatMapping, parseMappingText } from '../../engine/mapping/parse-mapping.ts';
import { formatPlan, parsePlanText } from '../../engine/run-plan/plan-file.ts';
import { browserProfile, openScreen, startUi } from '../browser.testing.ts';
import { tenantWorkspace } from '../entra.testing.ts';
import { PLAN } from '../plan.testing.ts';
import { assertCounts, workspace } from '../workspace.testing.ts';

const V1 = path.join(import.meta.dirname, 'v1');
const SIX = ['Five', 'Four', 'One', 'Six', 'Three', 'Two'];

const sample = (name) => readFile(path.join(V1, name), 'utf8');
const withPorts = (w, text) =>
  text
    .replace(/(?<=127\.0\.0\.1[:_])44322/g, new URL(w.url).port)
    .replace(/(?<=127\.0\.0\.1:)44323/g, () => new URL(w.entra.url).port);

function seed(w, records) {
  for (const [table, some] of Object.entries(records)) w.sandbox.seed(table, some);
}

async function filesBelow(folder) {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  return entries.filter((it) => it.isFile()).map((it) => path.join(it.parentPath, it.name));
}

async function unpack(w, from, to) {
  for (const file of await filesBelow(path.join(V1, from))) {
    const copy = path.join(w.path(to), withPorts(w, path.relative(path.join(V1, from), file)));
    const bytes = await readFile(file);
    await mkdir(path.dirname(copy), { recursive: true });
    await writeFile(copy, file.endsWith('.xlsx') ? bytes : withPorts(w, bytes.toString()));
  }
}

async function planRun(t) {
  const w = await workspace(t);
  await unpack(w, 'plan-run', '.');
  seed(w, JSON.parse(await w.read('records.json')));
  return w;
}

test('version 1: mappings and plans open whole, and a newer version is refused', async () => {
  for (const [name, parse, format] of [
    ['every-field.dvmap.json', parseMappingText, formatMapping],
    ['every-field.dvplan.json', parsePlanText, formatPlan],
  ]) {
    const text = await sample(name);
    assert.deepEqual(JSON.parse(format(parse(text))), JSON.parse(text));
    assert.throws(() => parse('{ "schemaVersion": 2, "name": [] }'), {
      message: /^The \w+ was written by a newer dvload: its schemaVersion is 2.* Update dvload\.$/,
    });
  }
  const { steps } = parsePlanText(await sample('runs.dvplan.json'));
  assert.deepEqual(
    steps.map(({ mapping, stage }) => `${stage} ${mapping}`),
    ['1 accounts.dvmap.json', '2 contacts.dvmap.json'],
  );
});

test('version 1: a killed plan resumes, its failed rows load, and its run is undone', async (t) => {
  const w = await planRun(t);
  const resumed = await w.dvload('run-all', PLAN, '--resume', '--json');
  assert.deepEqual(
    resumed.json.steps.map(({ status, earlier }) => [status, earlier]),
    [
      ['finished', true],
      ['finished', undefined],
    ],
  );
  assert.deepEqual(w.held('dv_categories', 'dv_name').flat(), SIX);

  const [run] = (await w.dvload('history', 'items.dvmap.json', '--json')).json.runs;
  assert.deepEqual([run.updated, run.failed], [2, 1]);
  // Its one row says 1.250, which only the mark's decimal comma makes a thousand and more.
  const again = await w.dvload('run', 'items.dvmap.json', '-w', run.failedRowsFile, '--json');
  assertCounts(again.json, { created: 1 });
  await w.dvload('undo', 'items.dvmap.json', '--run', run.runId, '--yes');
  assert.deepEqual(w.held('dv_items', 'dv_name', 'dv_quantity'), [
    ['Old A', 1],
    ['Old B', 2],
    ['Refused', 1250],
  ]);
});

test('version 1: finished and killed runs are listed, and a killed one is undone', async (t) => {
  const w = await planRun(t);
  const runsOf = async (name) =>
    (await w.dvload('history', `${name}.dvmap.json`, '--json')).json.runs.map((run) => run.status);
  assert.deepEqual(
    [await runsOf('items'), await runsOf('categories')],
    [['finished'], ['unfinished']],
  );
  const written = w.sandbox.records('dv_categories').length;

  const { json } = await w.dvload('undo', 'categories.dvmap.json', '--yes', '--json');
  assert.deepEqual([written > 0, json.deleted, json.left], [true, written, []]);
  assert.deepEqual(
    [w.sandbox.records('dv_categories'), await runsOf('categories')],
    [[], ['undone']],
  );
});

test("a newer dvload's journals are refused before any write", async (t) => {
  const w = await planRun(t);
  const writes = w.countWrites();
  for (const file of await filesBelow(w.path('logs/journal'))) {
    await writeFile(file, (await w.read(file)).replace('"version":1', '"version":99'));
  }
  for (const command of [
    ['run-all', PLAN, '--resume'],
    ['run', 'categories.dvmap.json', '-w', 'categories.csv', '--resume'],
    ['undo', 'items.dvmap.json', '--yes'],
  ]) {
    const { code, stderr } = await w.dvload(...command);
    assert.equal(code, 2, command[0]);
    assert.match(stderr, /written by a newer dvload\. Update dvload/);
  }
  assert.deepEqual(writes, []);
});

const withDpapi = process.platform === 'win32' && 'secrets are encrypted for one account there';
test('version 1: a home folder keeps its sign-ins and choices', { skip: withDpapi }, async (t) => {
  const w = await tenantWorkspace(t);
  await unpack(w, 'home', 'home');
  const cache = await sample('home/msal-cache-127.0.0.1_44322.bin');
  w.entra.refreshTokens.add(/refresh-[\da-f-]{36}/.exec(cache)[0]);

  const signedIn = /Acting as: +(the application|user@sandbox\.example).*\nDataverse user: \w/;
  assert.equal(
    signedIn.exec((await w.dvload('whoami', '-p', 'Test')).stdout)[1],
    'the application',
  );
  const asUser = await w.dvload('whoami', '-p', 'Test', '--user');
  assert.equal(signedIn.exec(asUser.stdout)[1], 'user@sandbox.example');
  assert.match((await w.dvload('telemetry')).stdout, /turned off with/);

  await w.write('home/telemetry.json', '{"version":2,"enabled":true}');
  assert.match((await w.dvload('telemetry')).stdout, /off.*written by a newer dvload/s);
});

/** Runs in the page. */
async function store({ localStorage: settings, indexedDB: { version, stores } }) {
  Object.assign(localStorage, settings);
  const opening = indexedDB.open('dvload', version);
  opening.addEventListener('upgradeneeded', () => {
    for (const [name, entries] of Object.entries(stores)) {
      const created = opening.result.createObjectStore(name);
      const revived = JSON.parse(JSON.stringify(entries), (_, value) =>
        value?.blobText === undefined ? value : new Blob([value.blobText]),
      );
      for (const [key, value] of revived) created.add(value, key);
    }
  });
  await new Promise((resolve) => opening.addEventListener('success', resolve));
  opening.result.close();
}

test("version 1: a page's unfinished run and plan resume, and a newer store is refused", async (t) => {
  const w = await workspace(t);
  const stored = JSON.parse(withPorts(w, await sample('browser.json')));
  seed(w, stored.records);
  const [{ origin }, context] = await Promise.all([startUi(w), browserProfile(t)]);
  const blank = await context.newPage();
  await blank.goto(`${origin}/icon.svg`);
  await blank.evaluate(store, stored);

  const s = await openScreen(context, origin, w);
  await s.button('Resume').nth(1).waitFor();
  await s.button('Resume').first().click();
  await s.sees('6 created');
  await s.press('Resume');
  await s.sees('It had finished before the plan was resumed.');
  await s.sees('6 created, 2 updated');
  for (const table of ['dv_plainitems', 'dv_categories']) {
    assert.deepEqual(w.held(table, 'dv_name').flat(), SIX);
  }

  await blank.evaluate(store, { localStorage: {}, indexedDB: { version: 2, stores: {} } });
  await s.press('History');
  await s.sees('stored by a newer dvload. Update dvload.');
});
