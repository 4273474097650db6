import assert from 'node:assert/strict';
import { copyFile, readdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import path from 'node:path';
import { test } from 'node:test';
import { newConnection } from '../hosts/pptb/bridge-rig.testing.ts';
import { connectionTo } from '../hosts/pptb/stand-in-bridge.testing.ts';
import { openToolBox, PACKAGE } from './toolbox.testing.ts';
import { byCode, MAPPING, numbered, workspace } from './workspace.testing.ts';

// It exports nothing to `import`.
const { validatePackageJson } = createRequire(import.meta.url)('@pptb/validate');

const read = (...parts) => readFile(path.join(PACKAGE, ...parts), 'utf8');

test("ToolBox's validator accepts the package, which holds the tool and nothing else", async () => {
  const manifest = JSON.parse(await read('package.json'));
  const { valid, errors } = await validatePackageJson(manifest, { skipUrlChecks: true });
  assert.deepEqual({ valid, errors }, { valid: true, errors: [] });
  assert.equal(JSON.parse(await read('npm-shrinkwrap.json')).version, manifest.version);
  assert.match(await read('dist', manifest.icon), /^<svg /);

  const files = await readdir(path.join(PACKAGE, 'dist'));
  const scripts = files.filter((file) => file.endsWith('.js'));
  assert.deepEqual(
    files.filter((file) => !/\.js(\.LEGAL\.txt)?$/.test(file)),
    ['THIRD-PARTY-NOTICES.txt', 'icon.svg', 'index.html'],
  );
  for (const [, url] of (await read('dist/index.html')).matchAll(/(?:src|href)="(.*?)"/g)) {
    assert.ok(scripts.includes(url), url);
  }
  for (const file of scripts) {
    const text = await read('dist', file);
    assert.doesNotMatch(text, /serviceWorker|workbox|Office\.onReady|sign-in\/cancel/, file);
    if (!file.startsWith('pptb.')) assert.ok(text === (await read('../web', file)), file);
  }
  assert.deepEqual(
    (await readdir(path.join(PACKAGE, '../web'))).filter((file) => file.startsWith('pptb')),
    [],
  );
  assert.doesNotMatch(await read('../web/service-worker.js'), /pptb/);
});

test("the tool maps and loads the example under ToolBox's policy", async (t) => {
  const w = await workspace(t);
  await copyFile(new URL('../examples/customers.xlsx', import.meta.url), w.path('customers.xlsx'));
  const s = await openToolBox(t, w);
  await s.map('customers.xlsx', 'Account');
  await s.press('Review changes');
  await s.press('Create 20');
  await s.sees('20 created, 0 updated, 2 failed.');
  assert.equal(await s.page.getByText('Production').count(), 0);
  const held = w.held('accounts', 'accountnumber', 'name', 'address1_postalcode', 'creditlimit');
  assert.deepEqual(
    [held.length, held[1]],
    [20, ['AC-1002', 'Bäckerei Sonnenkorn', '01067', 9819.25]],
  );
  // Writing a workbook takes a chunk that is loaded only now.
  const failedRows = (await w.readWorkbook(await s.save('Failed rows')))['Failed rows'];
  assert.deepEqual(failedRows.map((row) => row[1]).slice(1), ['Orbit Ferries', 'Wren Audio']);
  await s.press('Open the table');
  assert.match(s.bridge.notifications.at(-1).body, / 20 created/);
  assert.deepEqual(s.bridge.opened, [`${w.url}/main.aspx?etn=account&pagetype=entitylist`]);

  await s.press('Dataflows');
  await s.press('Open Customers');
  await s.sees('matched on emailaddress1');
  assert.ok((await w.readWorkbook(await s.save('Save as a workbook'))).Sheet1);
});

test('Production is marked, a webhook is refused and never stored, and the theme is followed', async (t) => {
  const w = await workspace(t);
  await w.mapping(byCode('dv_items', 'insert', { notifyUrl: 'https://hook.invalid/?sig=secret' }));
  await w.csv(numbered(2));
  const s = await openToolBox(t, w, { environment: 'Production', theme: 'dark' });
  await s.page.getByRole('banner').getByText('Production').waitFor();
  await s.review(MAPPING, 'rows.csv');
  await s.sees('is a Production environment');
  await s.sees('ToolBox does not let a tool call a webhook.');
  await s.assertAccessible();
  assert.match(JSON.stringify(s.bridge.settings), /dv_items/);
  assert.doesNotMatch(JSON.stringify(s.bridge.settings), /secret/);

  const showsIn = (theme) => s.page.locator(`html[style*="color-scheme: ${theme}"]`).waitFor();
  await showsIn('dark');
  s.bridge.theme = 'light';
  s.bridge.emit('settings:updated');
  await showsIn('light');
  s.bridge.switchTo(undefined);
  await s.sees('ToolBox has no connection for this tool.');
});

test('a switch of connection stops a run, which resumes after a reload once it is switched back', async (t) => {
  const w = await workspace(t);
  const live = newConnection('Live');
  await w.mapping(byCode('dv_items', 'insert', { batchSize: 5, concurrency: 1 }));
  await w.csv(numbered(20));
  const s = await openToolBox(t, w);
  w.onWrite((proceed, position) => {
    if (position === 1) s.bridge.switchTo(live);
    return proceed();
  });
  await s.review(MAPPING, 'rows.csv');
  await s.press('Create 20');
  await s.sees('switched from Test to Live, so dvload stopped.');
  await s.sees("Switch this tool's connection to 127.0.0.1");
  assert.ok(await s.button('Resume').isDisabled());
  assert.equal(w.sandbox.records('dv_items').length, 10);

  await s.page.reload();
  await s.page.getByRole('banner').getByText('Live').waitFor();
  s.bridge.switchTo(connectionTo(w));
  await s.press('Resume');
  await s.sees('20 created');
  assert.equal(w.sandbox.records('dv_items').length, 20);
  assert.deepEqual(live.sandbox.records('dv_items'), []);
  assert.deepEqual(
    s.bridge.notifications.map(({ type }) => type),
    ['warning', 'success'],
  );
});
