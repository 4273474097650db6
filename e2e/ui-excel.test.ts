import assert from 'node:assert/strict';
import { openAsBlob } from 'node:fs';
import { test } from 'node:test';
import exceljs from 'exceljs';
import JSZip from 'jszip';
import { open as openFile } from '../engine/source/source.testing.ts';
import { browserProfile, startUi } from './browser.testing.ts';
import { openPane } from './excel.testing.ts';
import { FakeExcel } from './fake-excel.testing.ts';
import { asRecords, byCode, CODE, column, NAME, numbered, workspace } from './workspace.testing.ts';

const PANE = { viewport: { width: 350, height: 800 } };
const LAST_MAPPING = 'dvload:lastMapping';

function bookOf(rows, date1904 = false) {
  const book = new exceljs.Workbook();
  book.properties.date1904 = date1904;
  book.addWorksheet('Items').addRows(rows);
  return book;
}

/** A pane in a workbook whose settings hold a mapping. */
async function paneOn(t, excel, fields, options = {}) {
  const w = await workspace(t);
  Object.assign(w.env, { HOME: w.folder, USERPROFILE: w.folder });
  const mapping = { schemaVersion: 1, name: 'Test', environmentUrl: w.url, ...fields };
  excel.settings[LAST_MAPPING] = JSON.stringify(JSON.stringify(mapping));
  const { origin, stop } = await startUi(t, w);
  const context = await browserProfile(t, PANE);
  const open = () => openPane(context, origin, w, excel, options);
  return { w, s: await open(), open, stop, mapping };
}

const valuesOf = (sheet) => sheet.GetUsedRange(true).Values;

/** The pane makes a file of each copy. */
const KEEP_COPY = `void (window.File = class extends File {
  constructor(...given) { super(...given); window.copy = this; }
})`;

async function latestCopy({ page }) {
  await page.waitForFunction(() => globalThis.copy !== undefined);
  return new Blob([await page.evaluate('copy.arrayBuffer().then((it) => new Uint8Array(it))')]);
}

/** All that a load gets of a workbook's rows. */
async function asRead(content, request) {
  const source = await (await openFile(content)).open(request);
  const [rows, leftOut] = [[], []];
  for await (const block of source.rows((row) => leftOut.push(row))) rows.push(...block);
  return JSON.parse(JSON.stringify([source.layout, source.headers, rows, leftOut]));
}

async function partOf(content, path) {
  return (await JSZip.loadAsync(await content.arrayBuffer())).file(path).async('string');
}

const FORMATS = [
  [123, '000000'],
  [2065550100, '[<=9999999]###-####;(###) ###-####'],
  [0.15, '0%'],
  [1.5, '[h]:mm'],
  [1.5, '[h]:mm:ss'],
  [12.5, '0.0 "<kg> & more"'],
  [1234.5, '#,##0.00'],
  [46_100, 'mm-dd-yy'],
  [0.75, 'h:mm AM/PM'],
];

/** It has more merges than Excel lists at once. */
function addReport(book) {
  const sheet = book.addWorksheet('Report');
  sheet.addRow(['Company', 'Person', 'Value']);
  for (let at = 0; at < 1040; at++) {
    const [value, numFmt] = FORMATS[at % FORMATS.length];
    const row = sheet.addRow([at % 2 === 0 ? `Company ${at}` : null, `Person ${at}`, value]);
    row.getCell(3).numFmt = numFmt;
  }
  for (let row = 2; row < 1042; row += 2) sheet.mergeCells(row, 1, row + 1, 1);
  sheet.getCell('A1042').value = 'A band';
  sheet.mergeCells('A1042:D1043');
  return sheet;
}

