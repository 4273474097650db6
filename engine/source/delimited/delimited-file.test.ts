import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { assertRefused, read, unlessRefused } from '../source.testing.ts';
import { isBlank } from '../cell.ts';

const GRID = [
  ['Name', 'City'],
  ['Ann', 'Oslo'],
  ['Bo', 'Rome'],
];

for (const [name, [text, delimiter]] of Object.entries({
  commas: ['Name,City\nAnn,Oslo\nBo,Rome\n', ','],
  semicolons: ['Name;City\nAnn;Oslo\nBo;Rome\n', ';'],
  tabs: ['Name\tCity\nAnn\tOslo\nBo\tRome\n', '\t'],
  pipes: ['Name|City\nAnn|Oslo\nBo|Rome\n', '|'],
  'a sep= line': ['sep=^\r\nName^City\nAnn^Oslo\nBo^Rome', '^'],
  'a sep= line after a mark': ['\uFEFF"sep=;"\nName;City\nAnn;Oslo\nBo;Rome', ';'],
  'CR LF': ['Name,City\r\nAnn,Oslo\r\nBo,Rome\r\n', ','],
  'CR alone': ['Name,City\rAnn,Oslo\rBo,Rome\r', ','],
  'mixed line ends and no last one': ['Name,City\r\nAnn,Oslo\nBo,Rome', ','],
  'Ctrl+Z at the end': ['Name,City\nAnn,Oslo\nBo,Rome\n\x1A', ','],
  'every field quoted': ['"Name";"City"\n"Ann";"Oslo"\n"Bo";"Rome"', ';'],
  'blank lines and lines of delimiters': ['\nName,City\n\nAnn,Oslo\n,\n  \nBo,Rome\n,,\n\n', ','],
  'a delimiter after each row': ['Name,City\nAnn,Oslo,\nBo,Rome,,\n', ','],
  'a space after each delimiter': ['Name, "City"\nAnn, "Oslo"\nBo,Rome\n', ','],
  'a space after a closing quote': ['Name,City\n"Ann" ,Oslo\nBo,Rome\n', ','],
  'a title with another delimiter': ['Sales, Nordic, 2026\n\nName;City\nAnn;Oslo\nBo;Rome', ';'],
})) {
  test(`text with ${name} reads like the clean file`, async () => {
    const { grid, layout, failed } = await read(text!);
    assert.deepEqual([grid, layout.delimiter, failed], [GRID, delimiter, []]);
  });
}

test('commas inside the values of other delimiters do not win', async () => {
  assert.deepEqual((await read('Price;Tax\n1,5;0,3\n2,5;0,5')).cells[0], ['1,5', '0,3']);
  assert.deepEqual((await read('Name, first;Price\nLee, Ann;1,5')).cells, [['Lee, Ann', '1,5']]);
  assert.deepEqual((await read('a,b\tc\n1,2\t3')).cells, [['1,2', '3']]);
  assert.deepEqual((await read('Name,Tags\nAnn,a;b;c\nBo,d;e;f')).cells[0], ['Ann', 'a;b;c']);
});

test('neither a footer nor the lines of a quoted note pass for the table', async () => {
  const note = 'Sizes:\n\nShirt|Shoe\nLarge|Wide\nSmall|Narrow';
  assert.deepEqual((await read(`Name,Note\nAnn,"${note}"`)).cells, [['Ann', note]]);
  assert.deepEqual((await read('a,b\n"","\t"\n"\n","\tc"')).headers, ['a', 'b']);
  const { headers, failed } = await read('Name;City\nAnn;Oslo\n\nPrinted|Page one');
  assert.deepEqual([headers, failed], [['Name', 'City'], [4]]);
});

test('a single column keeps its values whole', async () => {
  assert.deepEqual((await read('Price\n1,5\n2,5')).grid, [['Price'], ['1,5'], ['2,5']]);
  assert.deepEqual((await read('Name\nLee, Ann\nEk, Bo')).cells, [['Lee, Ann'], ['Ek, Bo']]);
  assert.deepEqual((await read('Name\n"Lee, Ann"\na;b')).cells, [['Lee, Ann'], ['a;b']]);
});

test('two delimiters that fit alike are refused until the mapping settles it', async () => {
  const text = 'a,b;c\n1,2;3';
  await assertRefused(read(text), /at "," and at ";" alike. Set delimiter/);
  assert.deepEqual((await read(text, { delimiter: ';' })).cells, [['1,2', '3']]);
  assert.deepEqual((await read(text, { expectedHeaders: ['a'] })).cells, [['1', '2;3']]);
  await assertRefused(read(text, { delimiter: '"' }), /Set delimiter to a character/);
});

