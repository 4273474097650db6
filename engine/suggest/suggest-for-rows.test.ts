import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadWorkspace } from '../../e2e/in-process.testing.ts';
import { assertCounts, MAPPING, pick } from '../../e2e/workspace.testing.ts';
import { draftMapping, saveNewMapping } from '../../sidecar/jobs/draft-mapping.ts';
import { webApiEnvironment } from '../dataverse/web-api/web-api-gateway.ts';
import { lines, suggester } from './suggest.testing.ts';

const { sandbox, suggest } = suggester({ userSettings: { timezonebias: -540 } });

test('a key with a blank or a repeat is not suggested, and the note says what that means', async () => {
  const many = lines(5000, (at) => `C${at}`);
  for (const [fault, ...codes] of [
    [/it has no value in row 3/, 'A', ''],
    ...[' ', 'NULL', '\\N', '#N/A', '\u200b', '=""'].map((blank) => [/no value/, 'A', blank]),
    [/rows 2 and 3 have the same value/, 'a1', 'A1'],
    ...[' A ', 'A\u00ad', 'Á', '="A"'].map((twin) => [/the same value/, 'A', twin]),
    [/no value in row 5002/, ...many, ''],
    [/rows 9 and 5002/, ...many, 'c7'],
  ]) {
    const rows = codes.map((code) => `${code},x`);
    const { mapping, notes } = await suggest('dv_items', ['Code,Name', ...rows]);
    assert.deepEqual([mapping.conflictMode, mapping.upsertKey], ['insert', undefined], codes[1]);
    assert.match(notes, fault);
    assert.match(notes, /^"Code" is not used as the key.*every run creates a record/m);
  }
});

test('the first key that is filled and different in every row is taken', async () => {
  for (const [expected, ...file] of [
    ['dv_code', 'Code,Name', '1,x', '01,x', '#12,x', '#FFF,x', 'Null,x', '12E3,x'],
    ['dv_region,dv_number', 'Code,Region,Number', 'A,N,1', 'A,N,1.000', ',S,1'],
    [undefined, 'Region,Number', 'N,1', 'n,01'],
    [undefined, 'Region,Number', 'N,1', ',2'],
    ['dv_CategoryId,dv_day', 'Category,Day', 'Tools,1/2/2026', 'Tools,2/1/2026'],
    [undefined, 'Category,Day', 'Tools,1/2/2026', 'tools,01/02/2026'],
    ['dv_code', 'dv_itemid,Code', '3f2504e0-4f89-41d3-9a0c-0305e82c3301,A', ',B'],
  ]) {
    const { mapping } = await suggest('dv_items', file);
    assert.equal(mapping.upsertKey?.join(), expected, file.join('|'));
  }
});

test('a word that stands among numbers or dates is written as a blank value', async () => {
  for (const [expected, ...cells] of [
    [['NULL'], '1.5', 'NULL', '#N/A'],
    [['\\N'], '\\N', '31/01/2026'],
    [['NULL', '\\N'], '\\N', ' NULL', '15%'],
    [undefined, 'NULL', 'Oslo', '1'],
    [undefined, 'NULL', 'NULL'],
    [undefined, 'Null', '1'],
  ]) {
    const file = ['Name,Unknown', ...cells.map((cell) => `x,${cell}`)];
    assert.deepEqual((await suggest('dv_items', file)).mapping.blankValues, expected, cells.join());
  }
});

test("the user's time zone is asked for and written only with a User Local column", async () => {
  const zoneFor = async (header, more = {}) =>
    (await suggest('dv_items', [`Name,${header}`, 'x,2026-03-01'], more)).mapping.timeZone;
  assert.deepEqual([await zoneFor('Day'), await zoneFor('Wall Clock')], [undefined, undefined]);
  assert.ok(!sandbox.requests.some(({ url }) => url.includes('usersettings')));
  assert.deepEqual(
    [await zoneFor('When'), await zoneFor('Local Day')],
    ['Asia/Tokyo', 'Asia/Tokyo'],
  );
  assert.equal(await zoneFor('When', { client: undefined }), undefined);
});

test('what is suggested loads every row, and keeps how the file was to be read', async (t) => {
  const w = await loadWorkspace(t);
  const environment = async () => webApiEnvironment(w.url, async () => w.sandbox.token);
  const owner = w.sandbox.records('systemusers')[1].internalemailaddress;
  const file = [
    'Account Name;Account Number;Status;Phone;Phone;Currency;Owner Email;Parent No',
    `Fir;;warm;;1;USD;${owner};7`,
    `Elm;7;cold;2;3;USD;${owner};`,
  ];
  await w.write('rows.csv', `${file.join('\n')}\n`);
  const request = { workbook: w.path('rows.csv'), entity: 'accounts' };
  const reading = { wholeSheet: true, headerRow: 1, lastRow: 3, delimiter: ';', encoding: 'utf-8' };
  const { mapping } = await draftMapping({ ...request, ...reading }, environment);
  assert.deepEqual(pick(mapping, ...Object.keys(reading)), reading);

  await saveNewMapping(w.path(MAPPING), mapping);
  assertCounts((await w.run('rows.csv')).json, { created: 2 });
  const [elm, fir] = w.held(
    'accounts',
    'name',
    'accountid',
    '_parentaccountid_value',
    'telephone1',
  );
  assert.deepEqual(fir.slice(2), [elm[1], '1']);

  await w.write('rows.csv', 'Status\nwarm\n');
  await assert.rejects(
    draftMapping(request, environment),
    /No header can be mapped: "Status": Most/,
  );
});