for (const date1904 of [false, true]) {
  test(`a table gives the values that its saved file does (1904 dates: ${date1904})`, async (t) => {
    const book = bookOf([['Stock']], date1904);
    const sheet = book.worksheets[0];
    const rows = numbered(40).map(({ Code }, at) => [
      Code,
      `<${at}> _x0041_ & "é"\n`,
      new Date(Date.UTC(2026, 3, at + 1, 9, 30)),
      at / 8,
      at % 2 === 0,
    ]);
    rows[1][1] = { error: '#N/A' };
    rows[2][1] = '#N/A';
    rows[3][1] = { formula: 'A1', result: 'Computed' };
    const columns = ['Code', 'Name', 'When', 'Quantity', 'Active'].map((name) => ({ name }));
    sheet.addTable({ name: 'Stock', ref: 'C3', totalsRow: true, columns, rows });
    sheet.getColumn('E').numFmt = 'd. mmm yy "um" hh:mm';
    sheet.getColumn('F').numFmt = '0.000 "days"';
    sheet.getRow(9).hidden = true;
    sheet.getCell('C44').value = 'Total';
    sheet.getCell('C45').value = 'Typed below';
    sheet.getCell('C47').value = 'After a gap';
    const report = date1904 ? undefined : addReport(book);
    const excel = new FakeExcel(book);
    excel.mostCharacters = 3000;
    excel.sheet('Items').hiddenRows = [9];
    excel
      .sheet('Items')
      .addTable({ name: 'Stock', top: 3, left: 2, height: 40, width: 5, totalsRow: true });
    const mapped = [
      CODE,
      NAME,
      column('When', 'dv_when', 'datetime'),
      column('Quantity', 'dv_quantity', 'decimal'),
      column('Active', 'dv_active', 'boolean'),
    ];

    const { w, s, mapping } = await paneOn(
      t,
      excel,
      byCode('dv_items', 'insert', { columns: mapped }),
    );
    await s.sees('First rows');
    await s.step('Review');
    await s.sees('Hidden or filtered out in the sheet, and included: 1 row.');
    await s.press('Row 5');
    await s.press('Create 38');
    await s.sees('38 created, 0 updated, 2 failed.');
    assert.deepEqual(excel.sheet('Items').selected, [5, 4]);

    // Excel escapes this when it saves, and exceljs does not.
    sheet.getColumn('D').eachCell((cell) => {
      if (cell.text.includes('_x')) cell.value = cell.text.replace('_x', '_x005F_x');
    });
    await book.xlsx.writeFile(w.path('saved.xlsx'));
    await w.mapping({ ...mapping, targetEntitySet: 'dv_plainitems' });
    await w.run('saved.xlsx');
    const held = (table) => w.held(table, ...mapped.map(({ target }) => target));
    assert.deepEqual(held('dv_items'), held('dv_plainitems'));
    assert.deepEqual(held('dv_items')[0], [
      'C0',
      '<0> _x0041_ & "é"\n',
      '2026-04-01T09:30:00Z',
      0,
      true,
    ]);

    await s.page.evaluate(KEEP_COPY);
    await s.press('Write results to the sheet');
    await s.sees('The results are beside the rows');
    assert.deepEqual(excel.sheet('Items').Tables.items[0].shape.width, 8);
    assert.equal(excel.sheet('Items').cell(4, 7).value, 'Failed');

    const saved = await openAsBlob(w.path('saved.xlsx'));
    const table = await latestCopy(s);
    assert.deepEqual(await asRead(table, {}), await asRead(saved, {}));
    assert.match(await partOf(table, 'xl/table.xml'), /ref="C3:G44" .*totalsRowCount="1"/);
    assert.match(await partOf(table, 'xl/sheet.xml'), /Total.*Typed below(?!.*After a gap)/s);
    if (!report) return;

    excel.mostCharacters = 5_000_000;
    await s.press('Load another file');
    await s.page.getByRole('radio', { name: /^Report/ }).check();
    await s.sees('Person 0');
    const whole = await latestCopy(s);
    const request = { sheet: 'Report' };
    assert.deepEqual(await asRead(whole, request), await asRead(saved, request));
    const merges = (await partOf(whole, 'xl/sheet.xml')).match(/(?<=<mergeCell ref=")[^"]+/g);
    assert.deepEqual(merges.sort(), report.model.merges.sort());

    const live = excel.sheet('Report');
    live.rows.length = 100;
    live.merges = [];
    live.cell(5, 16_383).value = 'Far right';
    live.cell(1_048_575, 0).value = 'Far down';
    live.cellsRead = 0;
    await s.page.evaluate('window.copy = undefined');
    await s.press('Read again');
    const strays = await partOf(await latestCopy(s), 'xl/sheet.xml');
    assert.match(strays, /r="XFD6".*Far right.*Person 98.*r="A1048576".*Far down/s);
    assert.ok(live.cellsRead < 70_000, `${live.cellsRead} cells were read`);
  });
}

