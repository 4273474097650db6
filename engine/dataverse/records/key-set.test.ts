import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { hashOf } from '../../collections.ts';
import { KeySet } from './key-set.ts';
import { looseToken, sureToken } from './key.ts';

test('keys are numbered, and found alike, just as their tokens say', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'aAáb '), maxLength: 3 });
  const lists = fc.array(fc.tuple(text, fc.nat(1)), { maxLength: 150, size: 'max' });
  const property = fc.asyncProperty(lists, async (keys) => {
    const set = await KeySet.of(2, keys);
    const tokens = [...new Set(keys.map(sureToken))];
    assert.deepEqual([...set].map(sureToken), tokens);
    const loose = [...set].map(looseToken);
    for (const key of keys) {
      const number = tokens.indexOf(sureToken(key));
      const alike = loose.flatMap((token, at) => (token === looseToken(key) ? at : []));
      assert.equal(set.numberOf(key), number);
      assert.deepEqual(new Set(set.alike(key)), new Set(alike));
      assert.equal(set.rankOf(number), alike.indexOf(number));
    }
  });
  await fc.assert(property, { numRuns: 30 });
});

test('keys that only share a hash stay apart', async () => {
  assert.equal(hashOf('costarring'), hashOf('liquid'));
  const set = await KeySet.of(1, [['costarring'], ['liquid']]);
  assert.deepEqual([set.size, set.alike(['liquid']), set.rankOf(1)], [2, [1], 0]);
});
