import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CENTRAL_EUROPE } from './dynamics-export.testing.ts';
import { loadWorkspace } from './in-process.testing.ts';
import { failedRowsFile, formatted, loadSheet, messagesOf } from './sheets.testing.ts';
import { assertCounts, byCode, CODE, codesOf, column, NAME } from './workspace.testing.ts';

const items = (mode, ...columns) => byCode('dv_items', mode, { columns: [CODE, NAME, ...columns] });
const named = (...names) => names.map((Name, at) => ({ Code: `C${at}`, Name }));
const held = (w, ...names) => w.held('dv_items', ...names).map((row) => row.join('|'));
const NUMBER = column('Number', 'dv_number', 'integer');

test('number cells go into text as shown, through a failed-rows file too', async (t) => {
  const w = await loadWorkspace(t);
  const mapping = items('upsert', NUMBER);
  const rows = [
    { Code: formatted(123, '000000'), Name: formatted(1.5, '[h]:mm'), Number: 1 },
    { Code: formatted(7, '"K-"000'), Name: formatted(0.15, '0%'), Number: 2.5 },
  ];
  const { json } = await loadSheet(w, mapping, rows);
  assert.deepEqual(held(w, 'dv_code', 'dv_name'), ['000123|36:00']);
  assert.deepEqual(json.errors[0].sourceRow, { Code: 7, Name: 0.15, Number: 2.5 });

  await w.mapping(items('upsert', { ...NUMBER, rounding: 'nearest' }));
  assertCounts((await w.run(await failedRowsFile(w))).json, { created: 1 });
  assert.deepEqual(held(w, 'dv_code', 'dv_name', 'dv_number'), ['000123|36:00|1', 'K-007|15%|3']);
});

test('a cell that has lost its value fails its row, also when loaded again, or is ignored', async (t) => {
  const w = await loadWorkspace(t);
  const lost = [{ formula: 'A1&"x"' }, '#WERT!', '4,47701E+11', 1234567890123450];
  w.sandbox.seed(
    'dv_items',
    lost.map((_, at) => ({ dv_code: `C${at}`, dv_name: 'Kept' })),
  );
  const rows = named(...lost).map((row, at) => ({ ...row, Number: at }));
  const { json } = await loadSheet(w, items('upsert', NUMBER), rows);
  assertCounts(json, { failed: 4 });
  const causes = [/"=A1&"x"" is a formula.*open.*save/i, /Excel error/, /dropped/, /15 digits/];
  causes.forEach((cause, at) => assert.match(messagesOf(json)[at], cause));
  assertCounts((await w.run(await failedRowsFile(w))).json, { failed: 4 });

  const columns = [CODE, { ...NAME, damagedCells: 'ignore' }, NUMBER];
  assertCounts((await loadSheet(w, { ...items('upsert'), columns }, rows)).json, { updated: 4 });
  assert.deepEqual(held(w, 'dv_number', 'dv_name'), ['0|Kept', '1|Kept', '2|Kept', '3|Kept']);
});

test('a key that has lost its value stops a sync, and is never ignored', async (t) => {
  const w = await loadWorkspace(t);
  w.sandbox.seed('dv_items', [{ dv_code: '447701234567' }, { dv_code: 'A' }]);
  const columns = [{ ...CODE, damagedCells: 'ignore' }];
  const { json } = await w.load({ ...items('sync'), columns }, [
    { Code: '4.47701E+11' },
    { Code: 'A' },
  ]);
  assert.equal(json.error?.code, 'SYNC_GUARD');
});

