import assert from 'node:assert/strict';
import { Refusal } from '../refusal.ts';
import { storedCell } from './cell.ts';
import { openSourceFile } from './source-file.ts';
import type { LeftOutRow, SourceRequest, SourceRow } from './source.ts';

export type Content = string | Uint8Array | Blob;

export const at = (wallClock: string) => new Date(`${wallClock}Z`);

/** Rows as a sheet holds them, from lines that are parted by "/". */
export function rowsOf(lines: string) {
  const cellOf = (text: string) => (/^(0|[1-9]\d*)(\.\d+)?$/.test(text) ? +text : text || null);
  return lines.split('/').map((line) => line.split(',').map(cellOf));
}

export function open(content: Content, name = 'data') {
  return openSourceFile(name, content instanceof Blob ? content : new Blob([content]));
}

/** The whole source. `grid` is the headers and then each row's cells. */
export async function read(content: Content, request: SourceRequest = {}, name?: string) {
  const source = await (await open(content, name)).open(request);
  const rows: SourceRow[] = [];
  const leftOut: LeftOutRow[] = [];
  for await (const block of source.rows((row) => leftOut.push(row))) rows.push(...block);
  const cells = rows.map((row) => row.cells.map(storedCell));
  const numbers = rows.map((row) => row.number);
  const failed = rows.filter((row) => row.malformed).map((row) => row.number);
  return { ...source, rows, cells, numbers, failed, leftOut, grid: [source.headers, ...cells] };
}

export function assertRefused(reading: Promise<unknown>, message: RegExp) {
  return assert.rejects(reading, (error) => {
    assert.ok(error instanceof Refusal, String(error));
    assert.equal(error.code, 'SOURCE');
    assert.match(error.message, message);
    return true;
  });
}

/** Any other error fails the test. */
export async function unlessRefused<Result>(reading: Promise<Result>) {
  try {
    return await reading;
  } catch (error) {
    assert.ok(error instanceof Refusal, error as Error);
    return undefined;
  }
}
