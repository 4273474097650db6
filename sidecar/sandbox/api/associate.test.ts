import assert from 'node:assert/strict';
import type { TestContext } from 'node:test';
import { test } from 'node:test';
import {
  assertRefused,
  batchType,
  connect,
  guid,
  multipart,
  part,
  partStatuses,
} from '../client.testing.ts';
import type { SandboxOptions } from '../sandbox.ts';

const item = (n: number): string => `dv_items(${guid(n)})`;
const category = (n: number): string => `dv_categories(${guid(n)})`;

/** Starts with items 1 and 2, and categories 11 and 12. */
async function connectToItems(t: TestContext, options?: SandboxOptions) {
  const connection = await connect(t, options);
  const { sandbox, root, post, send } = connection;
  sandbox.seed(
    'dv_items',
    [1, 2].map((n) => ({ dv_itemid: guid(n), dv_code: `I${n}` })),
  );
  sandbox.seed(
    'dv_categories',
    [11, 12].map((n) => ({ dv_categoryid: guid(n), dv_code: `C${n}` })),
  );
  return {
    ...connection,
    link: (from: string, to: string) =>
      post(`${from}/dv_item_category/$ref`, { '@odata.id': root + to }),
    unlink: (from: string, n: number) =>
      send('DELETE', `${from}/dv_item_category(${guid(n)})/$ref`),
    seedLinks: (...pairs: [number, number][]) =>
      sandbox.seed(
        'dv_item_categoryset',
        pairs.map(([a, b]) => ({ dv_itemid: guid(a), dv_categoryid: guid(b) })),
      ),
    links: () =>
      sandbox
        .records('dv_item_categoryset')
        .map((row) => [row.dv_itemid, row.dv_categoryid].map((id) => Number(String(id).slice(-2)))),
  };
}

test('records are linked and unlinked from either side, and do not change', async (t) => {
  let now = Date.UTC(2026, 0, 1);
  const clock = { now: () => (now += 1000), sleep: () => Promise.resolve() };
  const { link, unlink, links, sandbox } = await connectToItems(t, { clock });
  const records = () => [sandbox.records('dv_items'), sandbox.records('dv_categories')];
  const before = records();

  assert.equal((await link(item(1), category(11))).status, 204);
  assert.equal((await link("dv_categories(dv_code='C12')", "dv_items(dv_code='I1')")).status, 204);
  assert.deepEqual(links(), [
    [1, 11],
    [1, 12],
  ]);
  assert.equal((await unlink(category(11), 1)).status, 204);
  assert.deepEqual(links(), [[1, 12]]);
  assert.equal((await unlink(item(1), 12)).status, 204);
  assert.deepEqual(links(), []);
  assert.deepEqual(records(), before);
});

test('each relationship keeps its own links', async (t) => {
  const { post, root, sandbox, links, column } = await connectToItems(t);
  const ids = sandbox.seed('dv_plainitems', [{}]);
  await post(`${category(11)}/dv_plainitem_category/$ref`, {
    '@odata.id': `${root}dv_plainitems(${ids.join()})`,
  });
  assert.deepEqual(column('dv_plainitem_categoryset', 'dv_plainitemid'), ids);
  assert.deepEqual(links(), []);
});

test('a repeat, a missing record and a wrong reference are refused', async (t) => {
  const { link, unlink, links, seedLinks, post, send } = await connectToItems(t);
  seedLinks([1, 11]);
  assertRefused(await link(category(11), item(1)), 412, '0x80040237');
  assertRefused(await unlink(item(2), 11), 404);
  assertRefused(await link(item(9), category(11)), 404, '0x80040217');
  assertRefused(await link(item(1), category(9)), 404, '0x80040217');
  assertRefused(await unlink(item(9), 11), 404, '0x80040217');
  assertRefused(await unlink(item(1), 9), 404, '0x80040217');
  assert.throws(() => seedLinks([2, 12], [2, 9]), /Does Not Exist/);

  const path = `${item(1)}/dv_item_category/$ref`;
  assertRefused(await link(item(1), item(2)), 400);
  assertRefused(await post(path, {}), 400);
  assertRefused(await post(path, { '@odata.id': category(12) }), 400);
  assertRefused(await send('DELETE', path), 400);
  assertRefused(await send('PUT', path, {}), 405);
  assertRefused(await post('dv_items', { 'dv_item_category@odata.bind': [category(12)] }), 501);
  assert.deepEqual(links(), [[1, 11]]);
});