test('NULL in a number column is a blank in every column, and in the failed rows', async (t) => {
  const w = await loadWorkspace(t);
  const mapping = items('upsert', NUMBER, column('Day', 'dv_day', 'dateonly'));
  const { json } = await w.load(mapping, [
    { Code: 'A', Name: 'NULL', Number: '1', Day: 'soon' },
    { Code: 'B', Name: 'Null', Number: 'NULL', Day: '\\N' },
    { Code: 'C', Name: '\\N', Number: '3', Day: '' },
    { Code: 'NULL', Name: 'No key', Number: '4', Day: '' },
    { Code: 'NULL', Name: 'NULL', Number: 'NULL', Day: 'NULL' },
  ]);
  assertCounts(json, { created: 2, failed: 2, skipped: 1 });
  assert.deepEqual(codesOf(json), [
    [2, 'COERCE'],
    [5, 'KEY'],
  ]);
  await w.mapping(items('upsert', NUMBER));
  await w.run(await failedRowsFile(w));
  assert.deepEqual(held(w, 'dv_code', 'dv_name', 'dv_number'), ['A||1', 'B|Null|', 'C||3']);
});

test('NULL in a choice is a blank', async (t) => {
  const w = await loadWorkspace(t);
  const columns = [column('Name', 'name'), column('Industry', 'industrycode', 'choice')];
  const rows = [{ Name: 'Alder', Industry: 'NULL' }];
  const { json } = await w.load({ targetEntitySet: 'accounts', columns }, rows);
  assertCounts(json, { created: 1 });
  assert.deepEqual(w.held('accounts', 'industrycode'), [[null]]);
});

test('1.000 is refused beside a column with decimal commas', async (t) => {
  const w = await loadWorkspace(t);
  const amounts = [
    column('Quantity', 'dv_quantity', 'decimal'),
    column('Price', 'dv_price', 'money'),
  ];
  const load = (Price) =>
    w.load(items('upsert', ...amounts), [{ Code: 'A', Name: 'A', Quantity: '12.000', Price }]);
  assert.match((await load('2.500,50')).json.error?.message, /"Quantity".*"12.000".*"locale"/);
  assertCounts((await load('2,500.50')).json, { created: 1 });
});

test('NULL in text alone is refused until the mapping says what it is', async (t) => {
  const w = await loadWorkspace(t);
  const rows = named('NULL', 'n/a', 'NULLABLE', 'null');
  const { json } = await w.load(items('upsert'), rows);
  assert.equal(json.error.code, 'AMBIGUOUS');
  assert.match(json.error.message, /"Name".*"NULL" in row 2.*blankValues/);
  for (const [fields, expected] of [
    [{ blankValues: [] }, ['NULL', 'n/a']],
    [{ blankValues: ['NULL', 'n/a'] }, [null, null]],
    [{ columns: [CODE, { ...NAME, valueMap: { NULL: 'None' } }] }, ['None', 'n/a']],
  ]) {
    await w.load({ ...items('upsert'), ...fields }, rows);
    const names = w.held('dv_items', 'dv_code', 'dv_name').map(([, name]) => name);
    assert.deepEqual(names, [...expected, 'NULLABLE', 'null']);
  }
});

test("an amount's sign must fit its record's currency", async (t) => {
  const w = await loadWorkspace(t);
  const [, yen] = w.sandbox.records('transactioncurrencies').map((it) => it.transactioncurrencyid);
  const inYen = { 'transactioncurrencyid@odata.bind': `/transactioncurrencies(${yen})` };
  w.sandbox.seed(
    'dv_items',
    [0, 1].map((at) => ({ dv_code: `Y${at}`, dv_price: 100, ...inYen })),
  );
  const PRICE = column('Price', 'dv_price', 'money');
  const currency = column('Currency', 'transactioncurrencyid', 'lookup', {
    bindEntitySet: 'transactioncurrencies',
    lookupResolution: 'text',
    keyAttribute: 'isocurrencycode',
    treatEmptyAsNull: false,
  });
  const cases = [
    ['N0', '$100', '', true],
    ['N1', 'USD 100', '', true],
    ['N2', '100', 'JPY', true],
    ['N3', '100円', 'JPY', true],
    ['N4', formatted(100, '"$"#,##0'), '', true],
    ['Y0', '¥200', '', true],
    ['Y1', '$100', '', false],
    ['N5', '100 €', '', false],
    ['N6', 'CA$100', '', false],
    ['N7', '$100', 'JPY', false],
    ['N8', formatted(100.5, '#,##0\\ [$€-407]'), '', false],
  ];
  const rows = cases.map(([Code, Price, Currency]) => ({ Code, Price, Currency }));
  const mapping = { ...items('upsert'), skipUnchanged: true, columns: [CODE, PRICE, currency] };
  const { json } = await loadSheet(w, mapping, rows);
  assert.deepEqual(
    json.errors.map(({ sourceRow }) => sourceRow.Code),
    cases.flatMap(([code, , , loads]) => (loads ? [] : code)),
  );
  assert.match(json.errors[0].message, /"\$100".*currency.*JPY/);

  const columns = [CODE, { ...PRICE, ignoreCurrency: true }];
  assert.equal((await loadSheet(w, { ...mapping, columns }, rows)).code, 0);

  const own = await loadWorkspace(t, { userSettings: inYen });
  const fresh = ['$5', '¥5'].map((Price) => ({ Code: Price, Price }));
  await own.load({ ...mapping, columns: [CODE, PRICE] }, fresh);
  assert.deepEqual(own.held('dv_items', 'dv_code', '_transactioncurrencyid_value'), [['¥5', yen]]);
});

