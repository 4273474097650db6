import assert from 'node:assert/strict';
import type { TestContext } from 'node:test';
import { test } from 'node:test';
import type { Answer } from '../client.testing.ts';
import { assertRefused, connect, guid } from '../client.testing.ts';

const names = ({ json }: Answer): string =>
  json.value.map((row: { dv_name: string }) => row.dv_name).join();
const isIn = (name: string, values: unknown[]): string =>
  `Microsoft.Dynamics.CRM.In(PropertyName='${name}',PropertyValues=${JSON.stringify(values)})`;

async function connectToItems(t: TestContext) {
  const connection = await connect(t);
  connection.sandbox.seed('dv_items', [
    {
      dv_itemid: guid(1),
      dv_name: 'a',
      dv_code: "O'Café+1",
      dv_number: 1,
      dv_quantity: 9.5,
      dv_tags: '1,4',
    },
    {
      dv_itemid: guid(2),
      dv_name: 'b',
      dv_code: '50% "off"]',
      dv_number: 2,
      dv_quantity: 10,
      dv_day: '2026-01-31',
    },
    {
      dv_itemid: guid(3),
      dv_name: 'c',
      dv_active: true,
      'dv_ParentId@odata.bind': `/dv_items(${guid(1)})`,
    },
  ]);
  const filter = (text: string) => connection.get(`dv_items?$filter=${encodeURIComponent(text)}`);
  return { ...connection, filter };
}

test('filters select the rows they describe', async (t) => {
  const { filter, get } = await connectToItems(t);
  const cases = {
    "dv_code eq 'o''cafe+1 '": 'a',
    'dv_code eq null': 'c',
    'dv_number ne 1': 'b,c',
    'dv_quantity gt 9.50': 'b',
    'dv_quantity eq 10.00': 'b',
    'dv_day le 2026-01-31 and createdon ge 2020-01-01': 'b',
    'dv_active eq true or dv_number eq 1 and dv_number eq 2': 'c',
    'not (dv_number lt 2 or dv_active eq true)': 'b',
    [`_dv_parentid_value eq ${guid(1)}`]: 'c',
    "dv_name eq 'C' or dv_number eq 1 or dv_name eq 'x' or dv_quantity gt 99": 'a,c',
    "(dv_name eq 'A ' and dv_number eq 1) or (dv_name eq 'b' and dv_number eq 1)": 'a',
    'dv_code ne null and dv_quantity gt 9.5': 'b',
    "contains(dv_code,'CAF_')": 'a',
    "contains(dv_code,'[%]')": 'b',
    "startswith(dv_code,'o%+') and endswith(dv_code,'1')": 'a',
    "not startswith(dv_code,'0')": 'a,b,c',
    [isIn('dv_code', ['50% "OFF"]', "o'cafe+1", 'none'])]: 'a,b',
    [isIn('dv_itemid', [guid(3), guid(1), guid(3)])]: 'a,c',
    [isIn('dv_parentid', [guid(1)])]: 'c',
  };
  for (const [text, expected] of Object.entries(cases))
    assert.equal(names(await filter(text)), expected, text);
  const aliased =
    "$filter=Microsoft.Dynamics.CRM.In(PropertyName=@p,PropertyValues=@v) and dv_name ne @n&@p='dv_number'&@v=['1','2']&@n='a'";
  assert.equal(names(await get(`dv_items?${aliased}`)), 'b');
});

test('a wrong query is refused, and an unknown one is not guessed at', async (t) => {
  const { filter, get } = await connectToItems(t);
  for (const text of [
    "dv_number eq '1'",
    'dv_name eq a',
    "dv_name eq 'a",
    '(dv_number eq 1',
    'not dv_number eq 1',
    '',
    `dv_parentid eq ${guid(1)}`,
    isIn('dv_number', [1]),
    isIn('dv_name', []),
    isIn('dv_name', ['x'.repeat(851)]),
  ]) {
    assertRefused(await filter(text), 400);
  }
  for (const query of ['$skip=1', '$select=dv_priorityname', '$top=5001', '$top=1&$top=1']) {
    assertRefused(await get(`dv_items?${query}`), 400);
  }
  for (const query of [
    '$expand=dv_ParentId',
    '$apply=x',
    "$filter=Microsoft.Dynamics.CRM.Today(PropertyName='createdon')",
  ]) {
    assertRefused(await get(`dv_items?${query}`), 501);
  }
});

