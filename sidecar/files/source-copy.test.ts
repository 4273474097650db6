import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { mkdtemp, rm, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { copyOf } from './source-copy.ts';

for (const [size, length] of [
  ['small', 100],
  ['large', 2_200_000],
]) {
  async function source(t) {
    const folder = await mkdtemp(path.join(tmpdir(), 'dvload-test-'));
    t.after(() => rm(folder, { recursive: true }));
    const [file, bytes] = [path.join(folder, 'Køb.csv'), randomBytes(length)];
    await writeFile(file, bytes);
    return { file, bytes };
  }

  test(`the copy of a ${size} file has its name, time and bytes, whatever becomes of it`, async (t) => {
    const { file, bytes } = await source(t);
    const time = new Date('2020-02-03T04:05:06Z');
    await utimes(file, time, time);
    const copy = await copyOf(file);
    assert.ok(bytes.equals(Buffer.from(await new Blob([copy]).arrayBuffer())));
    await writeFile(file, 'Saved again');

    assert.deepEqual([copy.name, copy.lastModified, copy.size], ['Køb.csv', +time, length]);
    assert.ok(bytes.equals(await buffer(copy.stream())));
    const part = copy.slice(10, -10).slice(-30, length);
    assert.deepEqual(Buffer.from(await part.arrayBuffer()), bytes.subarray(-40, -10));
    assert.equal(await copy.slice(length + 1).text(), '');
  });

  test(`a ${size} file that is being written is refused`, async (t) => {
    const { file } = await source(t);
    let writing;
    const write = () => {
      appendFileSync(file, 'more');
      writing = setImmediate(write);
    };
    write();
    const copying = copyOf(file).finally(() => clearImmediate(writing));
    await assert.rejects(copying, { code: 'SOURCE', message: /changed while dvload was copying/ });
  });
}