test('a time with no zone is refused for a user who is not in UTC', async (t) => {
  const w = await loadWorkspace(t, { userSettings: CENTRAL_EUROPE });
  const load = async (target, kind, When, more = {}) => {
    const mapping = { ...items('upsert'), columns: [CODE, column('When', target, kind)], ...more };
    return (await w.load(mapping, [{ Code: 'A', When }])).json;
  };
  for (const [target, kind, cell] of [
    ['dv_localday', 'dateonly', '2026-03-01'],
    ['dv_localday', 'dateonly', '2026-03-01T00:00:00Z'],
    ['dv_when', 'datetime', '2026-03-01 09:00'],
  ]) {
    const { error } = await load(target, kind, cell);
    assert.equal(error?.code, 'AMBIGUOUS', cell);
    assert.match(error.message, /"When".*"timeZone" to "Europe\/Berlin"/);
  }
  for (const [target, kind, cell, more] of [
    ['dv_when', 'datetime', '2026-03-01T09:00:00+01:00'],
    ['dv_when', 'datetime', ''],
    ['dv_day', 'dateonly', '2026-03-01'],
    ['dv_wallclock', 'datetime', '2026-03-01 09:00'],
    ['dv_when', 'datetime', '2026-03-01 09:00', { timeZone: 'UTC' }],
  ]) {
    assert.equal((await load(target, kind, cell, more)).failed, 0, cell);
  }

  w.sandbox.hooks.intercept = (request, proceed) =>
    request.url.includes('usersettings') ? new Response('{}', { status: 403 }) : proceed();
  assert.equal((await load('dv_when', 'datetime', '2026-03-01 10:00')).updated, 1);
});

test('failed rows remember that their column held dates of the last century', async (t) => {
  const w = await loadWorkspace(t);
  const soon = String(new Date().getFullYear() + 3).slice(2);
  const born = column('Born', 'dv_day', 'dateonly', { format: 'M/d/yy' });
  const rows = [`6/15/${soon}`, '1/15/88'].map((Born) => ({ Code: Born, Name: 'A', Born }));
  assertCounts((await w.load(items('upsert', born), rows)).json, { created: 1, failed: 1 });
  const failed = await failedRowsFile(w);
  assert.match(messagesOf((await w.run(failed)).json)[0], /twoDigitYears/);
  await w.mapping(items('upsert', { ...born, twoDigitYears: 1910 }));
  await w.run(failed);
  assert.deepEqual(held(w, 'dv_day'), [`19${soon}-06-15`, '1988-01-15']);
});

test('an insert of the same cells in another number format is a repeat', async (t) => {
  const w = await loadWorkspace(t);
  const mapping = { ...items('insert'), columns: [NAME] };
  await loadSheet(w, mapping, named(2035, 1067));
  const { json } = await loadSheet(
    w,
    mapping,
    named(...[2035, 1067].map((it) => formatted(it, '00000'))),
  );
  assert.equal(json.error?.code, 'REPEATED_LOAD');
});
