import assert from 'node:assert/strict';
import { test } from 'node:test';
import { LosslessNumber } from 'lossless-json';
import { bridgeRig } from '../../hosts/pptb/bridge-rig.testing.ts';
import { connectClient } from '../dataverse/client.ts';
import { LiveCatalog } from '../dataverse/metadata/catalog.ts';
import { engineRig } from '../engine.testing.ts';
import { defaultColumns } from './choose-columns.ts';
import { describeCount } from './records/count.ts';
import { openSelection } from './selection.ts';
import { listViews } from './views.ts';

const BY_NAME = '<attribute name="name"/><order attribute="name"/>';
const CONTACTS = 'name="contact" from="parentcustomerid" to="accountid" alias="c"';

function selecting(rig = engineRig()) {
  const {
    sandbox,
    client = connectClient(rig.environment),
    catalog = new LiveCatalog(client),
  } = rig;
  const select = (request) =>
    openSelection({ entitySet: 'accounts', ...request }, { client, catalog });
  return {
    ...rig,
    select,
    columns: async (request) => (await select(request)).columns.map(({ name }) => name),
    read: async (request) => recordsOf(await select(request)),
    refused: (request, message) =>
      assert.rejects(async () => recordsOf(await select(request)), { code: 'USAGE', message }),
    addView(name, inner, { attributes = '', entitySet = 'userqueries' } = {}) {
      const fetchxml = `<fetch ${attributes}><entity name="account">${inner}</entity></fetch>`;
      return sandbox.seed(entitySet, [{ name, returnedtypecode: 'account', fetchxml }])[0];
    },
  };
}

async function recordsOf(selection) {
  const all = [];
  for await (const records of selection.records()) all.push(...records);
  return all;
}

const names = (records) => records.map(({ fields }) => fields.name);
const contactOf = (lastname, id) => ({
  lastname,
  'parentcustomerid_account@odata.bind': `/accounts(${id})`,
});

function customers() {
  const rig = selecting();
  const [ada] = rig.sandbox.seed('contacts', [
    { lastname: 'Ada', emailaddress1: 'ada@example.com' },
  ]);
  const [c, a] = rig.sandbox.seed('accounts', [
    { name: 'C', address1_city: 'Oslo' },
    { name: 'A', address1_city: 'Bern', 'primarycontactid@odata.bind': `/contacts(${ada})` },
    { name: 'Closed', address1_city: 'Oslo', statecode: 1, statuscode: 2 },
    { name: 'B', address1_city: 'Oslo' },
  ]);
  rig.sandbox.seed('contacts', [contactOf('X', a), contactOf('Y', a), contactOf('Z', c)]);
  return { ...rig, ada, a };
}

test("a view gives its layout's columns, its records and its order, with related columns read-only", async () => {
  const { select, ada } = customers();

  const selection = await select({ view: 'active accounts' });

  const records = await recordsOf(selection);
  const related = selection.columns.at(-1);
  assert.deepEqual(names(records), ['A', 'B', 'C']);
  assert.deepEqual(Object.entries(records[0].fields), [
    ['name', 'A'],
    ['telephone1', null],
    ['address1_city', 'Bern'],
    ['primarycontactid', { table: 'contact', id: ada, name: 'Ada' }],
    ['contact.emailaddress1', 'ada@example.com'],
  ]);
  assert.deepEqual(
    [related.displayName, related.creatable, related.updatable],
    ['Email (Primary Contact)', false, false],
  );
  assert.deepEqual(names(await selection.first(2)), ['A', 'B']);
  assert.equal(describeCount(await selection.count()), '3 records');
});

test("columns replace a view's, and a filter narrows it", async () => {
  const { read, select } = customers();
  const request = { view: 'Active Accounts', columns: ['Name'], filter: "address1_city eq 'Oslo'" };

  assert.deepEqual(
    (await read(request)).map(({ fields }) => fields),
    [{ name: 'B' }, { name: 'C' }],
  );
  assert.deepEqual(await (await select(request)).count(), { count: 2, is: 'exact' });
});

test('a record that a join repeats comes once, with a lookup of the related table by name', async () => {
  const { read, addView, a } = customers();
  addView(
    'With contacts',
    `${BY_NAME}<link-entity ${CONTACTS}><attribute name="parentcustomerid"/></link-entity>`,
  );

  const records = await read({ view: 'With contacts' });

  assert.deepEqual(names(records), ['A', 'C']);
  assert.deepEqual(records[0].fields['c.parentcustomerid'], { table: 'account', id: a, name: 'A' });
});

