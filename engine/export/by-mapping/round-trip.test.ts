// For any records and mapping: the export loads back with no change, and copies the records.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { LosslessNumber } from 'lossless-json';
import { byKey, column, exportingRig } from './by-mapping.testing.ts';

const RUNS = { seed: 18, numRuns: 8, endOnFailure: true };

const AWKWARD = [
  ...['=1+1', '-5', '+47 1', '@a', '\tx', '007', '1E5', '1-2', 'TRUE', '12345678901234567890'],
  ...['NULL', '\\N', 'null', 'n/a', '#N/A', '4.47701E+11', '="x"', '="x"&""', ' ', ' a ', '---'],
  ...['Total', 'Grand Total', 'Subtotal', '(3 rows affected)', 'Printed 1 March', 'Code', 'Name'],
  ...['a,b', 'a;b', 'a\tb', '"a" b', 'a\nb', 'a\r\nb', 'Zoë', 'Ã©', '日本', '😀', 'NO', 'Norge'],
];
const text = fc.oneof(
  { arbitrary: fc.constantFrom(...AWKWARD), weight: 3 },
  fc.string({ unit: fc.constantFrom(...'ab1 ="&,;\né'), minLength: 1, maxLength: 6 }),
);
const maybe = (arbitrary) => fc.option(arbitrary, { freq: 3 });
const choose = (...values) => fc.constantFrom(...values);
const decimal = (places, most) =>
  fc.oneof(
    choose(1.234, 1.25, 750, 0, -1.005, 1000).map((it) => Number(it.toFixed(places))),
    fc.integer({ min: -most, max: most }).map((it) => Number(`${it}e-${places}`)),
  );
const instant = fc
  .oneof(
    // Both times that clocks in Berlin showed 02:30, midnight there, and the edges of Excel's days.
    choose('2026-10-25T00:30Z', '2026-10-25T01:30Z', '2026-04-02T22:00Z', '2026-04-03T00:00Z'),
    choose('1899-12-31T10:00Z', '1900-02-28T00:00Z', '1753-01-02T00:00Z', '9999-12-30T00:00Z'),
    fc.integer({ min: -2e9, max: 2e9 }).map((seconds) => seconds * 1000),
  )
  .map((time) => new Date(time).toISOString().replace('.000', ''));
const index = fc.nat(20);

const VALUES = {
  dv_name: text,
  dv_notes: fc.oneof(text, choose(`- ${'long '.repeat(60)}`)),
  dv_number: fc.integer({ min: -2, max: 6 }),
  dv_big: choose('9223372036854775807', '-1234567890123456', '1000000000000000', '5'),
  dv_quantity: decimal(2, 2e9),
  dv_exact: fc.oneof(decimal(3, 1e6), choose('99999999999.1234567891')),
  dv_ratio: decimal(5, 1e8),
  dv_price: decimal(4, 1e8).map(Math.abs),
  dv_active: fc.boolean(),
  dv_when: instant,
  dv_localday: instant,
  dv_wallclock: instant,
  dv_day: instant.map((it) => it.slice(0, 10)),
  dv_externalid: fc.uuid(),
  dv_priority: choose(1, 2, 3),
  dv_tags: fc.subarray([1, 2, 3, 4], { minLength: 1 }).map(String),
};
const item = fc.record({
  values: fc.record(
    Object.fromEntries(Object.entries(VALUES).map(([name, it]) => [name, maybe(it)])),
  ),
  status: choose(1, 1, 100000001, 2, 100000002),
  parent: maybe(index),
  category: maybe(index),
  customer: maybe(choose('account', 'contact')),
});
const codes = (most) =>
  fc.uniqueArray(
    text.filter((it) => it.trim() !== ''),
    {
      minLength: 1,
      maxLength: most,
      selector: (it) => it.trim().normalize('NFD').replace(/\p{M}/gu, '').toLowerCase(),
    },
  );
const world = fc.record({
  codes: codes(8),
  categories: codes(3),
  items: fc.array(item, { minLength: 8, maxLength: 8 }),
});

