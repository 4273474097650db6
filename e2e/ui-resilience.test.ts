import assert from 'node:assert/strict';
import { appendFile, cp } from 'node:fs/promises';
import { test } from 'node:test';
import { browserProfile, openScreen, startUi, WEB_ROOT } from './browser.testing.ts';
import { assertCounts, column, MAPPING, NAME, numbered, workspace } from './workspace.testing.ts';

const ROWS = numbered(300);
const NAMES = ROWS.map(({ Name }) => Name).sort();

/** An insert with no key, reviewed in one tab, whose fifth write is carried out and not answered. */
async function stalledRun(t, w, profile = {}, webRoot = WEB_ROOT) {
  const { origin } = await startUi(t, w, webRoot);
  await w.mapping({ targetEntitySet: 'dv_items', columns: [NAME], batchSize: 20, concurrency: 1 });
  await w.csv(ROWS);
  let answer;
  const stalled = new Promise((reached) => {
    sandboxStalls(w, reached, new Promise((resolve) => (answer = resolve)));
  });
  const context = await browserProfile(t, profile);
  const openTab = () => openScreen(context, origin, w);
  const s = await openTab();
  await s.review(MAPPING, 'rows.csv');
  await s.press('Create 300');
  await stalled;
  return { s, openTab, answer };
}

function sandboxStalls(w, reached, answered) {
  w.onWrite(async (proceed, position) => {
    const reply = await proceed();
    if (position === 4) await (reached(), answered);
    return reply;
  });
}

test('a tab that is closed in mid-run is resumed in another, and each row is there once', async (t) => {
  const w = await workspace(t);
  const { s, openTab } = await stalledRun(t, w);
  await s.sees('Loading 80 of 300 rows');
  await s.assertAccessible();
  await s.page.close();

  const next = await openTab();
  await next.sees('stopped after 80 of 300 rows');
  await next.review(MAPPING, 'rows.csv');
  await next.press('Load only the 200 new rows');
  await next.counts();
  assert.ok(await next.button('Create 200').isDisabled());
  await next.press('Resume');
  await next.sees('300 created');
  assert.deepEqual(w.held('dv_items', 'dv_name').flat(), NAMES);
  assert.deepEqual(await next.counts(), ['300 All', '300 Created']);
  await next.button('Resume').waitFor({ state: 'detached' });
});

test('two tabs cannot run one mapping, and an update reloads only the tab that takes it', async (t) => {
  const w = await workspace(t);
  await cp(WEB_ROOT, w.path('web'), { recursive: true });
  const profile = { serviceWorkers: 'allow' };
  const { s, openTab, answer } = await stalledRun(t, w, profile, w.path('web'));
  await s.page.waitForFunction(() => navigator.serviceWorker.controller);
  const other = await openTab();
  await other.review(MAPPING, 'rows.csv');
  await other.press('Create all 300 anyway');
  await other.press('Create 300');
  await other.sees('This mapping is running in another tab');

  await appendFile(w.path('web/service-worker.js'), '\n// A newer release.');
  await other.page.evaluate(async () => void (await navigator.serviceWorker.ready).update());
  await s.sees('A newer dvload is ready, for when this run has ended');
  assert.ok(await s.button('Update and reload').isDisabled());
  await Promise.all([other.page.waitForEvent('load'), other.press('Update and reload')]);

  answer();
  await s.sees('300 created');
  assert.deepEqual(w.held('dv_items', 'dv_name').flat(), NAMES);
});

test('a cancelled run says what it wrote, and can be given up', async (t) => {
  const w = await workspace(t);
  const { s, answer } = await stalledRun(t, w);
  await s.press('Cancel the run');
  answer();
  await s.sees('100 created, 0 updated, 200 not reached.');
  assert.equal(w.sandbox.records('dv_items').length, 100);
  await s.press('Give up');
  await s.sees('would create those records twice');
  await s.press('Give it up');
  await s.button('Give it up').waitFor({ state: 'detached' });
});

test('offline it reloads, reads a file, checks its cells and saves its mapping, and writes nothing', async (t) => {
  const w = await workspace(t);
  const { origin, stop } = await startUi(t, w);
  const context = await browserProfile(t, { serviceWorkers: 'allow' });
  const s = await openScreen(context, origin, w);
  await w.csv(numbered(1));
  await s.map('rows.csv', 'Item');
  await s.page.waitForFunction(() => navigator.serviceWorker.controller);
  const session = await context.newCDPSession(s.page);
  const { installabilityErrors } = await session.send('Page.getInstallabilityErrors');
  assert.deepEqual(
    installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito'),
    [],
  );

  assert.equal(s.page.url(), `${origin}/`);
  const cached = await s.page.evaluate(async () => {
    const cache = await caches.open((await caches.keys())[0]);
    return (await cache.keys()).map(({ url }) => url).join();
  });
  assert.match(cached, /index\.html/);
  assert.doesNotMatch(cached, /secret|\/api\//);

  await stop();
  await context.setOffline(true);
  await s.page.reload();
  await s.sees('The dvload program is not running');
  await w.workbook([{ Code: 'A', Rank: 'Urgent' }]);
  await s.chooseFiles('Add files', 'rows.xlsx');
  await s.sees('First rows');
  await s.step('Map');
  await s.pick('Column for Rank', 'Priority');
  await s.sees('Row 2: "Urgent" is not a choice.');
  await s.press('Review changes');
  await s.pick('Replace Urgent with', 'High');
  await s.sees('Every cell fits its column');
  assert.ok(await s.button('Run').last().isDisabled());
  await s.assertAccessible();
  await s.step('Map');
  const saved = await s.save('Save mapping');
  assert.deepEqual(JSON.parse(await w.read(saved)).columns[1], {
    ...column('Rank', 'dv_priority', 'choice'),
    treatEmptyAsNull: true,
    valueMap: { Urgent: 'High' },
  });

  await context.setOffline(false);
  await w.start('serve', '--http', '--port', new URL(origin).port).printed('stdout', /http:/);
  await s.step('Review');
  await s.counts();
  assert.deepEqual(w.sandbox.records('dv_items'), []);
  assertCounts((await w.dvload('run', saved, '-w', 'rows.xlsx', '--json')).json, { created: 1 });
});
