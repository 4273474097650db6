import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { chmod, rm, stat } from 'node:fs/promises';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { browserProfile, openAddress } from './browser.testing.ts';
import { byCode, MAPPING, numbered, workspace } from './workspace.testing.ts';

const NEEDS_SHELL = { skip: process.platform === 'win32' };

test(
  'gui hands the page its secret, and a page without it says what to run',
  NEEDS_SHELL,
  async (t) => {
    const w = await workspace(t);
    await w.write('browser', '#!/bin/sh\nprintf %s "$*" > given.tmp && mv given.tmp given\n');
    await chmod(w.path('browser'), 0o700);
    w.env.BROWSER = w.path('browser');
    const gui = w.start('gui', '--http', '--port', '0');
    const [first, origin, port] = await gui.printed('stdout', /(http:\S+:(\d+))\/#secret=\w+/);
    while (!existsSync(w.path('given'))) await sleep(10);

    // The browser's arguments, which other users can see, are only the name of a private file.
    const given = await w.read('given');
    assert.equal(given, w.path(`home/open-${port}.html`));
    for (const file of [given, w.path('home/sidecar.secret')]) {
      assert.equal((await stat(file)).mode & 0o077, 0);
    }
    const s = await openAddress(await browserProfile(t), pathToFileURL(given).href, w);
    await s.page.waitForURL(`${origin}/`);
    await w.mapping(byCode('dv_items', 'upsert'));
    await w.csv(numbered(2));
    await s.review(MAPPING, 'rows.csv');
    await s.counts();

    async function paste(link) {
      await s.page.evaluate((address) => location.assign(address), link);
      await s.page.waitForFunction(() => location.hash === '');
    }
    const kept = () => s.page.evaluate(() => localStorage.getItem('dvload:secret'));
    await paste(`${origin}/#secret=${'0'.repeat(64)}`);
    assert.equal(`${origin}/#secret=${await kept()}`, first);

    gui.child.kill();
    await gui.exited;
    await rm(w.path('home/sidecar.secret'));
    const again = w.start('gui', '--http', '--no-open', '--port', port);
    const [second] = await again.printed('stdout', /http:\S+/);
    await s.sees(`Or stop dvload, and run "dvload gui --http --port ${port}".`);

    // The page is not loaded again, so its file and its mapping are still there.
    await paste(second);
    await s.press('Create 2');
    await s.sees('2 created');
    assert.deepEqual(w.held('dv_items', 'dv_code').flat(), ['C0', 'C1']);
  },
);
