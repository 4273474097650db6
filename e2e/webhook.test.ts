import assert from 'node:assert/strict';
import { readdir, rm } from 'node:fs/promises';
import { test } from 'node:test';
import { Hono } from 'hono';
import { api } from '../sidecar/server/api.ts';
import { listen } from '../sidecar/system/listen.ts';
import { planOf, PLAN, step, writePlan } from './plan.testing.ts';
import { asRecords, assertCounts, byCode, numbered, workspace } from './workspace.testing.ts';

async function receiver(t, status = 202) {
  const [messages, addresses] = [[], []];
  const routes = new Hono().post('*', async (c) => {
    messages.push(await c.req.json());
    addresses.push(c.req.url);
    return c.text(c.req.url, status);
  });
  const server = await listen(routes, { port: 0, ifBusy: '' });
  t.after(() => server.close());
  return {
    ...server,
    messages,
    addresses,
    url: (path = 'hook') => `http://127.0.0.1:${server.port}/${path}?sig=hush`,
  };
}

test('the webhook hears of every outcome of a real run', async (t) => {
  const [w, hook] = [await workspace(t), await receiver(t)];
  w.sandbox.seed('dv_items', asRecords(numbered(2)));
  const mapping = byCode('dv_items', 'sync', { skipUnchanged: true, notifyUrl: hook.url() });
  const bad = [...numbered(2, 1), { Code: '', Name: 'No key' }];

  await w.load(mapping, numbered(2, 1), '--dry-run');
  await w.run('rows.csv');
  await w.load(mapping, [{ Code: 'C1', Name: '' }, ...bad.slice(1)]);
  await w.load(mapping, bad.toReversed(), '--max-errors', '1');
  await w.run('absent.csv');
  await w.load({ ...mapping, batchSize: 0 }, bad);
  delete w.env.DVLOAD_ACCESS_TOKEN;
  await w.load(mapping, bad);

  const expected = [
    /^dvload: "Test" → dv_items ✓ succeeded\. 1 created, 0 updated, 1 skipped \(1 unchanged\), 0 failed of 2 rows in [\d.]+s\. 1 removed\. Environment: http:\S+\.$/,
    /⚠ completed with errors\. .* 1 failed of 3 rows.* Cells: dv_name: 1 cleared\.$/,
    /⚠ stopped unfinished\. .*maxErrors/,
    /✗ failed before any write\. The file absent\.csv does not exist/,
    /^dvload: "Test" → dv_items ✗ .*batchSize must be/,
    /✗ .*no token/,
  ];
  assert.equal(hook.messages.length, expected.length);
  expected.forEach((pattern, at) => assert.match(hook.messages[at].text, pattern));
});

test("a Teams workflow gets an Adaptive Card, in which the user's text is no link", async (t) => {
  const [w, hook] = [await workspace(t), await receiver(t)];
  const workflow = hook.url('workflows/1a2b/triggers/manual/paths/invoke');
  const mapping = byCode('dv_items', 'insert', { name: '[a](b) <!here>', notifyUrl: hook.url() });
  // Losing the log folder, and the lock in it, must not turn a load into a failure.
  w.onWrite(async (proceed) => {
    // Windows lets nobody remove a folder whose files are open.
    if (process.platform === 'win32') return proceed();
    await rm(w.path('logs'), { recursive: true });
    await w.write('logs', '');
    return proceed();
  });
  const { json } = await w.load(mapping, numbered(1), '--notify-url', workflow);
  assertCounts(json, { created: 1 });

  const [{ type, attachments }, ...others] = hook.messages;
  assert.deepEqual([type, others], ['message', []]);
  assert.equal(attachments[0].contentType, 'application/vnd.microsoft.card.adaptive');
  assert.equal(attachments[0].content.type, 'AdaptiveCard');
  const { text } = attachments[0].content.body[0];
  assert.ok(text.startsWith('dvload: "\\[a\\](b) ‹!here>" → dv_items ✓'), text);
});