const textSettings = fc.record(
  {
    readAsStored: fc.boolean(),
    valueMap: choose({ NO: 'Norge', 'n/a': null }, { '': 'Total', '007': '#N/A' }),
  },
  { requiredKeys: [] },
);
const format = choose(undefined, 'dd/MM/yyyy', 'M/d/yy h:mm:ss tt', 'ddd d MMMM yyyy HH:mm:ss zzz');
const dated = (header, target, ...kinds) =>
  fc
    .tuple(choose(...kinds), format)
    .map(([kind, format]) => [column(header, target, kind, { format })]);
const one = (...columns) => choose(...columns.map((it) => [it].flat()));
const COLUMNS = [
  textSettings.map((more) => [column('Name', 'dv_name', 'string', more)]),
  textSettings.map((more) => [column('=Notes', 'dv_notes', 'memo', more)]),
  one(column('Number', 'dv_number', 'integer')),
  one(column('Big', 'dv_big', 'integer')),
  one(
    column('Quantity', 'dv_quantity', 'decimal'),
    column('Quantity', 'dv_quantity', 'integer', { rounding: 'nearest' }),
  ),
  one(
    column('Exact', 'dv_exact', 'decimal'),
    column('Exact', 'dv_exact', 'decimal', { locale: 'fr-CH' }),
  ),
  one(
    ...[undefined, 'points', 'fraction'].map((percent) =>
      column('Ratio', 'dv_ratio', 'double', { percent }),
    ),
  ),
  one(column('Price', 'dv_price', 'money')),
  one(
    column('On', 'dv_active', 'boolean'),
    column('On', 'dv_active', 'boolean', { optionMap: { Ja: 1, true: 0 } }),
  ),
  dated('When', 'dv_when', 'datetime', 'dateonly'),
  dated('Local day', 'dv_localday', 'dateonly'),
  dated('Clock', 'dv_wallclock', 'datetime'),
  dated('Day', 'dv_day', 'dateonly'),
  one(column('External', 'dv_externalid', 'uniqueidentifier')),
  one(
    column('Priority', 'dv_priority', 'choice'),
    column('Priority', 'dv_priority', 'integer'),
    column('Priority', 'dv_priority', 'choice', { optionMap: { 3: 1, NULL: 2 } }),
  ),
  one(
    column('Tags', 'dv_tags', 'multichoice'),
    column('Tags', 'dv_tags', 'multichoice', { optionMap: { 'a;b': 1, a: 2, b: 3 } }),
  ),
  one(column('Status', 'statuscode', 'status')),
  one(byKey('Parent', 'dv_parentid', 'dv_items', 'dv_code')),
  one(
    byKey('Category', 'dv_categoryid', 'dv_categories', 'dv_code', {
      lookupResolution: 'alternateKey',
    }),
    byKey('Category', 'dv_categoryid', 'dv_categories', undefined, { lookupResolution: 'guid' }),
  ),
  one(
    byKey('Customer', 'dv_customerid', 'accounts', 'name', {
      alsoBindTo: [{ bindEntitySet: 'contacts', keyAttribute: 'lastname' }],
    }),
    [
      byKey('Account', 'dv_CustomerId_account', 'accounts', 'name'),
      byKey('Contact', 'dv_CustomerId_contact', 'contacts', 'lastname'),
    ],
  ),
  one(column('Id', 'dv_itemid', 'uniqueidentifier')),
];
const anyMapping = fc
  .record({
    // Few columns make rows that look like totals.
    columns: fc
      .oneof(fc.subarray(COLUMNS), fc.subarray(COLUMNS, { maxLength: 3 }), choose(COLUMNS))
      .chain((some) => fc.tuple(...some)),
    settings: fc.record(
      {
        locale: choose('de-DE', 'en-US', 'fr-FR'),
        timeZone: choose('Europe/Berlin', 'America/St_Johns'),
        delimiter: choose(';', '\t', '|'),
        encoding: choose('windows-1252', 'utf-16le', 'shift_jis'),
        blankValues: choose([], ['NULL', 'n/a']),
        headerRow: choose(1, 3),
        lastRow: choose(-1, -3),
        wholeSheet: fc.boolean(),
      },
      { requiredKeys: [] },
    ),
  })
  .map(({ columns, settings }) => ({
    ...{ targetEntitySet: 'dv_items', conflictMode: 'upsert', upsertKey: ['dv_code'] },
    ...{ skipUnchanged: true, ...settings },
    columns: [column('Code', 'dv_code'), ...columns.flat()],
  }));