test('only reviewed rows are written, and results find their rows after a sort', async (t) => {
  const excel = new FakeExcel(
    bookOf([
      ['Code', 'Name', 'Day', null, 'Mine'],
      ['C0', 'Item 0', '13/04/2026', null, 'keep'],
      ['C1', '=1+1', '14/04/2026'],
      ['007', '=Refused', '03/04/2026', null, 0.15],
      ['C3', 'Reviewed'],
    ]),
  );
  const sheet = excel.sheet('Items');
  sheet.cell(3, 4).format = '0%';
  const columns = [CODE, NAME, column('Day', 'dv_day', 'dateonly')];
  const { w, s } = await paneOn(
    t,
    excel,
    byCode('dv_items', 'sync', { columns, skipUnchanged: true }),
  );
  const [kept] = w.sandbox.seed('dv_items', [
    { ...asRecords(numbered(1))[0], dv_day: '2026-04-13' },
  ]);
  w.sandbox.hooks.plugin = ({ values }) => (values.dv_code === '007' ? '=No.' : undefined);
  await s.step('Review');
  await s.counts();

  sheet.cell(4, 1).value = 'Not reviewed';
  sheet.rows = [sheet.rows[0], ...sheet.rows.slice(1).reverse()];
  await s.press('Create 3');
  await s.press('Write results to the sheet');
  await s.sees('1 row had been edited since the run');
  assert.deepEqual(w.held('dv_items', 'dv_code', 'dv_name'), [
    ['C0', 'Item 0'],
    ['C1', '=1+1'],
    ['C3', 'Reviewed'],
  ]);
  const created = w.held('dv_items', 'dv_code', 'dv_itemid')[1][1];
  const expected = [
    ['Code', 'Name', 'Day', '', 'Mine', 'dvload status', 'dvload id', 'dvload message'],
    ['C3', 'Not reviewed', '', '', '', 'Edited since', '', ''],
    ['007', '=Refused', '03/04/2026', '', 0.15, 'Failed', '', '=No.'],
    ['C1', '=1+1', '14/04/2026', '', '', 'Created', created, ''],
    ['C0', 'Item 0', '13/04/2026', '', 'keep', 'Unchanged', kept, ''],
  ];
  assert.deepEqual(valuesOf(sheet), expected);
  await s.assertAccessible();

  await s.press('Write results to the sheet');
  await s.press('Failed rows to a new sheet');
  await s.sees('in the new sheet "Failed rows"');
  assert.deepEqual(valuesOf(sheet), expected);
  assert.deepEqual(valuesOf(excel.sheet('Failed rows'))[1].slice(0, 3), [
    '007',
    '=Refused',
    '03/04/2026',
  ]);
  const { value, format } = excel.sheet('Failed rows').cell(1, 4);
  assert.deepEqual([value, format], [0.15, '0%']);

  w.sandbox.hooks.plugin = undefined;
  await s.press('Load another file');
  await s.page.getByRole('radio', { name: /^Failed rows/ }).check();
  await s.step('Review');
  await s.sees('so sync removes nothing');
  await s.press('Create 1');
  await s.sees('1 created');
  assert.equal(JSON.parse(JSON.parse(excel.settings[LAST_MAPPING])).sourceSheet, 'Items');
  assert.deepEqual(w.held('dv_items', 'dv_code', 'dv_day', 'statecode')[0], [
    '007',
    '2026-04-03',
    0,
  ]);
});