test('two views of one name are told apart by id, and quick find is no view', async () => {
  const { read, refused, addView, client, catalog } = customers();
  const id = addView('Active Accounts', BY_NAME);

  await refused(
    { view: 'Active Accounts' },
    new RegExp(`2 views named .* \\(system\\), ${id} \\(personal\\)`),
  );
  assert.equal((await read({ view: id })).length, 4);
  const views = await listViews(client, await catalog.table('accounts'));
  assert.deepEqual(
    views.map(({ name }) => name),
    ['Active Accounts', 'Inactive Accounts', 'My Active Accounts', 'Active Accounts'],
  );
});

test("a view's top is kept and told, and one of totals or one that cannot run is refused", async () => {
  const { select, refused, addView } = customers();
  addView('Top', BY_NAME, { attributes: 'top="2"' });
  addView('Totals', '<attribute name="name" aggregate="count" alias="n"/>', {
    attributes: 'aggregate="true"',
  });
  addView('Old', `${BY_NAME}<filter><condition attribute="gone" operator="null"/></filter>`);

  const top = await select({ view: 'Top' });

  assert.deepEqual(names(await recordsOf(top)), ['A', 'B']);
  assert.match(top.warnings.join(), /only its first 2 rows/);
  await refused({ view: 'Totals' }, /shows totals, and not records/);
  await refused({ view: 'Old' }, /cannot run the view "Old": .*gone/);
});

test('what is unknown is refused with the nearest name', async () => {
  const { refused, read } = customers();

  await refused({ entitySet: 'acounts' }, /nearest is "accounts"/);
  await refused({ view: 'Activ Acounts' }, /nearest is "Active Accounts"/);
  await refused(
    { columns: ['nam', 'Main Phone'] },
    /nearest is "name"[^]*logical name is "telephone1"/,
  );
  await refused(
    { filter: "name eq 'a' or contains(adress1_city,'x')" },
    /nearest is "address1_city"/,
  );
  await refused({ filter: 'primarycontactid eq null' }, /"_primarycontactid_value"/);
  await refused({ filter: 'name = 5' }, /Dataverse refused the filter "name = 5"/);
  await refused({ filter: "name eq 'A') or (name eq 'B'" }, /bracket or a quote/);
  await refused({ timeZone: 'berlin' }, /nearest is "Europe\/Berlin"/);
  await refused({ template: true, filter: 'statecode eq 0' }, /takes no filter/);
  assert.deepEqual(await read({ filter: "name eq 'O''Brien (nam eq 1'" }), []);
});

test('the default columns start with the name and hold no plumbing, and an amount has its currency', async () => {
  const { columns } = selecting();

  const usual = await columns({});

  assert.deepEqual(
    [...usual.slice(0, 2), ...usual.slice(-3)],
    ['name', 'accountnumber', 'ownerid', 'statecode', 'statuscode'],
  );
  const plumbing = [
    'accountid',
    'createdon',
    'versionnumber',
    'importsequencenumber',
    'overriddencreatedon',
  ];
  assert.deepEqual(
    usual.filter((name) => plumbing.includes(name)),
    [],
  );
  assert.deepEqual(await columns({ columns: ['revenue', 'name'] }), [
    'revenue',
    'name',
    'transactioncurrencyid',
  ]);
});

test("the default columns leave out a portal user's password hash and a note's file", async () => {
  const table = await selecting().catalog.table('contacts');
  const title = table.columns.find(({ name }) => name === 'jobtitle');
  const others = ['adx_identity_passwordhash', 'documentbody'];
  const columns = [title, ...others.map((name) => ({ ...title, name }))];

  assert.deepEqual(defaultColumns({ ...table, columns }), [title]);
});

test('a template has no records and no read-only column, and gains what is required', async () => {
  const { columns, read } = customers();

  assert.deepEqual(await read({ template: true }), []);
  assert.deepEqual(
    await columns({ entitySet: 'incidents', columns: ['title', 'createdon'], template: true }),
    ['title', 'customerid'],
  );
});

