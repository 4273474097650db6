import assert from 'node:assert/strict';
import { copyFile } from 'node:fs/promises';
import { test } from 'node:test';
import { byCode, CODE, column, MAPPING, numbered, pick, workspace } from './workspace.testing.ts';

const copyExample = (w, name) =>
  copyFile(new URL(`../examples/${name}`, import.meta.url), w.path(name));

test('demo loads the example, in which only the planted rows fail', async (t) => {
  const w = await workspace(t);
  Object.assign(w.env, { TMPDIR: w.folder, TEMP: w.folder });
  const { code, stdout } = await w.dvload('demo', '--exit');
  assert.equal(code, 0, stdout);
  assert.match(stdout, /60 to create.*60 created, 0 updated, 3 failed.*60 unchanged/s);
  assert.match(stdout, /holds 20 accounts.*holds 60 contacts/s);
});

test('sandbox prints its address and token, and the example loads into it', async (t) => {
  const w = await workspace(t);
  const sandbox = w.start('sandbox', '--port', '0', '--json');
  const { url, token } = JSON.parse((await sandbox.printed('stdout', /.*\n/))[0]);
  w.env.DVLOAD_ACCESS_TOKEN = token;
  await Promise.all(['customers.xlsx', 'accounts.dvmap.json'].map((name) => copyExample(w, name)));
  await w.dvload('run', 'accounts.dvmap.json', '-w', 'customers.xlsx', '--env', url);

  const query = "accounts?$select=name,address1_postalcode&$filter=accountnumber eq 'AC-1002'";
  const headers = { Authorization: `Bearer ${token}` };
  const { value } = await (await fetch(`${url}/api/data/v9.2/${query}`, { headers })).json();
  assert.deepEqual([value[0].name, value[0].address1_postalcode], ['Bäckerei Sonnenkorn', '01067']);

  const busy = await w.dvload('sandbox', '--port', new URL(url).port);
  assert.equal(busy.code, 1);
  assert.match(busy.stderr, /is in use.*--port/);
});

test('init suggests columns and lookups, and no key that has a blank, in a mapping that runs', async (t) => {
  const w = await workspace(t);
  await copyExample(w, 'customers.xlsx');
  const [account] = w.sandbox.seed('accounts', [{ name: 'Blue Heron Freight' }]);
  const args = ['-w', 'customers.xlsx', '--table', 'Contacts', '--entity', 'contacts'];
  const init = () => w.dvload('init', ...args, '--env', w.url, '-o', MAPPING);
  const { code, stderr } = await init();
  assert.equal(code, 0);
  assert.match(stderr, /"Planted fault" names no column/);
  assert.match(stderr, /"Email" is not used as the key: it has no value in row \d+/);

  const mapping = JSON.parse(await w.read(MAPPING));
  assert.deepEqual(pick(mapping, 'sourceTable', 'conflictMode', 'upsertKey'), {
    sourceTable: 'Contacts',
    conflictMode: 'insert',
    upsertKey: undefined,
  });
  await w.run('customers.xlsx');
  const names = ['emailaddress1', 'firstname', 'birthdate', '_parentcustomerid_value'];
  assert.deepEqual(w.held('contacts', ...names)[1], [
    'chloe.costa@example.com',
    'Chloé',
    '1975-03-16',
    account,
  ]);

  const again = await init();
  assert.equal(again.code, 2);
  assert.match(again.stderr, /exists already/);
});

test('validate checks the mapping, and with -w the cells, without writing', async (t) => {
  const w = await workspace(t);
  const writes = w.countWrites();
  const columns = [CODE, column('Name', 'dv_number', 'integer')];
  await w.mapping(byCode('dv_items', 'upsert', { columns, skipWhenUnchanged: true }));
  await w.csv([...numbered(1), { Code: 'B', Name: '5' }]);

  const fits = await w.dvload('validate', MAPPING);
  assert.equal(fits.code, 0);
  assert.match(fits.stderr, /Unknown field "skipWhenUnchanged".*"skipUnchanged"/);

  for (const flags of [[], ['--no-remote']]) {
    const { code, stdout } = await w.dvload('validate', MAPPING, '-w', 'rows.csv', ...flags);
    assert.equal(code, 1);
    assert.match(stdout, /Row 2, Name: "Item 0" is not a number/);
  }

  await w.mapping(byCode('dv_itemz', 'upsert'));
  assert.equal((await w.dvload('validate', MAPPING)).code, 2);
  const requests = w.sandbox.requests.length;
  assert.equal((await w.dvload('validate', MAPPING, '--no-remote')).code, 0);
  assert.deepEqual([w.sandbox.requests.length, writes], [requests, []]);
});

test('inspect --json gives the tables, the headers and the first rows', async (t) => {
  const w = await workspace(t);
  await w.workbook([
    { Code: '007', Day: new Date('2026-04-03T00:00:00Z'), Amount: 1.5, Fault: { error: '#N/A' } },
    { Code: 'B' },
  ]);
  const { json } = await w.dvload('inspect', 'rows.xlsx', '--rows', '1', '--json');
  assert.deepEqual(pick(json, 'tables', 'table', 'sheet', 'headers', 'rowCount', 'rows'), {
    tables: [],
    table: null,
    sheet: 'Rows',
    headers: ['Code', 'Day', 'Amount', 'Fault'],
    rowCount: 2,
    rows: [['007', '2026-04-03T00:00:00.000Z', 1.5, { error: '#N/A' }]],
  });
});

test("init reads an old system's headers, and lists the columns that are left", async (t) => {
  const w = await workspace(t);
  const row = (name, Parent, Owner) => ({
    'Account No': name,
    'Company Name': name,
    'Parent Account': Parent,
    Owner,
    'Created On': '2020-01-31',
  });
  await w.csv([row('A', 'B', 'Sandbox Salesperson'), row('B', '', 'Sandbox Team')]);
  const args = ['-w', 'rows.csv', '--entity', 'accounts', '--env', w.url, '-o', MAPPING];
  const { stdout, stderr } = await w.dvload('init', ...args);
  assert.match(stderr, /^Warning: "Created On" is not mapped.*\(overriddencreatedon\)\.\n$/);
  assert.match(stdout, /^ +overriddencreatedon +datetime +Record Created On$/m);

  assert.equal((await w.run('rows.csv')).json.created, 2);
  const [[, parent, user], [, , team]] = w.held(
    'accounts',
    'name',
    '_parentaccountid_value',
    '_ownerid_value',
  );
  assert.deepEqual(
    [parent, user, team],
    [
      w.held('accounts', 'name', 'accountid')[1][1],
      w.held('systemusers', 'fullname', 'systemuserid')[1][1],
      w.sandbox.records('teams')[0].teamid,
    ],
  );
});