test('a filter holds 500 conditions, and a URL 32,768 characters', async (t) => {
  const { filter, get, root } = await connectToItems(t);
  const conditions = (count: number) => Array(count).fill('dv_number eq 1').join(' or ');
  assert.equal(names(await filter(conditions(500))), 'a');
  assertRefused(await filter(conditions(501)), 400, '0x8004430c');
  const url = `${root}dv_items?@unused=`;
  assert.equal((await get(url.padEnd(32_768, 'x'))).status, 200);
  assertRefused(await get(url.padEnd(32_769, 'x')), 414);
});

test('indexes follow updates, deletes and rollbacks', async (t) => {
  const { filter, patch, send, sandbox } = await connectToItems(t);
  assert.equal(names(await filter('dv_number eq 2')), 'b');
  await patch(`dv_items(${guid(1)})`, { dv_number: 2 });
  assert.throws(() =>
    sandbox.seed('dv_items', [{ dv_name: 'd', dv_number: 2 }, { dv_priority: 9 }]),
  );
  assert.equal(names(await filter('dv_number eq 2')), 'a,b');
  await send('DELETE', `dv_items(${guid(2)})`);
  assert.equal(names(await filter('dv_number eq 2')), 'a');
});

test('ne null follows updates, deletes and rollbacks, and keeps the order of ids', async (t) => {
  const { filter, get, patch, send, sandbox } = await connectToItems(t);
  const filled = '_dv_parentid_value ne null';
  const parent = { 'dv_ParentId@odata.bind': `/dv_items(${guid(2)})` };
  assert.equal(names(await filter(filled)), 'c');
  await patch(`dv_items(${guid(1)})`, parent);
  assert.throws(() => sandbox.seed('dv_items', [{ dv_name: 'd', ...parent }, { dv_priority: 9 }]));

  const prefer = { Prefer: 'odata.maxpagesize=1' };
  const first = await get(`dv_items?$filter=${filled}`, prefer);
  const second = await get(first.json['@odata.nextLink'], prefer);
  assert.deepEqual([names(first), names(second)], ['a', 'c']);

  await send('DELETE', `dv_items(${guid(2)})`);
  assert.equal(names(await filter(filled)), 'c');
  await patch(`dv_items(${guid(1)})`, { 'dv_ParentId@odata.bind': `/dv_items(${guid(3)})` });
  assert.equal(names(await filter(filled)), 'a,c');
});

test('a page is not shifted by a delete before it, and overrides $top', async (t) => {
  const { get, send } = await connectToItems(t);
  const prefer = { Prefer: 'odata.maxpagesize=2' };
  const top = await get('dv_items?$top=1&$orderby=dv_number desc');
  assert.deepEqual([names(top), top.json['@odata.nextLink']], ['b', undefined]);

  const first = await get('dv_items?$top=1', prefer);
  await send('DELETE', `dv_items(${guid(2)})`);
  const second = await get(first.json['@odata.nextLink'], prefer);
  assert.deepEqual(
    [names(first), names(second), second.json['@odata.nextLink']],
    ['a,b', 'c', undefined],
  );
});

test('pages and $count stop at 5,000, and the total count does not', async (t) => {
  const { get, sandbox } = await connect(t);
  sandbox.seed('dv_categories', Array(5001).fill({}));
  const { json } = await get('dv_categories?$select=dv_name&$count=true');
  assert.deepEqual([json.value.length, json['@odata.count']], [5000, 5000]);
  assert.equal((await get(json['@odata.nextLink'])).json.value.length, 1);
  const total = await get('RetrieveTotalRecordCount(EntityNames=@p)?@p=["dv_category"]');
  assert.deepEqual(total.json.EntityRecordCountCollection.Values, [5001]);
});

test('annotations come only on request', async (t) => {
  const { get } = await connectToItems(t);
  const path = 'dv_items?$select=dv_tags,_dv_parentid_value';
  const plain = await get(path);
  assert.deepEqual(Object.keys(plain.json.value[2]), [
    '@odata.etag',
    'dv_tags',
    '_dv_parentid_value',
    'dv_itemid',
  ]);
  const { value } = (
    await get(path, { Prefer: 'odata.include-annotations="*",odata.maxpagesize=9' })
  ).json;
  assert.equal(value[0]['dv_tags@OData.Community.Display.V1.FormattedValue'], 'Red; Black, matte');
  assert.equal(value[2]['_dv_parentid_value@Microsoft.Dynamics.CRM.lookuplogicalname'], 'dv_item');
});