test("the zone is the user's own, and a role that sees only some records is told of", async () => {
  const role = { account: { ReadAccess: 'Basic' }, usersettings: { ReadAccess: 'Global' } };
  const { select } = selecting(bridgeRig({ role, userSettings: { timezonebias: -540 } }));

  const selection = await select({ columns: ['name'] });

  assert.equal(selection.timeZone, 'Asia/Tokyo');
  assert.match(selection.warnings.join(), /sees only their own records of account/);
  assert.equal((await select({ timeZone: 'Europe/Oslo' })).timeZone, 'Europe/Oslo');
});

test('a table that fits a page is read in one request', async () => {
  const { select, sandbox } = customers();
  const selection = await select({});
  sandbox.requests.length = 0;

  assert.equal((await recordsOf(selection)).length, 4);
  assert.equal(sandbox.requests.length, 1);
});

const unsupported = (status) =>
  Response.json({ error: { code: '', message: 'Not supported.' } }, { status });

/** Answers the requests whose address matches with what `reply` makes of the sandbox's answer. */
function answering(sandbox, pattern, reply) {
  sandbox.hooks.intercept = async (request, proceed) =>
    pattern.test(decodeURIComponent(request.url)) ? reply(proceed, request) : proceed();
}

test('records are counted where the server will not count them', async () => {
  const { select, sandbox } = customers();
  for (const reply of [() => unsupported(501), () => Response.json({ value: [] })]) {
    answering(sandbox, /\$count/, reply);
    assert.deepEqual(await (await select({})).count(), { count: 4, is: 'exact' });
  }
});

test('the first records all come when the server gives them in smaller pages', async () => {
  const { select, sandbox } = customers();
  const selection = await select({});
  answering(sandbox, /\$top=3/, (_, { url, headers }) => {
    headers.set('Prefer', 'odata.maxpagesize=2');
    return sandbox.fetch(new Request(url.replace('&$top=3', ''), { headers }));
  });

  assert.equal((await selection.first(3)).length, 3);
});

test('a view is whole where only a next link tells that a short page is not the last', async () => {
  const { read, sandbox } = customers();
  answering(sandbox, /fetchXml=/, async (proceed, { url }) => {
    const { value } = await (await proceed()).json();
    const link = value.length > 2 ? `${url}&$skiptoken=2` : undefined;
    return Response.json({ value: value.slice(0, 2), '@odata.nextLink': link });
  });

  assert.deepEqual(names(await read({ view: 'Active Accounts' })).sort(), ['A', 'B', 'C']);
});

test('a system view needs no table of personal views', async () => {
  const { read, sandbox } = customers();
  answering(sandbox, /userqueries/, () => unsupported(404));

  assert.equal((await read({ view: 'Active Accounts' })).length, 3);
});

test('a view that cannot be sent as FetchXML is run by its id, and never in part', async () => {
  const { read, refused, sandbox, addView } = customers();
  addView('Mine', `${BY_NAME}<link-entity ${CONTACTS}/>`);
  const requests = [{ view: 'Active Accounts' }, { view: 'Mine', columns: ['address1_city'] }];
  const expected = await Promise.all(requests.map(read));

  for (const status of [414, 501]) {
    answering(sandbox, /fetchXml=/, () => unsupported(status));
    assert.deepEqual(await Promise.all(requests.map(read)), expected);
  }
  answering(sandbox, /fetchXml=|savedQuery=/, async (proceed, { url }) =>
    url.includes('fetchXml')
      ? unsupported(501)
      : Response.json({
          ...(await (await proceed()).json()),
          '@Microsoft.Dynamics.CRM.morerecords': true,
        }),
  );
  await refused(requests[0], /cannot run the view "Active Accounts": Not supported/);
});

test('a lookup that comes without its name gets it from its record', async () => {
  const { select, sandbox, a } = customers();
  const selection = await select({
    entitySet: 'contacts',
    columns: ['parentcustomerid', 'ownerid'],
  });
  const [all, first] = [await recordsOf(selection), await selection.first(2)];
  answering(sandbox, /contacts\?/, async (proceed) => {
    const text = await (await proceed()).text();
    return Response.json(
      JSON.parse(text, (key, it) => (key.endsWith('.FormattedValue') ? undefined : it)),
    );
  });

  assert.deepEqual([await recordsOf(selection), await selection.first(2)], [all, first]);
  assert.deepEqual(all[1].fields.parentcustomerid, { table: 'account', id: a, name: 'A' });
});

