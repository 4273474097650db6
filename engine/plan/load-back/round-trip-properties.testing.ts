// What must hold of any export. `scripts/check-libreoffice.testing.ts` runs these too.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { LosslessNumber } from 'lossless-json';
import { assertCounts } from '../../../e2e/workspace.testing.ts';
import { ID, roundTrip } from './round-trip.testing.ts';

const AWKWARD_TEXT = [
  ...['007', '1E5', '1-2', 'TRUE', 'NULL', '#N/A', 'Total', '=1+1', '+47 555', '@x', "'quoted"],
  ...['="007"', ' padded ', 'a\r\nb', 'a\rb', 'a\tb', '_x0041_', '\u0001\u001f', '\ufeffx', '😀'],
  ...[
    '12345678901234567890',
    '4.47701E+11',
    '(secured)',
    '-----',
    '<a>&amp;',
    '\ufffe',
    '_x1_',
    '_x005F_x0041_',
    '\u007f\u0085',
    'a\n\rb',
  ],
];
const text = (maxLength) =>
  fc.oneof(
    fc.constantFrom(...AWKWARD_TEXT),
    fc.string({ unit: 'grapheme', minLength: 1, maxLength: maxLength / 10 }),
    fc.string({ unit: 'binary-ascii', minLength: 1, maxLength }),
  );
const decimal = (digits, places) =>
  fc.bigInt(-(10n ** BigInt(digits)), 10n ** BigInt(digits)).map((whole) => {
    const all = String(whole < 0n ? -whole : whole).padStart(places + 1, '0');
    return new LosslessNumber(
      `${whole < 0n ? '-' : ''}${all.slice(0, -places)}.${all.slice(-places)}`,
    );
  });
const instant = fc
  .oneof(
    fc.integer({ min: Date.UTC(1753, 0, 2) / 1000, max: Date.UTC(9999, 11, 29) / 1000 }),
    // Around Excel's first days, and the hour that Berlin has twice.
    ...['1899-12-30', '1900-02-27', '2026-10-24T23:00Z'].map((start) =>
      fc.nat(3 * 86_400).map((seconds) => Date.parse(start) / 1000 + seconds),
    ),
  )
  .map((seconds) => new Date(seconds * 1000).toISOString().replace('.000', ''));

const VALUES = {
  dv_name: text(100),
  dv_notes: text(2000),
  dv_big: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map((it) => new LosslessNumber(String(it))),
  dv_quantity: decimal(9, 2),
  dv_exact: decimal(20, 10),
  dv_ratio: decimal(12, 5),
  dv_price: decimal(15, 4),
  dv_active: fc.boolean(),
  dv_when: instant,
  dv_localday: instant,
  dv_wallclock: instant,
  dv_day: instant.map((it) => it.slice(0, 10)),
  dv_externalid: fc.uuid(),
  dv_priority: fc.constantFrom(1, 2, 3),
  dv_tags: fc.subarray([1, 2, 3, 4], { minLength: 1 }).map(String),
};
const EVERY_COLUMN = [...Object.keys(VALUES), 'dv_categoryid', 'dv_customerid', 'statecode'];

/** For any records, export and load back writes nothing. */
export function writesNothing({ resave, form = 'xlsx', ...runs }) {
  const records = fc.array(fc.record(VALUES, { requiredKeys: [] }), {
    minLength: 20,
    maxLength: 60,
  });
  const zones = fc.constantFrom('UTC', 'Europe/Berlin', 'America/St_Johns', 'Pacific/Auckland');
  const property = fc.asyncProperty(records, zones, async (values, timeZone) => {
    const rig = roundTrip({ resave });
    const categories = rig.sandbox.seed('dv_categories', [{ dv_name: 'A' }, { dv_name: 'A' }, {}]);
    const ids = rig.sandbox.seed('dv_items', values);
    for (const [at, id] of ids.slice(0, 3).entries()) {
      const category = `/dv_categories(${categories[at]})`;
      await rig.api('PATCH', `dv_items(${id})`, { 'dv_CategoryId@odata.bind': category });
    }
    const file = await rig.exportBytes('dv_items', EVERY_COLUMN, { timeZone, form });
    const before = rig.sandbox.records('dv_items');
    assertCounts(await rig.load({ ...file, name: `export.${form}` }), { unchanged: ids.length });
    assert.deepEqual(rig.sandbox.records('dv_items'), before);
  });
  return fc.assert(property, { endOnFailure: true, ...runs });
}

