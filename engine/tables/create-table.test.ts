import assert from 'node:assert/strict';
import { test } from 'node:test';
import { LiveCatalog } from '../dataverse/metadata/catalog.ts';
import { createTable } from './create-table.ts';
import { mappingFor } from './mapping-for.ts';
import { assertHas, testEnvironment } from './tables.testing.ts';

const PARTS = {
  Code: ['007', '008'],
  Name: ['Bolt', 'Nut'],
  Weight: ['0.12345', '2'],
  Made: ['2026-01-31', '2026-02-01'],
  Sold: ['yes', 'no'],
};
/** The table with its primary name, four more columns, and the key. */
const WRITES = 6;
const NAMES = ['new_code', 'new_made', 'new_name', 'new_sold', 'new_weight'];

async function rig(t, options = {}) {
  const world = await testEnvironment(options);
  t.after(world.close);
  const { sandbox, environment, client, review } = world;
  return {
    ...world,
    async create(choices = {}, watching = {}) {
      const { design, problems } = await review(PARTS, choices);
      assert.deepEqual(problems, []);
      return createTable(environment, design, watching);
    },
    /** As a load finds it. */
    async table(entitySet = 'new_parts') {
      const { columns, keys } = await new LiveCatalog(client).table(entitySet);
      const own = columns.filter(({ name }) => /^(new|dv)_(?!part\d?id)/.test(name));
      return { names: own.map(({ name }) => name).sort(), columns: own, keys };
    },
    /** Gives the list that the addresses written to will go into. */
    onWrite(around = (proceed) => proceed()) {
      const writes = [];
      sandbox.hooks.intercept = (request, proceed) => {
        if (request.method !== 'POST' || request.url.endsWith('$batch')) return proceed();
        return around(proceed, writes.push(request.url.split('/').at(-1)) - 1);
      };
      return writes;
    },
  };
}

const refusal = () =>
  Response.json({ error: { code: '0x80040220', message: 'Not today.' } }, { status: 403 });

test('a table is made in the language and the solution, and is ready for a load at once', async (t) => {
  const r = await rig(t, { languageCode: 1036, keyActivationMs: 90_000, metadataLagMs: 30_000 });
  const before = r.sandbox.records('solutioncomponents').length;

  assert.equal(await r.create({ solution: 'Inventory', displayName: 'Part' }), 'dv_parts');

  const { columns, keys } = await r.table('dv_parts');
  const typeOf = (name) => columns.find((column) => column.name === name);
  assertHas(['dv_code', 'dv_weight', 'dv_made'].map(typeOf), [
    { type: 'string' },
    { type: 'decimal', precision: 5 },
    { behavior: 'DateOnly' },
  ]);
  assertHas(keys, [{ columns: ['dv_code'], status: 'Active' }]);
  // Every table is in the default solution too.
  assert.equal(r.sandbox.records('solutioncomponents').length, before + 2);
});

test('a creation that failed at any step is continued with only what is missing', async (t) => {
  const r = await rig(t);
  for (let failAt = 0; failAt < WRITES; failAt++) {
    const choices = { suffix: `Part${failAt}` };
    r.onWrite((proceed, at) => (at === failAt ? refusal() : proceed()));
    await assert.rejects(r.create(choices), /Stopped while creating the .*Not today/);

    const writes = r.onWrite();
    const { names, keys } = await r.table(await r.create(choices));

    assert.equal(writes.length, WRITES - failAt);
    assert.deepEqual(names, NAMES);
    assertHas(keys, [{ columns: ['new_code'], status: 'Active' }]);
  }
});

test('what an earlier try was told holds for the columns that it made', async (t) => {
  const r = await rig(t);
  r.onWrite((proceed, at) => (at === 3 ? refusal() : proceed()));
  const columns = { 0: { displayName: 'Part number' }, 2: { kind: 'string' } };
  await assert.rejects(r.create({ columns, primaryName: 3 }));

  const { design } = await r.review(PARTS);
  const mapping = mappingFor(
    design,
    {},
    { environmentUrl: r.environment.url, targetEntitySet: 'x' },
  );

  assert.deepEqual(
    mapping.columns.map(({ source, target, kind }) => `${source} ${target} ${kind}`),
    [
      'Code new_partnumber string',
      'Name new_name string',
      'Weight new_weight decimal',
      'Made new_recordname string',
      'Made new_made dateonly',
      'Sold new_sold boolean',
    ],
  );
  assert.deepEqual([mapping.conflictMode, mapping.upsertKey], ['upsert', ['new_partnumber']]);
});

test('a request whose reply is lost is not sent again', async (t) => {
  const r = await rig(t, { metadataLagMs: 30_000 });
  const writes = r.onWrite(async (proceed) => {
    await proceed();
    throw new Error('Lost');
  });
  assert.deepEqual((await r.table(await r.create())).names, NAMES);
  assert.equal(writes.length, WRITES);
});

test('a cancelled creation sends nothing more', async (t) => {
  const [r, cancel] = [await rig(t), new AbortController()];
  const writes = r.onWrite((proceed, at) => {
    if (at === 1) cancel.abort();
    return proceed();
  });
  await assert.rejects(r.create({}, { signal: cancel.signal }), /Cancelled/);
  assert.equal(writes.length, 2);
});

test('a key that duplicates have failed is built again once they are gone', async (t) => {
  const r = await rig(t);
  r.onWrite((proceed, at) => (at === WRITES - 1 ? refusal() : proceed()));
  await assert.rejects(r.create());
  const [id] = r.sandbox.seed('new_parts', [{ new_code: '1' }, { new_code: '1' }]);
  const writes = r.onWrite();
  await assert.rejects(r.create(), /could not build the key new_key_part/);

  const table = await new LiveCatalog(r.client).table('new_parts');
  await r.client.gateway.write({ action: 'delete', table, id });
  await r.create();

  assert.deepEqual(writes, ['Keys', 'ReactivateEntityKey']);
  assert.equal((await r.table()).keys[0].status, 'Active');
});

test('the wait for a key has an end', async (t) => {
  const r = await rig(t, { keyStatuses: { new_key_part: 'InProgress' } });
  r.clock.sleep = async () => void (r.clock.time += 10 * 60_000);
  await assert.rejects(r.create(), /waiting for the key.* has not finished after 30/);
});

test('a table that was made from other columns is left alone, even if it appears late', async (t) => {
  const r = await rig(t);
  const { design } = await r.review({ Other: ['x'] });
  await r.create();
  const writes = r.onWrite();
  await assert.rejects(createTable(r.environment, design), /new_part .* exists already/);
  assert.deepEqual(writes, []);
});

test('a failed key is built again, though the cache shows its failure for a while yet', async (t) => {
  const { sandbox, clock, create } = await rig(t);
  await create();
  let mendedAt = Infinity;
  sandbox.hooks.intercept = async ({ url }, proceed) => {
    if (url.endsWith('ReactivateEntityKey')) {
      mendedAt = clock.now() + 30_000;
      return new Response(null, { status: 204 });
    }
    const reply = await proceed();
    const status = clock.now() < mendedAt ? 'Status":"Failed' : 'Status":"Active';
    return new Response((await reply.text()).replaceAll('Status":"Active', status), reply);
  };
  assert.equal(await create(), 'new_parts');
  assert.ok(clock.now() >= mendedAt);
});
