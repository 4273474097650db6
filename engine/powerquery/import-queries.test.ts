import assert from 'node:assert/strict';
import { test } from 'node:test';
import { checkStructure } from '../mapping/check-mapping.ts';
import { parseMapping } from '../mapping/parse-mapping.ts';
import { findQuery, importQueries, isUsable, loadedQueries } from './import-queries.ts';
import { connect, loadInto, templateOf } from './powerquery.testing.ts';

async function imported(People, options = {}) {
  const environmentUrl = 'https://org.crm.dynamics.com';
  const template = await templateOf({ People });
  const [one] = await importQueries(template, ['People'], { environmentUrl, ...options });
  assert.ok(one);
  const columns = one.mapping.columns.map(({ treatEmptyAsNull, ...column }) => {
    assert.ok(treatEmptyAsNull);
    return Object.values(column).join(' ');
  });
  return { ...one, columns, said: one.notes.join('\n') };
}

test('with no environment to ask, fields are taken at their word and the key is left to choose', async () => {
  const fields = { LastName: 'Surname', birthdate: ['Born', 'DateOnly'], a: ['A', 'New'], b: null };
  const { mapping, columns, said } = await imported({
    ...loadInto('contacts', fields, 'dv_emailkey'),
    DeleteExistingDataOnLoad: true,
  });

  assert.deepEqual(columns, ['Surname lastname string', 'Born birthdate dateonly', 'A a string']);
  assert.equal(parseMapping(mapping).conflictMode, 'upsert');
  assert.match(said, /upserts on "dv_emailkey".* Choose the columns to match on/);
  assert.match(mapping.description ?? '', /DeleteExistingDataOnLoad/);
});

test('a query with no field mappings is not usable, and says why', async () => {
  const one = await imported({ LoadEnabled: true });
  assert.equal(isUsable(one), false);
  assert.match(one.said, /names no Dataverse table\.\n.*no field mappings/);
});

test('queries with field mappings come first, and those that do not load are left out', async () => {
  const mapped = await templateOf({ 'Sales 2024': loadInto('account', { name: 'Name' }) });
  assert.deepEqual(loadedQueries(mapped), ['Sales 2024', 'People']);
  assert.deepEqual(loadedQueries(await templateOf({ People: { LoadEnabled: false } })), [
    'Sales 2024',
  ]);
  assert.equal(findQuery(mapped, 'people'), 'People');
  assert.throws(() => findQuery(mapped, 'Staff'), /Its queries: "People".*"Sales 2024"/);
});

test('with metadata', async (t) => {
  const { catalog } = await connect(t);
  const into = (table, fields, key = undefined) =>
    imported(loadInto(table, fields, key), { catalog });

  await t.test('kinds, lookups and the key come from the table', async () => {
    const { mapping, columns, notes } = await into(
      'contact',
      {
        EMailAddress1: 'Email',
        statecode: ['State', 'Integer'],
        'parentcustomerid.accountnumber': 'Account',
      },
      'dv_EmailKey',
    );
    assert.deepEqual(columns, [
      'Email emailaddress1 string',
      'State statecode state',
      'Account parentcustomerid_account lookup accounts alternateKey accountnumber',
    ]);
    const { targetEntitySet, conflictMode, upsertKey } = parseMapping(mapping);
    assert.deepEqual(
      [targetEntitySet, conflictMode, upsertKey, notes],
      ['contacts', 'upsert', ['emailaddress1'], []],
    );
  });

  await t.test(
    'a lookup by a column that is no key matches text, and one by id binds',
    async () => {
      const by = async (key) => (await into('dv_item', { [`dv_CategoryId.${key}`]: 'C' })).columns;
      assert.deepEqual(await by('dv_name'), ['C dv_CategoryId lookup dv_categories text dv_name']);
      assert.deepEqual(await by('dv_categoryid'), ['C dv_CategoryId lookup dv_categories guid']);
    },
  );

  await t.test('what cannot be carried over is left out, with the reason', async () => {
    const cases = [
      [{ gone: 'A' }, /"A" was left out: contact has no column "gone"/],
      [{ modifiedon: 'A' }, /cannot write modifiedon/],
      [{ 'lastname.x': 'A' }, /as a lookup, which lastname is not/],
      [{ parentcustomerid: 'A' }, /several tables/],
      [{ 'parentcustomerid.telephone1': 'A' }, /several tables/],
      [{ 'parentcustomerid.gone': 'A' }, /no table that parentcustomerid points at has "gone"/],
      [{ 'ownerid.a': 'A', 'ownerid.b': 'B' }, /"A" and "B" was left out: .* not from 2/],
    ];
    for (const [fields, reason] of cases) {
      const { columns, said } = await into('contact', fields);
      assert.deepEqual(columns, []);
      assert.match(said, reason as RegExp);
    }
  });

  await t.test('a key that is lost leaves a mapping that cannot run, and no insert', async () => {
    const cases = [
      ['contact', 'dv_emailkey', /nothing fills its emailaddress1/],
      ['contact', 'gone', /not a key of contact/],
      ['contact', 7, /key cannot be read/],
      ['contct', 'dv_emailkey', /no table "contct".*"contact"/],
    ];
    for (const [table, key, reason] of cases) {
      const { mapping, said } = await into(table, { lastname: 'Surname' }, key);
      assert.throws(() => checkStructure(mapping), /requires at least one upsertKey/);
      assert.match(said, reason as RegExp);
      assert.match(said, /Choose the columns to match on/);
    }
  });
});