test('values stay text, untrimmed, with what their quotes hold', async () => {
  const { cells, numbers } = await read(
    'a,b\n007, x \n"1,2","say ""hi"""\n"l1\r\nl2",5" disk\n"",z',
  );
  assert.deepEqual(cells, [
    ['007', ' x '],
    ['1,2', 'say "hi"'],
    ['l1\r\nl2', '5" disk'],
    [null, 'z'],
  ]);
  assert.deepEqual(numbers, [2, 3, 4, 5]);
});

test('an unclosed quote refuses the file with its line', async () => {
  await assertRefused(read('a,b\n"x\ny",1\n2,"open\n3,4\n'), /quote that opens on line 4/);
  await assertRefused(read('a,b\n1,"open\n2,"closed"\n'), /quote that opens on line 2/);
  await assertRefused(read('sep=,\n"a,b\n1,2\n'), /quote that opens on line 2/);
  const rows = 'some,text\n'.repeat(8000);
  await assertRefused(read(`a,b\n${rows}"open,1\n${rows}`), /quote that opens on line 8002/);
});

test('a row that is short, long or misquoted fails alone', async () => {
  const { rows, failed } = await read('a,b,c\n1,2\n1,2,3,4\n"x" y,2,3\n1,2,3\n1,,\n');
  assert.deepEqual(failed, [2, 3, 4]);
  assert.match(rows[0]!.malformed!, /has 2 fields where the header has 3/);
  assert.match(rows[1]!.malformed!, /beyond the last header it holds "4"/);
  assert.match(rows[2]!.malformed!, /goes on after its closing quote/);
  assert.deepEqual(rows[3], { index: 3, number: 5, cells: ['1', '2', '3'] });
});

test('a delimiter at the end of the header hides no shifted row', async () => {
  assert.deepEqual((await read('a,b,\n1,2,\n1,5,2,\n1,2,\n1,\n')).failed, [3, 5]);
  assert.deepEqual((await read('a,b,\n1,2\n3,4\n')).failed, []);
});

test('an oddly quoted header blocks nothing', async () => {
  const { headers, cells } = await read('Name,"Size" (in)\nAnn,5');
  assert.deepEqual([headers, cells], [['Name', '"Size" (in)'], [['Ann', '5']]]);
});

test('a header alone is a source without rows, and blank lines alone are refused', async () => {
  assert.deepEqual((await read('Name;City\n')).grid, [['Name', 'City']]);
  await assertRefused(read('\r\n\r\n'), /is empty/);
});

test('quoted line breaks survive wherever the file is cut into pieces', async () => {
  const values = Array.from({ length: 6000 }, (_, id) => [`${id}`, `line\r\n"${id}"\r\nend`]);
  const lines = values.map(([id, note]) => `${id},"${note!.replaceAll('"', '""')}"\r\n`);
  const { cells, numbers } = await read(`Id,Note\r\n${lines.join('')}`);
  assert.deepEqual(cells, values);
  assert.equal(numbers.at(-1), 6001);
});

const field = fc.string({ unit: fc.constantFrom(...'ab1 ,;\t|"\r\né😀'), maxLength: 6 });

test('written rows read back equal, with any delimiter, line end and quoting', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(field, field, field), { maxLength: 6 }),
      fc.constantFrom(',', ';', '\t', '|'),
      fc.constantFrom('\n', '\r\n', '\r'),
      fc.boolean(),
      async (rows, delimiter, lineEnd, quoteAll) => {
        const written = (value: string) =>
          quoteAll || value.includes(delimiter) || /["\r\n]/.test(value)
            ? `"${value.replaceAll('"', '""')}"`
            : value;
        const headers = ['One', 'Two', 'Three'];
        const text = [headers, ...rows].map((row) => row.map(written).join(delimiter));
        const kept = rows.filter((row) => !row.every(isBlank));
        for (const request of [{ expectedHeaders: headers }, {}]) {
          const { grid, failed } = await read(text.join(lineEnd), request);
          assert.deepEqual(grid, [
            headers,
            ...kept.map((row) => row.map((value) => value || null)),
          ]);
          assert.deepEqual(failed, []);
        }
      },
    ),
    { seed: 1, numRuns: 100 },
  ));

test('damaged or cut-off text ends in a refusal, or in rows as wide as the header', () => {
  const whole = Buffer.from(`Name,Note,Sum\r\n${'Müller,"a, ""b""\nc",1.5\r\n'.repeat(4)}`);
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('",;\r\n')));
  const changes = fc.array(fc.tuple(fc.nat(whole.length - 1), byte), { maxLength: 3 });
  return fc.assert(
    fc.asyncProperty(changes, fc.nat(whole.length), async (list, lost) => {
      const bytes = Buffer.from(whole);
      for (const [at, value] of list) bytes[at] = value;
      const source = await unlessRefused(read(bytes.subarray(0, whole.length - lost)));
      for (const row of source?.cells ?? []) assert.equal(row.length, source?.headers.length);
    }),
    { seed: 1, numRuns: 300 },
  );
});
