import assert from 'node:assert/strict';
import { test } from 'node:test';
import { RefusalRate } from './refusal-rate.ts';

test('bulk messages come back, and grow, once a run of bad rows is past', () => {
  const rate = new RefusalRate();
  const write = (rows: number): void => {
    for (let row = 0; row < rows; row++) rate.written();
  };
  assert.equal(rate.bulkSize, Infinity);
  for (let row = 0; row < 500; row++) rate.refused();
  assert.equal(rate.bulkPays, false);
  write(300);
  assert.equal(rate.bulkPays, true);
  const small = rate.bulkSize;
  write(30_000);
  assert.ok(rate.bulkSize > 5 * small);
});
