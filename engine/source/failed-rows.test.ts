import assert from 'node:assert/strict';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import exceljs from 'exceljs';
import { type FailedRows, writeFailedRows } from './failed-rows.ts';
import { assertRefused, at, open, read } from './source.testing.ts';

const ID = '0a1b2c3d-0000-4000-8000-00000000000f';
const written = (rows) => buffer(writeFailedRows(rows));

const FAILED: FailedRows = {
  table: 'Contacts',
  headers: ['Name', 'Born', 'Score'],
  conventions: { Born: { order: 'day-first' }, Score: { decimal: ',' } },
  rows: [
    { cells: ['=1+1', at('2026-04-03T09:05:07.250'), { error: '#N/A' }], reason: 'No score.' },
    { cells: ['007', '03/04/2026', '1.000'], reason: 'Incomplete.', recordId: ID },
    { cells: ['Short\nrow', at('1899-12-30T09:30'), null], reason: 'Too few.', malformed: true },
    { cells: [' Müller ', false, 0], reason: '=cmd' },
  ],
};

/** As another program would save it, after a user's edit. */
async function resaved(edit: (workbook: exceljs.Workbook) => void = () => undefined) {
  const workbook = await new exceljs.Workbook().xlsx.load(await written(FAILED));
  edit(workbook);
  return new Uint8Array(await workbook.xlsx.writeBuffer());
}
const setCell = (sheet: string, address: string, value: string | null) =>
  resaved((workbook) => void (workbook.getWorksheet(sheet)!.getCell(address).value = value));

for (const [name, write] of Object.entries({
  'as written': () => written(FAILED),
  'saved again by exceljs': () => resaved(),
  'with its notes unhidden and its sheet renamed': () =>
    resaved(({ worksheets: [rows, notes] }) => {
      rows!.name = 'Corrected';
      notes!.state = 'visible';
    }),
})) {
  test(`failed rows read back with their mark, ids and holds, ${name}`, async () => {
    const source = await read(await write(), { table: 'Contacts' });
    assert.deepEqual(source.grid, [FAILED.headers, ...FAILED.rows.map((row) => row.cells)]);
    assert.deepEqual(source.mark, { conventions: FAILED.conventions });
    assert.deepEqual(
      source.rows.map((row) => row.recordId),
      [undefined, ID, undefined, undefined],
    );
    assert.deepEqual(source.failed, [4]);
    assert.match(source.rows[2]!.malformed!, /^Too few\. .* clear its "dvload error" cell/);
  });
}

test('the reasons stand beside the rows, and the notes are out of sight', async () => {
  const bytes = await written(FAILED);
  const [rows, notes] = (await new exceljs.Workbook().xlsx.load(bytes)).worksheets;
  assert.deepEqual(
    ['D1', 'D2', 'D5', 'E1', 'E3'].map((address) => rows!.getCell(address).value),
    ['dvload error', 'No score.', '=cmd', 'dvload record id', ID],
  );
  assert.equal(notes!.state, 'veryHidden');
  assert.deepEqual((await open(bytes)).sheets, ['Failed rows']);
});

test("the mapping's table, sheet and header row do not apply", async () => {
  const request = { table: 'Other', sheet: 'Data', headerRow: 3, delimiter: ';' };
  const headers = ['Name', 'Note', 'Note'];
  for (const input of [FAILED, { ...FAILED, headers }]) {
    const source = await read(await written(input), request);
    assert.deepEqual([source.headers, source.numbers], [input.headers, [2, 3, 4, 5]]);
  }
});

test('a malformed row loads once its reason is cleared', async () => {
  const source = await read(await setCell('Failed rows', 'D4', null));
  assert.deepEqual([source.rows.length, source.failed], [4, []]);
});

test('a record id that was spoiled fails its row', async () => {
  const { rows } = await read(await setCell('Failed rows', 'E3', 'oops'));
  assert.match(rows[1]!.malformed!, /is "oops", which is no record id/);
});

test('notes of a later version are refused', async () => {
  const bytes = await setCell('dvload mark', 'A2', '{"version":3,"conventions":{}}');
  await assertRefused(read(bytes), /altered or come from a newer dvload/);
  const sheet = 'Name;dvload error;"dvload mark {""version"":3,""conventions"":{}}"\nAnn;No.;';
  await assertRefused(read(sheet), /altered or comes from a newer dvload/);
});

test('control characters and conventions longer than a cell survive', async () => {
  const headers = ['Bell\x07', ...Array.from({ length: 900 }, (_, id) => `Größe _x000D_ ${id}`)];
  const conventions = Object.fromEntries(headers.map((header) => [header, { decimal: ',' }]));
  const rows = [{ cells: ['a\0\x1B\r\nb'], reason: '\x01' }];
  const source = await read(await written({ headers, conventions, rows }));
  assert.deepEqual([source.headers, source.mark], [headers, { conventions }]);
  assert.equal(source.cells[0]?.[0], 'a\0\x1B\r\nb');
});

test('saved as CSV, failed rows keep their mark and ids', async () => {
  const text = `Name;dvload error;dvload record id\nAnn;Incomplete.;${ID.toUpperCase()}\nBo;No.;`;
  const source = await read(text, { headerRow: 3 });
  assert.deepEqual(source.grid, [['Name'], ['Ann'], ['Bo']]);
  assert.deepEqual([source.mark, source.rows[0]?.recordId], [{ conventions: {} }, ID]);
});

test("a source's own columns may have dvload's names", async () => {
  const headers = ['Name', 'dvload error', 'dvload record id'];
  const cells = ['Ann', 'mine', 'no id'];
  const request = { expectedHeaders: headers };
  const original = await read(`${headers.join()}\n${cells.join()}`, request);
  assert.deepEqual([original.grid, original.mark], [[headers, cells], undefined]);

  const bytes = await written({
    headers,
    conventions: {},
    rows: [{ cells, reason: 'No.' }],
  });
  for (const source of [await read(bytes, request), await read(bytes)]) {
    assert.deepEqual([source.grid, source.failed], [[headers, cells], []]);
    assert.ok(source.mark);
  }
});
