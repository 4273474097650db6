import { test } from 'node:test';
import { losesNoEdit, writesNothing } from './round-trip-properties.testing.ts';

test('for any records, export and load back writes nothing', async () => {
  await writesNothing({ seed: 1, numRuns: 4 });
  await writesNothing({ seed: 2, numRuns: 4, form: 'csv' });
});

test("for any edits on both sides, no one's edit is lost", () =>
  losesNoEdit({ seed: 1, numRuns: 12 }));