/** By header: the column, and four values, each as the sandbox holds it and as a cell. */
const EDITED = {
  Name: ['dv_name', ['Bolt', 'Nut', '007', '=A1'].map((it) => [it, it])],
  Notes: ['dv_notes', [null, 'one\ntwo', 'NULL', 'x'].map((it) => [it, it])],
  Quantity: ['dv_quantity', [null, 0, 0.1, 1234.56].map((it) => [it, it])],
  Priority: ['dv_priority', [null, 'Low', 'Normal', 'High'].map((it, at) => [at || null, it])],
  When: [
    'dv_when',
    [
      [null, null],
      ['2026-01-15T08:00:07Z', new Date('2026-01-15T09:00:07Z')],
      ['2026-07-15T22:00:00Z', new Date('2026-07-16T00:00:00Z')],
      ['1980-02-29T12:30:59Z', new Date('1980-02-29T13:30:59Z')],
    ],
  ],
};
const HEADERS = Object.keys(EDITED);
const RECORDS = 6;

const edit = fc.record({
  record: fc.nat(RECORDS - 1),
  header: fc.constantFrom(...HEADERS),
  value: fc.nat(3),
});
const round = fc.record({
  ours: fc.array(edit, { maxLength: 10, size: 'max' }),
  theirs: fc.array(edit, { maxLength: 8, size: 'max' }),
  adds: fc.nat(2),
  order: fc.array(fc.nat(), { minLength: 30, maxLength: 30 }),
});

/**
 * For any edits on both sides, over several rounds in one file, no one's edit is lost: it is in the
 * record, or in a row that is reported as a conflict. Rows and columns are shuffled each time.
 */
export function losesNoEdit({ resave, ...runs }) {
  const start = fc.array(fc.tuple(...HEADERS.map(() => fc.nat(3))), {
    minLength: RECORDS,
    maxLength: RECORDS,
  });
  const rounds = fc.array(round, { minLength: 2, maxLength: 3 });
  const property = fc.asyncProperty(start, rounds, async (first, allRounds) => {
    const rig = roundTrip({ resave });
    const stored = (header, value) => ({ [EDITED[header][0]]: EDITED[header][1][value][0] });
    const table = () =>
      first.map((values) => Object.fromEntries(HEADERS.map((it, at) => [it, values[at]])));
    // `agreed` is a cell as it was exported or last written.
    const [agreed, inFile, inDataverse] = [table(), table(), table()];
    const asRecord = (values, at) =>
      Object.assign({ dv_region: `R${at}` }, ...HEADERS.map((it) => stored(it, values[it])));
    const ids = rig.sandbox.seed('dv_items', inDataverse.map(asRecord));
    const names = ['dv_region', ...HEADERS.map((header) => EDITED[header][0])];
    const file = await rig.export('dv_items', names);
    const added = [];

    for (const { ours, theirs, adds, order } of allRounds) {
      for (const { record, header, value } of ours) {
        inFile[record][header] = value;
        file.rows.find((row) => row[ID] === ids[record])[header] = EDITED[header][1][value][1];
      }
      for (const { record, header, value } of theirs) {
        inDataverse[record][header] = value;
        await rig.api('PATCH', `dv_items(${ids[record]})`, stored(header, value));
      }
      for (let left = adds; left > 0; left--) {
        added.push(`S${added.length}`);
        file.rows.push({ Region: added.at(-1), Name: 'Added' });
      }
      const shuffled = (items) =>
        items
          .map((item, at) => [order[at], item])
          .sort(([a], [b]) => a - b)
          .map(([, item]) => item);
      Object.assign(file, { rows: shuffled(file.rows), headers: shuffled(file.headers) });

      const result = await rig.load(file);
      const conflicts = result.errors.map(
        ({ code, conflict, message }) => conflict?.id ?? `${code} ${message}`,
      );
      const expected = [];
      for (const [at, id] of ids.entries()) {
        const [base, mine, other] = [agreed[at], inFile[at], inDataverse[at]];
        const edits = HEADERS.filter((it) => mine[it] !== base[it] && mine[it] !== other[it]);
        if (edits.some((it) => other[it] !== base[it])) expected.push(id);
        else if (conflicts.includes(id) && edits.every((it) => mine[it] === table()[at][it])) {
          // Many edits taken back at once may be another copy of the export, so they are asked about.
          expected.push(id);
        } else for (const it of edits) base[it] = other[it] = mine[it];
      }
      assert.deepEqual(conflicts.sort(), expected.sort());
      const held = rig.held('dv_items', ...names).map((values) => values.map(String));
      assert.deepEqual(
        held.slice(0, RECORDS),
        inDataverse.map(asRecord).map((it) => Object.values(it).map(String)),
      );
      assert.deepEqual(
        held.slice(RECORDS).map(([region]) => region),
        added,
      );
    }
  });
  return fc.assert(property, { endOnFailure: true, ...runs });
}
