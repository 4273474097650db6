import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ChangeQueue } from './apply/change-queue.ts';
import { blocksOf, BlockWriter } from './changes/blocks.ts';
import { memorySpool } from './changes/spool.ts';
import { chunk } from './collections.ts';
import { Found, lacksFields } from './dataverse/records/found.ts';
import { KeySet } from './dataverse/records/key-set.ts';
import { evenBlocks } from './source/blocks.ts';
import { sampleRows } from './source/grid.ts';

const LONG = 'x'.repeat(600_000);
const rowsOf = (total, cells) =>
  Array.from({ length: total }, (_, index) => ({ index, number: index + 2, cells }));
const changesOf = (total, text) =>
  rowsOf(total, [text]).map((row) => ({ action: 'create', id: '', row, values: { text } }));

async function* cutInto(rows, length) {
  yield* chunk(rows, length);
}

async function lengthsOf(blocks) {
  const lengths = [];
  for await (const block of blocks) lengths.push((block.items ?? block).length);
  return lengths;
}

test("a source's blocks, which its fingerprint goes by, depend only on its stored cells", async () => {
  const formatted = {
    number: 1,
    format: '000',
    get shown() {
      throw new Error('It was formatted.');
    },
  };
  for (const [total, cells, expected] of [
    [2001, ['a', 1, null, new Date(0), formatted], [1000, 1000, 1]],
    [1001, ['x'.repeat(7900)], [1000, 1]],
    [30, [LONG], [14, 14, 2]],
    [200, Array(16_384).fill(null), [123, 77]],
    [2, Array(15).fill(LONG), [1, 1]],
  ]) {
    for (const length of [7, 5000]) {
      const source = { rows: () => cutInto(rowsOf(total, cells), length) };
      assert.deepEqual(await lengthsOf(evenBlocks(source, 1000)), expected);
    }
  }
});

test('a sample of first rows is shorter where they are large', async () => {
  for (const [cells, expected] of [
    [['a'], 200],
    [[LONG], 14],
    [Array(15).fill(LONG), 5],
  ]) {
    assert.equal((await sampleRows(cutInto(rowsOf(300, cells), 50))).length, expected);
  }
});

test('blocks and requests are cut by size, and ordinary ones by count alone', async () => {
  for (const [changes, expected] of [
    [changesOf(1001, 'x'.repeat(500)), [1000, 1]],
    [changesOf(5, LONG), [2, 2, 1]],
  ]) {
    const writer = new BlockWriter(memorySpool());
    await writer.add(changes);
    assert.deepEqual(await lengthsOf(blocksOf(writer)), expected);

    const [queue, requests] = [new ChangeQueue(), []];
    for (const change of changes) queue.add(change);
    while (queue.fills(1000)) requests.push(queue.take(1000));
    requests.push(queue.take(1000));
    assert.deepEqual(
      requests.map((it) => it.changes.length),
      expected,
    );
    assert.equal(requests[0].excess > 0, changes.length === 5);
  }
});

test('records that are found beyond the room for them keep only their ids', async () => {
  const found = new Found(await KeySet.of(1, [['a'], ['b'], ['c']]), { room: 1500 });
  const record = (id) => ({ id, fields: { text: 'x'.repeat(1000) } });
  found.set(['a'], [record('1')]);
  found.set(['b'], [record('2')]);
  found.addAt(2, record('3'));
  assert.deepEqual(
    [...found.records()].map((it) => [it.id, lacksFields(it)]),
    [
      ['1', false],
      ['2', true],
      ['3', true],
    ],
  );
});