test('a link needs the Append privilege on both tables', async (t) => {
  const { link } = await connectToItems(t, { deniedPrivileges: ['prvAppenddv_Category'] });
  assertRefused(await link(item(1), category(11)), 403);
});

test('a changeset can link the records that it creates, and undoes links if it fails', async (t) => {
  const { post, links } = await connectToItems(t);
  const changeset = (...more: string[]) => {
    const parts = [
      part('POST', 'dv_items', { dv_itemid: guid(3) }, { id: 1 }),
      part('POST', 'dv_categories', { dv_categoryid: guid(13) }, { id: 2 }),
      part('POST', '$1/dv_item_category/$ref', { '@odata.id': '$2' }, { id: 3 }),
      ...more,
    ];
    const body = `Content-Type: multipart/mixed; boundary=c\r\n\r\n${multipart(parts, 'c')}`;
    return post('$batch', multipart([body]), batchType);
  };
  assert.deepEqual(
    partStatuses(await changeset(part('DELETE', item(9), undefined, { id: 4 }))),
    [404],
  );
  assert.deepEqual(links(), []);
  assert.deepEqual(partStatuses(await changeset()), [204, 204, 204]);
  assert.deepEqual(links(), [[3, 13]]);
});

test('deleting a record deletes its links, unless the delete is refused', async (t) => {
  const { send, links, seedLinks, sandbox } = await connectToItems(t);
  seedLinks([1, 11], [1, 12], [2, 11], [2, 12]);
  sandbox.seed('dv_lines', [{ dv_name: 'L', 'dv_ItemId@odata.bind': item(1) }]);
  sandbox.hooks.plugin = ({ table }) => (table === 'dv_line' ? 'Not allowed.' : undefined);
  assertRefused(await send('DELETE', item(1)), 400);
  assert.equal(links().length, 4);

  sandbox.hooks = {};
  await send('DELETE', item(1));
  await send('DELETE', category(12));
  assert.deepEqual(links(), [[2, 11]]);
});

test('an intersect table is queried by its plain column names', async (t) => {
  const { get, post, seedLinks } = await connectToItems(t);
  const ids = seedLinks([1, 11], [1, 12], [2, 11]);
  const set = 'dv_item_categoryset?$select=dv_itemid,dv_categoryid';
  const cases = {
    [`$filter=dv_itemid eq ${guid(2)} or dv_categoryid eq ${guid(12)}`]: ids.slice(1),
    [`$filter=Microsoft.Dynamics.CRM.In(PropertyName='dv_itemid',PropertyValues=["${guid(1)}"])`]:
      ids.slice(0, 2),
    '$filter=dv_itemid ne null&$top=1': ids.slice(0, 1),
  };
  for (const [query, expected] of Object.entries(cases)) {
    const { json } = await get(`${set}&${query}`);
    assert.deepEqual(
      json.value.map((row: Record<string, string>) => row.dv_item_categoryid),
      expected,
      query,
    );
  }
  const prefer = { Prefer: 'odata.maxpagesize=2' };
  const { json } = await get((await get(set, prefer)).json['@odata.nextLink'], prefer);
  assert.deepEqual([json.value.length, json.value[0].dv_itemid], [1, guid(2)]);

  const batch = await post('$batch', multipart([part('GET', set)]), batchType);
  assert.deepEqual(partStatuses(batch), [200]);
  assert.match(batch.text, new RegExp(`"dv_categoryid":"${guid(12)}"`));
  assertRefused(await get('dv_item_categoryset?$select=_dv_itemid_value'), 400);
});

test('an intersect table takes no direct writes', async (t) => {
  const { post, patch, send, links, seedLinks } = await connectToItems(t);
  const path = `dv_item_categoryset(${seedLinks([1, 11]).join()})`;
  const body = { dv_itemid: guid(2), dv_categoryid: guid(12) };
  assertRefused(await post('dv_item_categoryset', body), 400, '0x80040800');
  assertRefused(await patch(path, body), 400, '0x80040800');
  assertRefused(await send('DELETE', path), 400, '0x80040800');
  assert.deepEqual(links(), [[1, 11]]);
});
