import assert from 'node:assert/strict';
import { mkdtemp, readdir, rm, utimes, writeFile } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { lockFolder } from './process-lock.ts';

async function emptyFolder(t) {
  const folder = await mkdtemp(path.join(tmpdir(), 'dvload-test-'));
  t.after(() => rm(folder, { recursive: true }));
  return folder;
}

test('of several that start together one wins, and its release frees the lock', async (t) => {
  const folder = await emptyFolder(t);
  const attempts = await Promise.all([1, 2, 3].map(() => lockFolder(folder, 12)));
  const held = attempts.filter(({ kind }) => kind === 'held');
  assert.equal(held.length, 1);
  await held[0].release();
  assert.deepEqual(await readdir(folder), []);
});

test("another machine's lock holds while its heartbeat does", async (t) => {
  const folder = await emptyFolder(t);
  const file = path.join(folder, '4242~elsewhere~1.lock');
  await writeFile(file, '');
  assert.deepEqual(await lockFolder(folder, 1), {
    kind: 'taken',
    pid: 4242,
    host: 'elsewhere',
    file,
  });

  const longAgo = new Date(Date.now() - 120_000);
  await utimes(file, longAgo, longAgo);
  const attempt = await lockFolder(folder, 1);
  assert.equal(attempt.kind, 'held');
  await attempt.release();
});

test('a silent process on this machine keeps a lock, unless that is one held briefly', async (t) => {
  const folder = await emptyFolder(t);
  const file = path.join(folder, `${process.ppid}~${hostname()}~1.lock`);
  await writeFile(file, '');
  assert.equal((await lockFolder(folder, 1, { heldBriefly: true })).kind, 'taken');

  const silentSince = new Date(Date.now() - 61_000);
  await utimes(file, silentSince, silentSince);
  assert.equal((await lockFolder(folder, 1)).kind, 'taken');
  const attempt = await lockFolder(folder, 1, { heldBriefly: true });
  assert.equal(attempt.kind, 'held');
  await attempt.release();
});