test('many pages', async (t) => {
  const { sandbox, select, read, addView, api } = selecting();
  const nameOf = (n) =>
    n % 1000 === 7 ? null : `N ${String((n * 7919) % 5501).padStart(4, '0')} <&">`;
  const ids = sandbox.seed(
    'accounts',
    Array.from({ length: 11_000 }, (_, n) => ({
      name: nameOf(n),
      ...(n % 2 && { accountid: crypto.randomUUID() }),
    })),
  );
  const sorted = () =>
    sandbox
      .records('accounts')
      .map(({ name }) => name)
      .sort((a, b) => ((a ?? '') < (b ?? '') ? -1 : 1));

  /** Deletes a record that has been read, once the first page is in. */
  async function readWithDelete(request) {
    const all = [];
    for await (const records of (await select(request)).records()) {
      if (all.length === 0) await api('DELETE', `accounts(${records[0].id})`);
      all.push(...records);
    }
    return all;
  }

  await t.test('are counted and begun without being read', async () => {
    const [whole, some] = [await select({}), await select({ filter: 'statecode eq 0' })];
    sandbox.requests.length = 0;
    assert.equal((await whole.first(3)).length, 3);
    assert.equal(describeCount(await whole.count()), 'about 11,000 records');
    assert.equal(describeCount(await some.count()), '5,000 records or more');
    assert.equal(sandbox.requests.length, 4);
  });

  await t.test('of a view keep a falling order, with empty names last', async () => {
    addView('Falling', '<attribute name="name"/><order attribute="name" descending="true"/>');
    assert.deepEqual(names(await read({ view: 'Falling' })), sorted().reverse());
    assert.ok(
      sandbox.requests.some(({ url }) => decodeURIComponent(url).includes('operator="le"')),
    );
  });

  await t.test('of a view all come when a proxy drops the request for annotations', async () => {
    addView('Plain', '<attribute name="name"/>');
    sandbox.hooks.intercept = (request, proceed) => (request.headers.delete('Prefer'), proceed());
    assert.equal((await read({ view: 'Plain' })).length, 11_000);
    sandbox.hooks.intercept = undefined;
  });

  await t.test('of a table are read in ranges, each record once', async () => {
    const records = await readWithDelete({
      columns: ['name'],
      filter: "name ne 'x' or name eq null",
    });
    assert.deepEqual(records.map(({ id }) => id).sort(), ids.toSorted());
    assert.ok(sandbox.requests.some(({ url }) => url.includes('accountid%20le')));
  });

  await t.test('of a view that gets no cookie lose no record to a delete', async () => {
    const link = `<link-entity ${CONTACTS} link-type="outer"><order attribute="lastname"/></link-entity>`;
    addView('By contact', `<attribute name="name"/>${link}`);
    const records = await readWithDelete({ view: 'By contact' });
    assert.deepEqual([records.length, new Set(records.map(({ id }) => id)).size], [10_999, 10_999]);
  });
});

for (const version of ['1.2.3', '1.2.7']) {
  test(`in ToolBox ${version}, no garbled text or rounded number gets through`, async () => {
    const { sandbox, bridge, read, refused } = selecting(bridgeRig({ version }));
    const texts = Array.from({ length: 40 }, (_, n) => `${n + 10} ${'漢字'.repeat(9)}`);
    const contacts = sandbox.seed(
      'contacts',
      texts.map((text) => ({ lastname: 'L', emailaddress1: text })),
    );
    sandbox.seed(
      'accounts',
      texts.map((name, n) => ({
        name,
        'primarycontactid@odata.bind': `/contacts(${contacts[n]})`,
      })),
    );
    sandbox.seed('accounts', [{ name: 'Round', revenue: 9e13, statecode: 1, statuscode: 2 }]);
    bridge.chunkBytes = 1500;

    const records = await read({ view: 'Active Accounts' });

    assert.deepEqual(names(records), texts);
    assert.deepEqual(
      records.map(({ fields }) => fields['contact.emailaddress1']),
      texts,
    );
    assert.equal((await read({ columns: ['revenue'] })).at(-1).fields.revenue, '90000000000000');
    sandbox.seed('accounts', [{ name: 'Long', revenue: new LosslessNumber('90000000000000.01') }]);
    await refused(
      { columns: ['name', 'revenue'] },
      /"Annual Revenue" of the record "Long" has more digits/,
    );
  });
}
