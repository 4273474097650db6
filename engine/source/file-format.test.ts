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

test('XML with no declaration is refused as XML', async () => {
  for (const text of [
    '<rows>\n  <row><name>Ann</name></row>\n</rows>\n',
    '<rows><row name="Ann"/></rows>',
    '\uFEFF<x:Data xmlns:x="urn:a">\r\n\t<x:a>1,2</x:a>\r\n</x:Data>',
    `<!-- ${'Made by a tool. '.repeat(100)}-->\n<Kunden><Kunde/></Kunden>`,
    '<row id="1" />\n<row id="2" />\n',
    '<table><record>1</record></table>',
    '<error>Access denied</error>',
    `<Données>\n${'<a>1</a>\n'.repeat(2000)}</Données>`,
    Buffer.from('\uFEFF<a><b>1</b></a>', 'utf16le'),
  ]) {
    await assertRefused(read(text, {}, 'rows.csv'), /is an XML document/);
  }
  await assertRefused(read('<!-- a -->\n<table>\n<tr><td>1</td></tr></table>'), /web page/);
});

test('a first header may start with "<"', async () => {
  for (const header of ['<Name>,<City>', '<5,>5', '<b>Name</b>,City', '<id>\t<note>', '<Name>']) {
    const row = header.replace(/[^,\t]+/g, 'a <br/>');
    assert.equal((await read(`${header}\n${row}\n`)).rows.length, 1, header);
  }
});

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
