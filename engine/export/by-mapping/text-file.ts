import type { Mapping } from '../../mapping/mapping.ts';
import { quote } from '../../wording.ts';
import { asWritten, csvLines } from '../csv.ts';
import { carries, encodingNamed, UTF_8 } from './encoding.ts';
import type { MappedRows } from './mapped-rows.ts';
import { withEveryRowFound } from './misread-rows.ts';

/** The rows as delimited text, laid out as the mapping expects it. */
export async function textFile(
  name: string,
  mapping: Mapping,
  rows: MappedRows,
  warn: (warning: string) => void,
): Promise<AsyncIterable<Uint8Array>> {
  const { headerRow = 1, lastRow, delimiter = /\.tsv$/i.test(name) ? '\t' : ',' } = mapping;
  const blocks = await withEveryRowFound(rows, { name, headerRow, lastRow });

  async function* pieces(): AsyncGenerator<string> {
    const above = Array.from({ length: headerRow - 1 }, () => []);
    yield csvLines([...above, rows.writer.headers.map(asWritten)], delimiter);
    for await (const block of blocks()) yield csvLines(block, delimiter);
  }

  const named = encodingNamed(mapping.encoding);
  const encoding = (await carries(named, pieces())) ? named : UTF_8;
  if (encoding !== named) {
    warn(
      `${name} is UTF-8, since ${quote(mapping.encoding ?? '')} cannot carry its text. It loads with the mapping as it is.`,
    );
  }
  async function* bytes(): AsyncGenerator<Uint8Array> {
    yield encoding.encode(encoding.mark) as Uint8Array;
    for await (const text of pieces()) yield encoding.encode(text) as Uint8Array;
  }
  return bytes();
}
