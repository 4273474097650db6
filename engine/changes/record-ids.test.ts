import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isGuid } from '../values/guid.ts';
import { recordIds } from './record-ids.ts';

const RUN = 'ffffffff-3a42-4d68-9c10-7e2f4a6b8d90';
const OTHER_RUN = '00000000-1111-4222-8333-444444444444';
const NOON = '2026-07-01T12:00:00.000Z';

/** SQL Server compares a GUID's last six bytes first. */
const rank = (id) => id.slice(-12);

test('ids follow from the run and the row alone, which a journal of any age relies on', () => {
  assert.equal(recordIds(RUN, NOON)(0, 255), 'ffffffff-3a42-4d68-9c10-0c39204000ff');
  assert.equal(recordIds(RUN, NOON)(2, 0), '00000001-3a42-4d68-9c10-0c3920400000');
});

test("ids rise with the rows, and a later run's rise above them", () => {
  const ids = [0, 1, 255, 256, 65_536, 1_000_000].map((row) => recordIds(RUN, NOON)(0, row));
  ids.push(recordIds(OTHER_RUN, '2026-07-01T12:01:00.000Z')(0, 0));
  assert.ok(ids.every(isGuid));
  assert.deepEqual(ids.map(rank), [...new Set(ids.map(rank))].sort());
});

test('two runs that start together share no id', () => {
  assert.notEqual(recordIds(RUN, NOON)(1, 0), recordIds(OTHER_RUN, NOON)(0, 0));
});
