import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { openExportSheet } from './export-sheet.ts';
import { isAsOriginal, isOriginalValue } from './original.ts';
import { refreshRows } from './refresh.ts';

const writable = { creatable: true, updatable: true, required: 'none', hasDefault: false };
const column = (name, type, more = {}) => ({ name, displayName: name, type, ...writable, ...more });
const columns = [
  column('text', 'memo', { maxLength: 100_000 }),
  column('amount', 'decimal', { min: '-1000', max: '1000', precision: 2 }),
  column('when', 'datetime', { behavior: 'UserLocal', showsTime: true }),
  column('total', 'string', { maxLength: 9, creatable: false, updatable: false }),
];
/** By column, the values that either side can choose. */
const VALUES = {
  text: [null, 'a', '=b\r\n', 'x'.repeat(5000), 'y'.repeat(40_000)],
  amount: [null, '0', '1.5', '-2'],
  when: [null, '2026-03-29T01:30:00Z', '1850-01-01T00:00:00Z'],
  total: [null, 'one', 'two'],
};

const open = () =>
  openExportSheet({
    ...{ columns, timeZone: 'Europe/Berlin', isTemplate: false },
    table: { entitySet: 'things', primaryId: 'thingid', columns },
    environment: { environmentUrl: 'https://test.invalid' },
  });

function handOut(sheet, record, number = 2) {
  const { cells, original } = sheet.cellsOf(record);
  const named = Object.fromEntries(columns.map(({ name }, at) => [name, cells[at]]));
  const stored = sheet.format.decode(sheet.format.encode(original));
  return { number, id: record.id, cells: named, formulas: new Set(), original: stored };
}

const recordOf = (fields, id = 'a') => ({
  id,
  fields: { text: null, amount: null, when: null, total: null, ...fields },
});

function refreshed(sheet, row, record) {
  const { changed } = refreshRows(sheet, [row], new Map([[record.id, record]]));
  const { cells, original } = changed.get(row.number) ?? {};
  const stored = original ? sheet.format.decode(sheet.format.encode(original)) : row.original;
  return { ...row, cells: { ...row.cells, ...cells }, original: stored, written: cells };
}

test('for any edits on both sides, a refresh loses none, and hides no conflict', async () => {
  const sheet = await open();
  const edit = fc.record({
    by: fc.constantFrom('user', 'colleague'),
    name: fc.constantFrom('text', 'amount', 'when'),
    pick: fc.nat(),
  });
  const cellOf = (name, value) => handOut(sheet, recordOf({ [name]: value })).cells[name];
  const property = fc.property(
    fc.array(fc.array(edit), { minLength: 1, maxLength: 4 }),
    (rounds) => {
      const [base, mine, theirs] = [0, 1, 2].map(() => recordOf({}).fields);
      let row = handOut(sheet, recordOf({}));
      for (const edits of rounds) {
        for (const { by, name, pick } of edits) {
          const value = VALUES[name][pick % VALUES[name].length];
          (by === 'user' ? mine : theirs)[name] = value;
          if (by === 'user') row.cells[name] = cellOf(name, value);
        }
        const before = { ...mine };
        for (const name in base) {
          if (mine[name] === base[name] || mine[name] === theirs[name])
            base[name] = mine[name] = theirs[name];
        }
        row = refreshed(sheet, row, recordOf(theirs));
        for (const it of columns) {
          const { name } = it;
          assert.deepEqual(row.cells[name], cellOf(name, mine[name]));
          assert.ok(isOriginalValue(it, base[name], row.original.cells[name]));
          assert.ok(isAsOriginal(cellOf(name, base[name]), row.original.cells[name]));
          assert.equal(name in (row.written ?? {}), mine[name] !== before[name]);
        }
        assert.equal(refreshed(sheet, row, recordOf(theirs)).written, undefined);
      }
    },
  );
  fc.assert(property, { seed: 18, numRuns: 100 });
});

test('a row whose record is missing goes, unless it has an edit or a note', async () => {
  const sheet = await open();
  const rows = ['a', 'b', 'c'].map((id, at) => handOut(sheet, recordOf({ text: id }, id), at + 2));
  rows[1].cells.text = null;
  rows[2].hasNotes = true;
  const { removed, orphaned } = refreshRows(sheet, rows, new Map());
  assert.deepEqual([removed, orphaned], [[2], [3, 4]]);
});

test('a formula stays, and is no edit, even where Dataverse has rounded its result', async () => {
  const sheet = await open();
  const row = { ...handOut(sheet, recordOf({ amount: '1' })), unpublished: {} };
  row.cells.amount = 1.234;
  row.formulas.add('amount');
  const { cells, original } = refreshed(sheet, row, recordOf({ amount: '1.23' }));
  assert.equal(cells.amount, 1.234);
  assert.deepEqual(original.cells.amount, { field: '1.23', text: '1.234' });
});

test('an edit that cannot be loaded stays until its row has been published', async () => {
  const sheet = await open();
  const record = recordOf({ total: 'two' });
  const row = { ...handOut(sheet, recordOf({ total: 'one' })), unpublished: {} };
  row.cells.total = 'typed';
  assert.equal(refreshed(sheet, row, record).cells.total, 'typed');
  const { changed } = refreshRows(sheet, [row], new Map([['a', record]]), true);
  assert.deepEqual(changed.get(2).cells, { total: 'two' });
});

test('rows that share an id, or have lost their original, are left as they are', async () => {
  const sheet = await open();
  const rows = ['a', 'a', 'b'].map((id, at) => handOut(sheet, recordOf({}, id), at + 2));
  rows[2].original = undefined;
  const records = new Map(['a', 'b'].map((id) => [id, recordOf({ text: 'new' }, id)]));
  assert.equal(refreshRows(sheet, rows, records).changed.size, 0);
});
