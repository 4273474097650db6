import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { isStored, Overflow, overflowInto } from '../../engine/changes/overflow.ts';
import { BLOCK_SIZE } from '../../engine/size.ts';
import { fileTextStore } from './file-text-store.ts';

const cell = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 200, size: 'max' }),
  fc.string({ unit: fc.constantFrom(...'\0\x01\x02\x1E\x1F"1', '\uD800') }),
  fc.integer(),
  fc.date({ noInvalidDate: true }),
  fc.constantFrom(null, true, 0.1, { error: '#N/A' }),
);

test('small rows and records that have left memory come back the same, in any order', (t) => {
  overflowInto(fileTextStore);
  t.after(() => overflowInto(undefined));
  const overflow = new Overflow({ all: true });
  overflow.text('x'.repeat(BLOCK_SIZE));
  const given = fc.sample(fc.array(cell), { seed: 1, numRuns: 500 }).map((cells, index) => ({
    row: { index, number: index + 2, cells },
    record: { id: String(index), fields: { name: String(cells[0]) } },
  }));

  const held = given.map(({ row, record }) => ({
    row: overflow.row(row),
    record: overflow.fields(record, 'fields'),
  }));

  assert.ok(held.every(({ row, record }) => isStored(row) && isStored(record)));
  assert.deepEqual(held.toReversed(), given.toReversed());
});
