import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import exceljs from 'exceljs';
import fc from 'fast-check';
import { Refusal } from '../refusal.ts';
import { assertRefused } from '../source/source.testing.ts';
import { readDataMashup } from './data-mashup.ts';
import { loadedQueries } from './import-queries.ts';
import {
  M,
  mashupBytes,
  partsOf,
  templateOf,
  workbookAround,
  zipOf,
} from './powerquery.testing.ts';
import { writeQueryWorkbook } from './query-workbook.ts';
import { tableOf, writeTemplate } from './template.ts';
import { readWorkbookQueries } from './workbook-queries.ts';

const read = (bytes) => readWorkbookQueries('book.xlsx', new Blob([bytes]));
const ITEMS = {
  People: { FillEnabled: 'l0' },
  'Sales%202024': { FillEnabled: 'l1', FillTarget: 'sRenamed' },
  'Sales%202024/Source': {},
};

for (const encoding of ['utf16le', 'utf8'] as const) {
  test(`queries are found in an item in ${encoding}, with the tables that they fill`, async () => {
    const bytes = await workbookAround(await mashupBytes(M, ITEMS), encoding);
    const { template, part, warnings } = await read(bytes);

    assert.deepEqual([template.m, part, warnings], [M, 'customXml/item2.xml', []]);
    assert.equal(template.settings.DocumentLocale, 'nb-NO');
    assert.deepEqual(loadedQueries(template), ['Sales 2024']);
    assert.equal(tableOf(template, 'Sales 2024'), 'Renamed');
  });
}

test('a file without queries is refused, though it once had some', async () => {
  const emptied = await workbookAround(await mashupBytes('section Section1;'));
  for (const bytes of [emptied, await zipOf({ 'xl/workbook.xml': '<workbook />' }), 'a,b\n1,2']) {
    await assertRefused(read(bytes), /"book\.xlsx" holds no Power Query queries/);
  }
});

test('a later version of the format warns, and a cut or garbled one is refused', async () => {
  const mashup = await mashupBytes();
  await assertRefused(
    read(await workbookAround(mashup.subarray(0, 50))),
    /DataMashup is truncated/,
  );
  const garbled = await zipOf({ 'customXml/item1.xml': '<DataMashup>?</DataMashup>' });
  await assertRefused(read(garbled), /does not hold base64/);
  mashup[0] = 2;
  assert.match((await read(await workbookAround(mashup))).warnings.join(), /version 2/);
});

test('damaged bytes give a clear refusal, or the very same M text', async () => {
  const whole = await mashupBytes(M, ITEMS);
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 0xff, 0x25));
  const changes = fc.array(fc.tuple(fc.nat(whole.length - 1), byte), { maxLength: 3 });
  const length = fc.oneof(fc.constant(whole.length), fc.nat(whole.length));
  const seen = { read: 0, refused: 0 };
  await fc.assert(
    fc.asyncProperty(changes, length, async (list, kept) => {
      const bytes = Uint8Array.from(whole);
      for (const [at, value] of list) bytes[at] = value;
      const outcome = await readDataMashup('book.xlsx', bytes.slice(0, kept)).catch((e) => e);
      seen[outcome instanceof Error ? 'refused' : 'read']++;
      if (!(outcome instanceof Error)) return assert.equal(outcome.m, M);
      assert.ok(outcome instanceof Refusal, outcome.stack);
      assert.match(outcome.message, /"book\.xlsx" (are damaged: .+ Get a fresh copy|has .+ limit)/);
    }),
    { seed: 1, numRuns: 200 },
  );
  assert.ok(seen.read > 50 && seen.refused > 50, JSON.stringify(seen));
});

test("template to workbook to template keeps the M text's hash", async () => {
  const hash = (data) => createHash('sha256').update(data).digest('hex');
  // Long enough for a surrogate pair to straddle the pieces in which text is packed.
  const long = `${M}shared #"a/b <&> ""100%"" #(D800)" = "${'x😀'.repeat(20_000)}";`;
  for (const m of [M, `\uFEFF${long}`]) {
    const template = await templateOf([], { 'MashupDocument.pq': Buffer.from(m) });
    const back = await read(await writeQueryWorkbook(template));

    assert.deepEqual(back.warnings, []);
    const parts = await partsOf(await writeTemplate(back.template));
    assert.equal(hash(parts['MashupDocument.pq']), hash(m));
  }
});

test('a written workbook opens in another reader, and settings cannot break its XML', async () => {
  const settings = {
    DocumentLocale: '</Culture>',
    QueriesMetadata: [{ QueryName: 'People', LastKnownResultTypeName: '"><' }],
  };
  const template = await templateOf([], { 'MashupMetadata.json': JSON.stringify(settings) });
  const bytes = await writeQueryWorkbook(template);

  const book = await new exceljs.Workbook().xlsx.load(bytes.buffer);
  assert.equal(book.worksheets[0]?.name, 'Sheet1');
  const back = await read(bytes);
  assert.deepEqual([back.warnings, back.template.settings.DocumentLocale], [[], 'en-US']);
});
