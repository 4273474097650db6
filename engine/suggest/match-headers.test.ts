import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lines, suggester, withAddresses } from './suggest.testing.ts';

const { suggest } = suggester();
const columnOf = (header, cells) => [`${header},Other`, ...cells.map((cell) => `"${cell}",x`)];
const real = { change: withAddresses };

test('a header is not mapped to a column that most of its values do not fit', async () => {
  for (const [header, ...cells] of [
    ['Status', 'hot', 'cold'],
    ['State', 'WA', 'OR', 'Active'],
    ['Priority', 'A', 'B', 'n/a', '-'],
    ['Tags', 'vip; new', 'lost'],
    ['Active', '2019', 'since May'],
    ['Number', 'INV-1', 'INV-2'],
    ['Number', '4930123456', '4930123457'],
    ['Price', 'on request', 'free'],
    ['Day', 'Monday', 'Friday'],
    ['External Id', 'A-1', 'A-2'],
    ['Region', 'north '.repeat(20)],
    ['Priority', ...lines(60, () => 'High'), ...lines(70, () => 'Someday')],
  ]) {
    const { targets, notes } = await suggest('dv_items', columnOf(header, cells));
    assert.deepEqual(targets, {}, header);
    assert.match(
      notes,
      /is not mapped\. Most of its values do not fit dv_item\.\w+: ".+ in row \d/,
    );
  }
});

test('a header whose values need only a setting, or a few fixes, is mapped', async () => {
  for (const [target, header, ...cells] of [
    ['statecode', 'Status', 'Active', 'inactive'],
    ['statecode', 'State', 'Aktiv', '1'],
    ['statecode', 'Status', ''],
    ['statecode', 'Status', 'Active', 'Active', 'Actve'],
    ['statuscode', 'Status', 'In review', 'Retired', 'Active'],
    ['statuscode', 'Status', 'In review', 'Active', 'Active'],
    ['dv_priority', 'Priority', 'High', 'Hihg'],
    ['dv_priority', 'Priority', '', ''],
    ['dv_priority', 'Priority', ...lines(60, () => 'Someday'), ...lines(70, () => 'High')],
    ['dv_number', 'Number', '3.7', '2,5'],
    ['dv_number', 'Number', '15%', '7.5 %'],
    ['dv_number', 'Number', '="0012"', '="13"'],
    ['dv_number', 'Number', 'NULL', 'NULL', '\\N', '1'],
    ['dv_number', 'Number', '#N/A', '#NV', '#DIV/0!', '#¡VALOR!', '#Н/Д', '####'],
    ['dv_price', 'Price', 'n/a', '-', 'None', '5'],
    ['dv_price', 'Price', '1,234', '2,500'],
    ['dv_price', 'Price', '€100', 'JPY 100'],
    ['dv_day', 'Day', '03/04/2026', '05/06/2026'],
    ['dv_day', 'Day', '12/25/45', '12/26/46'],
    ['dv_day', 'Day', '20260131', '20260228'],
    ['dv_day', 'Day', '3. März 2026', '1 de mayo de 2026'],
    ['dv_day', 'Day', '0001-01-01', '0001-01-01', '2026-01-31'],
    ['dv_externalid', 'External Id', '{3F2504E0-4F89-41D3-9A0C-0305E82C3301}'],
    ['dv_region', 'Region', 'x'.repeat(55)],
  ]) {
    const { targets } = await suggest('dv_items', columnOf(header, cells));
    assert.deepEqual(targets, { [header]: target }, cells.join());
  }
  const { notes } = await suggest('dv_items', columnOf('Day', ['03/04/2026']));
  assert.match(notes, /"Day".* is ambiguous.*"locale"/);
});

test('a header falls to the next column that it names and fits', async () => {
  const calledState = (table) => ({
    ...table,
    columns: withAddresses(table).columns.map((one) =>
      one.name === 'statecode' ? { ...one, displayName: 'State' } : one,
    ),
  });
  for (const change of [withAddresses, calledState]) {
    for (const [target, header, ...cells] of [
      ['address1_stateorprovince', 'State', 'WA', 'OR'],
      ['address1_stateorprovince', 'State', '', ''],
      ['statecode', 'State', 'Active', 'Inactive'],
      ['parentcustomerid_account', 'Company', 'Alder', '3M'],
      ['company', 'company', '+1 206 555 0100'],
      [undefined, 'Email', 'yes', 'no'],
      ['emailaddress1', 'Email', 'no email', 'no email', 'a@x.test'],
    ]) {
      const { targets } = await suggest('contacts', columnOf(header, cells), { change });
      assert.equal(targets[header], target, cells.join());
    }
  }
});

test('of several email columns the fullest is the main one, and the others follow', async () => {
  const [none, one, both] = [',', 'a@x.test,', 'b@x.test,c@x.test'].map((it) => it.split(','));
  for (const [headers, first, second, expected] of [
    ['Email 1,Email 2', one, both, [2, 1]],
    ['Email 1,Email 2', both, both, [1, 2]],
    ['Work Email,Personal Email', none, one, [undefined, 1]],
    ['E-mail Address,E-mail 2 Address', one, both, [2, 1]],
    ['Email,Courriel privé', one, both, [2, 1]],
    ['Other email,Email', both, both, [2, 1]],
    ['Email,Email', one, both, [2, 1]],
    ['Email,Email Address 2', one, both, [1, 2]],
    ['emailaddress3,emailaddress1', both, one, [3, 1]],
    ['Email,Email Address 2', none, both, [undefined, 1]],
    ['Email,Manager Email', one, both, [1, undefined]],
    ['Email,Email opt-in', one, ['yes', 'no'], [1, undefined]],
    ['Email,Company Email', one, both, [2, 1]],
    ['Email,Email Display Name', one, ['B (b@x.test)', 'C (c@x.test)'], [1, undefined]],
    ['Email,Login', one, both, [1, undefined]],
    ['Note,Login', none, both, [undefined, 1]],
  ]) {
    const rows = [0, 1].map((at) => `${first[at]},${second[at]},x`);
    const { targets } = await suggest('contacts', [`${headers},Z`, ...rows], real);
    const names = headers === 'Email,Email' ? ['Email (1)', 'Email (2)'] : headers.split(',');
    const numbers = names.map((name) => targets[name] && Number(targets[name].at(-1)));
    assert.deepEqual(numbers, expected, headers);
  }
});

test('the fullest email column is the fullest in the whole file', async () => {
  const rows = lines(200, (at) => (at < 60 ? `a${at}@x.test,` : `,b${at}@x.test`));
  const { targets, notes } = await suggest('contacts', ['Email 1,Email 2', ...rows]);
  assert.deepEqual(targets, { 'Email 2': 'emailaddress1' });
  assert.match(notes, /"Email 1" is not mapped\. "Email 2" goes to emailaddress1 instead\./);
});

test('of equal headers only the fullest is mapped', async () => {
  const file = ['Phone,City,Phone,City', ',Oslo,1,', '2,Bergen,3,Bodø'];
  const { targets } = await suggest('contacts', file, real);
  assert.deepEqual(targets, { 'City (1)': 'address1_city', 'Phone (2)': 'telephone1' });
});
