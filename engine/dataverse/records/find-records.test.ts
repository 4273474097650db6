import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { startSandbox } from '../../../sidecar/sandbox/server.ts';
import { DataverseClient } from '../client.ts';
import { LiveCatalog } from '../metadata/catalog.ts';
import { findColumn } from '../metadata/table.ts';
import { Pacer } from '../pacer.ts';
import { WebApiGateway } from '../web-api/web-api-gateway.ts';
import { askByValue, findRecords } from './find-records.ts';

async function categories(t, names, options = {}) {
  const { url, token, sandbox, close } = await startSandbox({ recordRequests: true, ...options });
  t.after(close);
  const ids = sandbox.seed(
    'dv_categories',
    names.map((dv_name) => ({ dv_name })),
  );
  const gateway = new WebApiGateway({ url, token: async () => token });
  const client = new DataverseClient(gateway, new Pacer());
  const table = await new LiveCatalog(client).table('dv_categories');
  sandbox.requests.length = 0;
  const query = { client, table, keyColumns: [findColumn(table, 'dv_name')], columns: [] };
  return { sandbox, ids, query };
}

const asKeys = (names) => names.map((name) => [name]);
const idsOf = (found, names) =>
  names.map((name) =>
    found
      .get([name])
      .map(({ id }) => id)
      .sort(),
  );

for (const accentSensitive of [false, true]) {
  test(`sets and scans find what asking for each key alone does (accents count: ${accentSensitive})`, async (t) => {
    const letter = fc.constantFrom(...'aAáÁßs ø\'"\\,]%&+#', 'ss');
    const name = fc.string({ unit: letter, minLength: 1, maxLength: 3 }).filter((n) => n.trim());
    const stored = fc.sample(name, { seed: 1, numRuns: 150 });
    const asked = fc.sample(name, { seed: 2, numRuns: 120 });
    const { query } = await categories(t, stored, { accentSensitive });

    const alone = [];
    for (const one of asked) alone.push(...idsOf(await askByValue(query, [[one]]), [one]));
    assert.ok(alone.some((ids) => ids.length > 1) && alone.some((ids) => ids.length === 0));

    assert.deepEqual(idsOf(await findRecords(query, asKeys(asked)), asked), alone);
    const scanned = await findRecords(query, asKeys(asked), { visit: () => undefined });
    assert.deepEqual(idsOf(scanned, asked), alone);
    for (const visit of [undefined, () => undefined]) {
      const found = await findRecords(query, asKeys(asked), { visit, idsOnly: true });
      assert.deepEqual(idsOf(found, asked), alone);
    }
  });
}

const manyNames = Array.from({ length: 4000 }, (_, at) => `Category number ${at}`);

test('a small table is scanned when that takes fewer requests than asking', async (t) => {
  const { sandbox, ids, query } = await categories(t, manyNames);
  assert.deepEqual(idsOf(await findRecords(query, asKeys(manyNames)), manyNames).flat(), ids);
  assert.equal(sandbox.requests.length, 2);
});

test('records are found though the count is refused and long URLs are too', async (t) => {
  const { sandbox, ids, query } = await categories(t, manyNames);
  sandbox.hooks.intercept = async ({ url }, proceed) => {
    if (url.includes('RetrieveTotalRecordCount')) return new Response('', { status: 403 });
    return url.length > 8000 ? new Response('', { status: 414 }) : proceed();
  };
  assert.deepEqual(idsOf(await findRecords(query, asKeys(manyNames)), manyNames).flat(), ids);
});
