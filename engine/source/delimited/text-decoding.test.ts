import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertRefused, read } from '../source.testing.ts';

const TEXT = 'Name,Price\nMüller,5 € – net\n';
const GRID = [
  ['Name', 'Price'],
  ['Müller', '5 € – net'],
];
const WINDOWS = Buffer.from('Name,Price\nM\xFCller,5 \x80 \x96 net\n', 'latin1');
const utf16le = (text: string) => Buffer.from(text, 'utf16le');

for (const [encoding, bytes] of Object.entries({
  'utf-8': Buffer.from(`\uFEFF${TEXT}`),
  'utf-16le': utf16le(`\uFEFF${TEXT}`),
  'utf-16be': utf16le(`\uFEFF${TEXT}`).swap16(),
})) {
  test(`${encoding} is known by its mark, whatever the setting`, async () => {
    for (const request of [{}, { encoding: 'windows-1252' }]) {
      const { grid, layout } = await read(bytes, request);
      assert.deepEqual([grid, layout.encoding], [GRID, encoding]);
    }
  });
}

test('text without a mark is UTF-8 unless encoding says otherwise', async () => {
  assert.deepEqual((await read(TEXT)).grid, GRID);
  assert.deepEqual((await read(WINDOWS, { encoding: 'windows-1252' })).grid, GRID);
  assert.deepEqual((await read(utf16le(TEXT), { encoding: 'utf-16le' })).grid, GRID);
});

test('bytes that are not UTF-8 are refused, naming the setting and its likely values', async () => {
  await assertRefused(read(WINDOWS), /Set encoding .* "windows-1252"/);
  await assertRefused(read(utf16le('a,b\n1,2')), /Set encoding .* "utf-16le"/);
  await assertRefused(read(utf16le(TEXT).swap16()), /Set encoding .* "utf-16/);
});

test('one bad byte at the end of a long file is refused', () => {
  const bytes = Buffer.from(`a,b\n${'some,text\n'.repeat(8000)}x,caf\xE9`, 'latin1');
  return assertRefused(read(bytes), /is not valid utf-8 text/);
});

test('a character is whole wherever the file is cut into pieces', async () => {
  const { cells } = await read(`Face\n${'😀€é\n'.repeat(15_000)}`);
  assert.deepEqual(cells, Array(15_000).fill(['😀€é']));
});

test('a broken mark, zero bytes and an unknown encoding are each named', async () => {
  await assertRefused(read(utf16le(`\uFEFF${TEXT}`).subarray(0, -1)), /marked as utf-16le.*cut/);
  await assertRefused(read(`${TEXT}\0\0\0\0`), /holds zero bytes/);
  await assertRefused(read(TEXT, { encoding: 'ansi' }), /"ansi", which is no known encoding/);
});

test('valid UTF-8 is read as that, however late its first special character comes', async () => {
  const long = `a,b\n${'some,text\n'.repeat(8000)}x,café\n`;
  for (const encoding of ['windows-1252', 'windows-1251', 'shift_jis']) {
    const { cells, layout } = await read(long, { encoding });
    assert.deepEqual([cells.at(-1), layout.encoding], [['x', 'café'], 'utf-8']);
  }
  assert.deepEqual((await read('a\n日本\n', { encoding: 'shift_jis' })).cells, [['日本']]);
  const cut = Buffer.from('a\nMüller\nü').subarray(0, -1);
  await assertRefused(read(cut, { encoding: 'windows-1252' }), /is not valid utf-8 text/);
});

test('the encoding holds for text that looks like UTF-8 only in part, or by chance', async () => {
  const cellsOf = async (text: string, encoding: string) =>
    (await read(Buffer.from(text, 'latin1'), { encoding })).cells.flat();
  const late = `a\nFu\xDF\x85\n${'text\n'.repeat(16_000)}M\xFCller\n`;
  assert.equal((await cellsOf(late, 'windows-1252'))[0], 'Fuß…');
  assert.deepEqual(await cellsOf('a\ncaf\xE9', 'windows-1252'), ['café']);
  assert.deepEqual(await cellsOf('a\n\xC5\xAE\n', 'gb18030'), ['女']);
});
