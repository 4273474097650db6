import assert from 'node:assert/strict';
import { openAsBlob } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { assertRefused, type Content, read } from './source.testing.ts';
import { workbook, zip } from './workbook/workbook.testing.ts';

/** Office's old container, whose first sector lists one stream. */
function compoundFile(stream: string): Buffer {
  const bytes = Buffer.alloc(1024);
  bytes.write('d0cf11e0a1b11ae1', 'hex');
  bytes.writeUInt16LE(9, 30);
  bytes.write(stream, 512 + 128, 'utf16le');
  return bytes;
}

const FOREIGN: Record<string, [Content, RegExp]> = {
  'an .xls workbook': [compoundFile('Workbook'), /\(\.xls\).*save it as an Excel Workbook/],
  'an encrypted workbook': [compoundFile('EncryptedPackage'), /is encrypted.*remove the protec/],
  'an .xlsb workbook': [zip({ 'xl/workbook.bin': '' }), /\(\.xlsb\).*save it as an Excel Workbook/],
  'an .ods workbook': [zip({ 'content.xml': '<a/>' }), /OpenDocument/],
  'a zipped CSV file': [zip({ 'rows.csv': 'a,b\n1,2' }), /ZIP archive.*Unpack it/],
  'a gzipped CSV file': [gzipSync('a,b\n1,2'), /compressed archive/],
  'a web page': ['\uFEFF\n<!DOCTYPE html><html>', /web page/],
  'an XML spreadsheet': ['<?xml version="1.0"?><Workbook/>', /XML document/],
  'a JSON reply': ['{"error": "expired"}', /JSON/],
  'a PDF document': ['%PDF-1.7', /PDF/],
  'a saved error message': ['Access denied', /is not a workbook/],
  'an empty file': ['', /is empty \(0 bytes\)/],
};

for (const [name, [content, message]] of Object.entries(FOREIGN)) {
  test(`${name} under a workbook's name is refused for what it is`, () =>
    assertRefused(read(content, {}, 'export.xlsx'), RegExp(`^"export.xlsx" .*${message.source}`)));
}

test('the content decides how a file is read, whatever its name', async () => {
  const rows = [
    ['a', 'b'],
    ['x', 'y'],
  ];
  assert.deepEqual((await read(workbook({ rows }), {}, 'export.csv')).grid, rows);
  assert.deepEqual((await read(workbook({ rows }), {}, 'macros.xlsm')).grid, rows);
  assert.deepEqual((await read('a\tb\nx\ty', {}, 'export.xls')).grid, rows);
});

test('a file that is saved again after it was opened is refused', async (t) => {
  const folder = await mkdtemp(path.join(tmpdir(), 'dvload-'));
  t.after(() => rm(folder, { recursive: true }));
  const file = path.join(folder, 'rows.csv');
  await writeFile(file, 'a,b\n1,2\n3,4\n');
  const bytes = await openAsBlob(file);
  assert.equal((await read(bytes)).rows.length, 2);

  await writeFile(file, 'a,b\n1,2\n');
  await assertRefused(read(bytes), /changed or became unreadable/);
});
