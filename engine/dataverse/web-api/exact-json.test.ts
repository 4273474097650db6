import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { isSafeNumber, LosslessNumber, parse, stringify } from 'lossless-json';
import { parseExactly } from './exact-json.ts';

test('a reply is read as an exact parser reads it, long numbers inside text included', () => {
  const digits = fc.stringMatching(/^-?[1-9]\d{0,19}(\.\d{1,10}0{0,9})?([eE]-?\d)?$/);
  const text = fc.array(fc.oneof(digits, fc.constantFrom('"', '\\', ':', ',', '[', ' ')));
  const scalar = fc.oneof(
    digits.map((it) => new LosslessNumber(it)),
    text.map((pieces) => pieces.join('')),
  );
  const row = fc.record({ a: scalar, b: fc.array(scalar), c: scalar });
  fc.assert(
    fc.property(fc.array(row), fc.constantFrom(0, 2), (value, indent) => {
      const json = stringify({ value }, null, indent);
      assert.deepEqual(
        parseExactly(json),
        parse(json, null, (it) => (isSafeNumber(it) || !/[\d.]{16}/.test(it) ? +it : it)),
      );
    }),
    { seed: 18 },
  );
});
