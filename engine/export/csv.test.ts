import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import type { Cell } from '../source/cell.ts';
import { openSourceFile } from '../source/source-file.ts';
import { createCellReader } from '../values/cell-reader.ts';
import { asWritten, writeCsv } from './csv.ts';

const readText = createCellReader({
  kind: 'memo',
  timeZone: 'UTC',
  convention: {},
  column: {
    ...{ type: 'memo', maxLength: 1_048_576, name: 'notes', displayName: 'Notes' },
    ...{ creatable: true, updatable: true, required: 'none', hasDefault: false },
  },
});

async function csvOf(headers: string[], rows: Cell[][]): Promise<Buffer<ArrayBuffer>> {
  async function* blocks(): AsyncGenerator<Cell[][]> {
    yield await Promise.resolve(rows.map((cells) => cells.map(asWritten)));
  }
  const pieces: Uint8Array[] = [];
  for await (const piece of writeCsv(headers, blocks())) pieces.push(piece);
  return Buffer.concat(pieces);
}

async function loadedBack(texts: readonly string[]): Promise<unknown[]> {
  const headers = ['Code', '=Text', 'Kind'];
  const rows = texts.map((text, at) => [`row-${at}`, text, 'note']);
  const file = await openSourceFile('texts.csv', new Blob([await csvOf(headers, rows)]));
  const source = await file.open({ expectedHeaders: headers });
  assert.deepEqual(source.headers, headers);
  const read: unknown[] = [];
  for await (const block of source.rows()) {
    for (const { cells } of block) {
      const reading = readText(cells[1] ?? null);
      read.push(reading.kind === 'value' ? reading.value : reading);
    }
  }
  return read;
}

const CHANGED = [
  ...['=1+1', '+47 555', '-x', '@SUM(A1)', '\tTab', '\rReturn', ' =1+1', '＝1+1', '="007"', "'a"],
  ...['007', '1E5', '1-2', '1/2', '3 PM', 'MARCH1', '1. Mai', '15%', '$5', '(5)', ' 12 ', '5 kr'],
  ...['TRUE', 'falsch', '12345678901234567890', '2026-01-31T09:00:00Z', '2026年4月3日'],
];
const MISREAD = ['#N/A', '#WERT!', '4.47701E+11', ' ', '\n'];

test('text that Excel would run or convert is written as a string', () => {
  for (const text of CHANGED) assert.equal(asWritten(text), `="${text.replaceAll('"', '""')}"`);
  for (const text of MISREAD) assert.equal(asWritten(text), `="${text}"&""`);
});

test('ordinary text is written as it is', () => {
  const id = '00000000-0000-0000-0000-0000000000e1';
  for (const text of ['Zoë', 'ACC-001', 'A1', 'E5', 'Room 5', 'May', 'a@b.no', '5 Elm St', id]) {
    assert.equal(asWritten(text), text);
  }
});

test('text that is too long for a formula is no formula', () => {
  assert.match(asWritten('='.repeat(255)) ?? '', /^="/);
  assert.match(asWritten('='.repeat(256)) ?? '', /^ ="/);
});

test('numbers and dates stay such, unless Excel would drop digits', async () => {
  const cells = [-5.25, 1e-7, 123456789012, new Date('2026-01-31T09:05:00Z'), true, null];
  assert.equal(
    (await csvOf([...'abcdef'], [cells])).toString(),
    '\ufeffa,b,c,d,e,f\r\n-5.25,0.0000001,"=""123456789012""",2026-01-31 09:05:00,true,\r\n',
  );
});

test('any text loads back unchanged', async () => {
  const long = [`- "a"\n`.repeat(100_000), '1'.repeat(300)];
  const known = [...CHANGED, ...MISREAD, '="a"&""', ' ="a" ', 'a\r\nb', '"a"', ' a ', ...long];
  assert.deepEqual(await loadedBack(known), known);

  const unit = fc.constantFrom(...'="&\' ,;\t\r\n-+@#1e.aé😀', '="', '"&""', '#N/A');
  const texts = fc.sample(fc.string({ unit, minLength: 1 }), { seed: 18, numRuns: 3000 });
  assert.deepEqual(await loadedBack(texts), texts);
});