test('a run is resumed from the rows as they were, whatever has become of the sheet', async (t) => {
  const rows = numbered(30).map(({ Name }) => [Name]);
  const excel = new FakeExcel(bookOf([['Name'], ...rows]));
  const { w, s, open } = await paneOn(t, excel, {
    targetEntitySet: 'dv_items',
    columns: [NAME],
    batchSize: 10,
    concurrency: 1,
  });
  const closed = new Promise((resolve) =>
    w.onWrite(async (proceed, position) => {
      const reply = await proceed();
      if (position === 1) await s.page.close().then(resolve);
      return reply;
    }),
  );
  await s.step('Review');
  await s.press('Create 30');
  await closed;

  excel.sheet('Items').rows.splice(1, 12, [{ value: 'Typed in since' }]);
  const reopened = await open();
  await reopened.press('Resume');
  await reopened.sees('30 created');
  assert.deepEqual(w.held('dv_items', 'dv_name').flat(), rows.flat().sort());
});

test("the pane keeps its mapping in the workbook, saves through the sidecar, and follows Office's theme", async (t) => {
  const book = new exceljs.Workbook();
  book.addWorksheet('Hidden').addRows([
    ['Code', 'Name'],
    ['H', 'h'],
  ]);
  book.addWorksheet('Empty');
  book.addWorksheet('Items').addRows([
    ['Code', 'Name'],
    ['A', 'a'],
  ]);
  book.addWorksheet('Gaps').addRows([
    ['Code', 'Name'],
    ['A', 'a'],
    [null, 'b'],
  ]);
  const excel = new FakeExcel(book);
  excel.apiVersion = '1.12';
  excel.sheet('Hidden').Visibility = 'Hidden';
  excel.sheet('Hidden').addTable({ name: 'Archive', top: 1, left: 0, height: 1, width: 2 });
  const { w, s, stop } = await paneOn(t, excel, byCode('dv_items', 'insert'), {
    background: 0x262626,
  });
  await s.step('Map');
  assert.equal(await s.page.evaluate('document.documentElement.style.colorScheme'), 'dark');
  await s.page.getByText('More options').click();
  await s.page.getByRole('textbox', { name: 'Webhook' }).fill('https://hook.invalid/?sig=hush');
  await s.page.getByRole('radio', { name: /^Upsert/ }).check();
  await s.press('Save mapping');
  await s.sees('dv_items.dvmap.json');
  await s.press('Save mapping');
  await s.sees('dv_items (2).dvmap.json');

  assert.match(await w.read('Downloads/dv_items.dvmap.json'), /sig=hush/);
  const stored = JSON.parse(JSON.parse(excel.settings[LAST_MAPPING]));
  assert.deepEqual(
    [stored.conflictMode, stored.sourceSheet, stored.notifyUrl],
    ['upsert', 'Items', undefined],
  );
  await s.press('Review changes');
  await s.press('Create 1');
  await s.sees('1 created');
  assert.deepEqual(w.held('dv_items', 'dv_code'), [['A']]);

  await s.press('Load another file');
  await s.page.getByRole('radio', { name: /^Gaps/ }).check();
  await s.sees('cannot tell dvload whether they are merged');

  await s.press('Dataflows');
  await s.press('Open Inventory');
  await s.press('Save the M text');
  await s.sees('Inventory.pq');
  assert.match(await w.read('Downloads/Inventory.pq'), /^section Section1;\r\n/);

  assert.match(s.page.url(), /\/excel\.html\?_host_Info=[^&]+#&_serializer_version=1$/);
  await s.page.evaluate('localStorage.clear()');
  await s.page.reload();
  await s.sees('Run "dvload addin start", and restart Excel');

  await stop();
  await s.sees('Start it with "dvload serve"');
});