const idOf = (series, at) => `0000000${series}-0000-4000-8000-${String(at).padStart(12, '0')}`;

/** The records that lookups point at, which both environments have. */
function withTargets({ categories }, timezonebias) {
  const rig = exportingRig({ userSettings: { timezonebias } });
  rig.seed(
    'dv_categories',
    categories.map((dv_code, at) => ({ dv_code, dv_categoryid: idOf(1, at) })),
  );
  rig.seed('accounts', [{ name: '=Contoso', accountid: idOf(2, 0) }]);
  rig.seed('contacts', [{ lastname: 'NULL', contactid: idOf(3, 0) }]);
  return rig;
}

function bodyOf({ values, status, parent, category, customer }, at, { codes, categories }) {
  const exact = (name) =>
    typeof values[name] === 'string' && { [name]: new LosslessNumber(values[name]) };
  return {
    ...{ ...values, ...exact('dv_big'), ...exact('dv_exact') },
    ...{ dv_itemid: idOf(4, at), dv_code: codes[at] },
    ...{ statuscode: status, statecode: status === 2 || status === 100000002 ? 1 : 0 },
    ...(parent !== null &&
      at > 0 && { 'dv_ParentId@odata.bind': `/dv_items(${idOf(4, parent % at)})` }),
    ...(category !== null && {
      'dv_CategoryId@odata.bind': `/dv_categories(${idOf(1, category % categories.length)})`,
    }),
    ...(customer && {
      [`dv_CustomerId_${customer}@odata.bind`]: `/${customer}s(${idOf(customer === 'account' ? 2 : 3, 0)})`,
    }),
  };
}

/** The mapped values by code, read from the sandbox itself. A parent is known by its code. */
function mappedValues({ sandbox }, { columns }) {
  const records = sandbox.records('dv_items');
  const codeOf = (id) => records.find(({ dv_itemid }) => dv_itemid === id)?.dv_code;
  const valueIn = (record, { target, kind }) => {
    if (kind !== 'lookup') return record[target];
    const id = record[`_${target.toLowerCase().replace(/_(account|contact)$/, '')}_value`];
    return target === 'dv_parentid' ? codeOf(id) : id;
  };
  return Object.fromEntries(
    records.map((it) => [it.dv_code, columns.map((mapped) => valueIn(it, mapped))]),
  );
}

for (const file of ['rows.csv', 'rows.xlsx']) {
  test(`${file} loads back with no change, and copies its records`, async () => {
    const property = fc.asyncProperty(
      world,
      anyMapping,
      choose(0, 300),
      async (given, mapping, bias) => {
        const [from, to] = [withTargets(given, bias), withTargets(given, bias)];
        const total = given.codes.length;
        // The table keeps these pairs unique.
        const pairs = given.items.map(
          ({ category, values }) =>
            category !== null &&
            values.dv_day &&
            `${category % given.categories.length} ${values.dv_day}`,
        );
        fc.pre(new Set(pairs.filter(Boolean)).size === pairs.filter(Boolean).length);
        from.seed(
          'dv_items',
          given.items.slice(0, total).map((it, at) => bodyOf(it, at, given)),
        );

        const written = await from.exported(mapping, file);
        const back = await from.load(mapping, written);
        assert.deepEqual([back.errors, back.total, back.unchanged], [[], total, total]);
        const copied = await to.load(mapping, written);
        assert.deepEqual([copied.errors, copied.created], [[], total]);
        assert.deepEqual(mappedValues(to, mapping), mappedValues(from, mapping));
        if (file.endsWith('.csv'))
          assert.deepEqual((await to.exported(mapping)).bytes, written.bytes);
      },
    );
    await fc.assert(property, RUNS);
  });
}