test('a webhook that fails only warns, and its address is shown nowhere', async (t) => {
  const [w, hook] = [await workspace(t), await receiver(t, 500)];
  const refusing = await w.load(
    byCode('dv_items', 'upsert', { notifyUrl: hook.url() }),
    numbered(1),
  );
  await hook.close();
  const gone = await w.run('rows.csv');
  const invalid = await w.run('rows.csv', '--notify-url', 'ftp://127.0.0.1/?sig=hush');

  assert.deepEqual([refusing.code, gone.code, invalid.code], [0, 0, 2]);
  assertCounts(refusing.json, { created: 1 });
  assert.match(refusing.json.warnings.join(), /webhook answered HTTP 500/);
  assert.match(gone.stderr, /webhook could not be reached/);
  const texts = [refusing, gone, invalid].map(({ stdout, stderr }) => stdout + stderr);
  for (const file of await readdir(w.path('logs'), { recursive: true })) {
    if (/\.\w+$/.test(file)) texts.push(await w.read(`logs/${file}`));
  }
  assert.doesNotMatch(texts.join(), /hush/);
});

test('variables fill in an address, which is then kept nowhere', async (t) => {
  const [w, hook] = [await workspace(t), await receiver(t, 500)];
  const inPart = hook.url('mapping').replace('hush', '${SIG}');
  const mapping = byCode('dv_items', 'upsert', { notifyUrl: inPart });
  await planOf(w, ...[0, 1, 2].map((at) => [mapping, numbered(1, at)]));
  await writePlan(w, [step('s0'), step('s1', { overrides: { notifyUrl: '${HOOK}' } }), step('s2')]);

  const saved = await w.dvload('run-all', PLAN, '--dry-run', '--save', 'night.dvchanges');
  assert.equal(saved.code, 0, saved.stderr);
  w.env.SIG = 'hush';
  const unset = await w.dvload('run-all', PLAN, '--json');
  assert.deepEqual([unset.code, w.held('dv_items')], [2, []]);
  assert.match(unset.json.error.message, /variable HOOK, which is not set/);
  assert.match(hook.messages[0].text, /failed before any write.*variable HOOK/);

  w.env.HOOK = hook.url('step');
  const applied = await w.dvload('apply', 'night.dvchanges', '--notify-url', '${HOOK}');
  const run = await w.dvload('run-all', PLAN, '--json');
  assert.deepEqual(w.held('dv_items', 'dv_code').flat(), ['C0', 'C1', 'C2']);
  const [ofMapping, ofStep] = [hook.url('mapping'), hook.url('step')];
  assert.deepEqual(hook.addresses.toSorted(), [ofMapping, ofMapping, ofStep, ofStep]);

  const texts = [saved, unset, applied, run].map(({ stdout, stderr }) => stdout + stderr);
  for (const file of await readdir(w.folder, { recursive: true })) {
    if (/\.\w+$/.test(file)) texts.push(await w.read(file));
  }
  assert.doesNotMatch(texts.join(), /hush/);
});

test('the sidecar fills in no variable for a page', async (t) => {
  const hook = await receiver(t);
  const body = JSON.stringify({ url: hook.url().replace('hush', '${PATH}'), text: 'Done' });
  await api().request('/notify', { method: 'POST', body });
  assert.deepEqual(
    hook.addresses.map((address) => new URL(address).searchParams.get('sig')),
    ['${PATH}'],
  );
});

test('a refresh that fails stops the run, and the webhook is told', async (t) => {
  const [w, hook] = [await workspace(t), await receiver(t)];
  const mapping = byCode('dv_items', 'upsert', { notifyUrl: hook.url() });
  const { code, json } = await w.load(mapping, numbered(1), '--refresh');
  assert.deepEqual([code, json.error.code], [2, 'REFRESH']);
  assert.ok(hook.messages[0].text.endsWith(`${json.error.message} Environment: ${w.url}.`));
  assert.deepEqual(w.sandbox.records('dv_items'), []);

  assertCounts((await w.run('rows.csv', '--refresh', '--resume')).json, { created: 1 });
});

test('notifyOn keeps quiet about a good night, and tells of an empty source and a blank column', async (t) => {
  const [w, hook] = [await workspace(t), await receiver(t)];
  const mapping = byCode('dv_items', 'upsert', { notifyUrl: hook.url(), notifyOn: 'problems' });
  await w.load(mapping, numbered(11));
  await w.load(
    mapping,
    numbered(11).map((row) => ({ ...row, Name: '' })),
  );
  await w.write('rows.csv', 'Code,Name\n');
  const { code, json } = await w.run('rows.csv');
  assert.deepEqual([code, json.warnings], [0, ['rows.csv has no rows.']]);
  const [blank, empty, ...others] = hook.messages.map(({ text }) => text);
  assert.match(blank, /✗ failed before any write\. This load would clear "Name" in 11 of/);
  assert.match(empty, /⚠ completed with a warning\..* The source has no rows\./);
  assert.deepEqual(others, []);
});
