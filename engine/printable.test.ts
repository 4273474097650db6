import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DataverseError } from './dataverse/dataverse-error.ts';
import { explainFault } from './dataverse/explain-fault.ts';
import { printable, printableJson, printableMessage } from './printable.ts';
import { failureNotice } from './report/notification.ts';
import { listFaults } from './wording.ts';

const range = (first, last) =>
  Array.from({ length: last - first + 1 }, (_, at) => String.fromCharCode(first + at));
const CONTROLS = [
  ...range(0, 0x1f),
  ...range(0x7f, 0x9f),
  '\u061c',
  ...range(0x200e, 0x200f),
  ...range(0x2028, 0x202e),
  ...range(0x2066, 0x2069),
].join('');

test('every control and direction character is escaped, and JSON keeps its values', () => {
  assert.match(printable(CONTROLS), /^[ -~]+$/);
  assert.equal(JSON.parse(`"${printable(CONTROLS)}"`), CONTROLS);

  const value = { [CONTROLS]: [`\\${CONTROLS}`] };
  assert.match(printableJson(value), /^[ -~]+$/);
  assert.deepEqual(JSON.parse(printableJson(value)), value);
});

test('ordinary text of any script stays as it is, with its joiners', () => {
  for (const text of [
    'مرحبا',
    'שָׁלוֹם',
    'می\u200cخواهم',
    'क्\u200dष',
    '👩\u200d👧 ❤\ufe0f',
    'C:\\new',
  ]) {
    assert.equal(printable(text), text);
    assert.equal(printableJson(text), JSON.stringify(text));
  }
});

test('an error keeps its own lines, and other text cannot start one', () => {
  const list = listFaults('It cannot run', ['first\n  - false', 'second']);
  assert.equal(printableMessage(list), 'It cannot run:\n  - first\\n  - false\n  - second');
  assert.equal(printableMessage('No a\r\nDone.'), 'No a\\r\n  Done.');

  const fault = new DataverseError('refused', 'No a\r\nDone.', { httpStatus: 500 });
  assert.equal(
    failureNotice({ name: 'A\nB' }, explainFault(fault)),
    'dvload: "A\\nB" ✗ failed before any write. Dataverse answered 500: No a Done.',
  );
});
