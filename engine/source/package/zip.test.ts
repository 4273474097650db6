import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { assertRefused, read, unlessRefused } from '../source.testing.ts';
import { SHEET_PART, workbookParts, zip } from '../workbook/workbook.testing.ts';

const ROWS = [['Name', 'Id'], ...Array.from({ length: 400 }, (_, id) => [`Row ${id}`, id])];
// The last row is outside the table, so a reader that lost the table would show it.
const PARTS = workbookParts({
  sheets: [{ rows: [...ROWS, ['Below', 0]], tables: [{ name: 'T', ref: 'A1:B401' }] }],
});

for (const options of [{ stored: true }, { zip64: true }, { comment: 'Made by a server' }]) {
  test(`an archive is read with ${JSON.stringify(options)}`, async () => {
    assert.deepEqual((await read(zip(PARTS, options))).grid, ROWS);
  });
}

test('a changed digit is refused, though the XML is still valid', () => {
  const bytes = zip(PARTS, { stored: true });
  bytes.write('8', bytes.indexOf('<v>399') + 3);
  return assertRefused(read(bytes), /is damaged or cut off.*checksum.*fresh copy/);
});

test('a sheet that was cut off before it was packed is refused', () => {
  const xml = PARTS[SHEET_PART]!;
  const cut = xml.slice(0, xml.indexOf('<row r="300"'));
  return assertRefused(read(zip({ ...PARTS, [SHEET_PART]: cut })), /is not valid XML/);
});

for (const lost of [SHEET_PART, 'xl/tables/T.xml', 'xl/workbook.xml']) {
  test(`a workbook without ${lost} is refused`, () => {
    const rest = Object.entries(PARTS).filter(([path]) => path !== lost);
    return assertRefused(read(zip(Object.fromEntries(rest))), /is damaged.*is missing/);
  });
}

test('a workbook cut off anywhere is refused', () => {
  const bytes = zip(PARTS);
  return fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: bytes.length - 1 }), (length) =>
      assertRefused(read(bytes.subarray(0, length), {}, 'a.xlsx'), /cut off|is not a workbook/),
    ),
    { seed: 1, numRuns: 100 },
  );
});

for (const options of [{}, { stored: true }, { zip64: true }]) {
  test(`damaged bytes give a refusal or all the rows, with ${JSON.stringify(options)}`, () => {
    const whole = zip(PARTS, options);
    const place = fc.oneof(
      fc.nat(whole.length - 1),
      // The list of contents is a small part of the file, and no checksum covers it.
      fc.nat(800).map((fromEnd) => whole.length - 1 - fromEnd),
    );
    const damage = fc.tuple(place, fc.nat(3), fc.uint8Array({ maxLength: 3 }));
    return fc.assert(
      fc.asyncProperty(fc.noBias(damage), fc.boolean(), async ([at, lost, added], inPlace) => {
        const rest = whole.subarray(at + (inPlace ? added.length : lost));
        const bytes = Buffer.concat([whole.subarray(0, at), added, rest]);
        const source = await unlessRefused(read(bytes, {}, 'a.xlsx'));
        if (source) assert.deepEqual(source.grid, ROWS);
      }),
      { seed: 1, numRuns: 100 },
    );
  });
}
