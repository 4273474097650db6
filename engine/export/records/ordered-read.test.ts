import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { DataverseError } from '../../dataverse/dataverse-error.ts';
import { IdSet } from './id-set.ts';
import { readInOrder } from './ordered-read.ts';

/** Long enough that seven records fill a page. */
const TEXT = 'x'.repeat(220_000);
const PAGE = 7;

/** A server whose order is that of numbers, which their texts do not share. */
function server(ids, { matches = () => true, onRequest = () => undefined } = {}) {
  const state = { ids: new Set(ids), reads: 0, given: 0 };
  const answer = async (from, to) => {
    await onRequest(state);
    return [...state.ids].sort((a, b) => a - b).filter((id) => !(id <= +from) && !(id > +to));
  };
  async function read({ from, to }, size) {
    const found = (await answer(from, to)).filter(matches);
    const records = found.slice(0, size).map((id) => ({ id: String(id), fields: { TEXT } }));
    const last = records.at(-1)?.id;
    state.reads++;
    state.given += records.length;
    return {
      records,
      last,
      next: found.length > size ? () => read({ from: last, to }, size) : undefined,
    };
  }
  const boundary = async (from, rows) => (await answer(from, undefined))[rows - 1]?.toString();
  return { state, query: { client: { parallelism: 4 }, read, boundary } };
}

async function idsOf(query, pageSize = PAGE) {
  const ids = [];
  for await (const records of readInOrder(query, pageSize))
    ids.push(...records.map(({ id }) => +id));
  return ids;
}

const upTo = (length) => Array.from({ length }, (_, at) => at);

test('every record that stays comes once and in order, whatever is added and deleted meanwhile', async () => {
  const id = fc.integer({ min: 0, max: 400 });
  await fc.assert(
    fc.asyncProperty(
      fc.uniqueArray(id, { maxLength: 200, size: 'max' }),
      fc.array(fc.tuple(fc.array(id, { maxLength: 25 }), fc.nat(5)), { maxLength: 30 }),
      fc.integer({ min: 1, max: 9 }),
      async (ids, meanwhile, oneIn) => {
        const touched = new Set(meanwhile.flatMap(([some]) => some));
        const matches = (each) => each % oneIn === 0;
        const steps = [...meanwhile];
        const { query } = server(ids, {
          matches,
          async onRequest(state) {
            const [some = [], turns = 0] = steps.shift() ?? [];
            for (let turn = 0; turn < turns * 5; turn++) await undefined;
            for (const each of some) if (!state.ids.delete(each)) state.ids.add(each);
          },
        });

        const read = await idsOf(query);

        assert.deepEqual(
          read,
          [...new Set(read)].sort((a, b) => a - b),
        );
        const stayed = (each) => !touched.has(each);
        assert.deepEqual(
          read.filter(stayed),
          ids
            .filter(matches)
            .filter(stayed)
            .sort((a, b) => a - b),
        );
      },
    ),
    { seed: 18, numRuns: 150 },
  );
});

test('it reads only a few pages ahead of a slow reader, and no more once that leaves', async () => {
  const { query, state } = server(upTo(500));
  query.client.parallelism = 48;
  const blocks = readInOrder(query, PAGE);

  await blocks.next();
  await new Promise(setImmediate);
  assert.equal(state.reads, 5);
  await blocks.return();
  await new Promise(setImmediate);
  assert.equal(state.reads, 5);
});

test('a server that refuses boundaries or ranges is read with a cursor', async () => {
  const refuse = () => Promise.reject(new DataverseError('refused', 'Not supported.'));
  const { query } = server(upTo(40));
  const withoutRanges = (range, size) => (range.to ? refuse() : query.read(range, size));

  assert.deepEqual(await idsOf({ ...query, boundary: refuse }), upTo(40));
  assert.deepEqual(await idsOf({ ...query, read: withoutRanges }), upTo(40));
});

test('a server that does not sort as it compares is read with a cursor', async () => {
  const { query } = server(upTo(40));
  const shuffled = upTo(40).map((at) => (at * 17) % 40);
  const cursor = async (at) => {
    const records = shuffled.slice(at, at + PAGE).map((id) => ({ id: `${id}`, fields: { TEXT } }));
    const next = at + PAGE < shuffled.length ? () => cursor(at + PAGE) : undefined;
    return { records, last: records.at(-1).id, next };
  };
  const read = (range, size) => (range.from ? query.read(range, size) : cursor(0));

  assert.deepEqual(await idsOf({ ...query, read }, 5000), shuffled);
});

test('a range that fails later fails the whole read', async () => {
  const { query } = server(upTo(100));
  const failure = new DataverseError('unanswered', 'No reply.');
  const read = (range, size) =>
    +range.from > 30 ? Promise.reject(failure) : query.read(range, size);

  await assert.rejects(idsOf({ ...query, read }), failure);
});

test('a set of ids tells apart those that differ in one digit', () => {
  const ids = upTo(3000).map((n) => `00000000-0000-0000-0000-${n.toString(16).padStart(12, '0')}`);
  const set = new IdSet();

  assert.ok(ids.every((id) => set.add(id)));
  assert.ok(ids.every((id) => set.has(id) && !set.add(id) && !set.has(`f${id.slice(1)}`)));
});
