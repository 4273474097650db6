import assert from 'node:assert/strict';
import { test } from 'node:test';
import { read, rowsOf } from '../source.testing.ts';
import { workbook } from './workbook.testing.ts';

const HEADER = 'Team,Name,City';

for (const [name, [lines, merges, records, headings = []]] of Object.entries<
  [string, string, string, number[]?]
>({
  'a cell merged down is in each of its rows': [
    'Red,Ann,Oslo/,Bo/Blue,Cy,Rome',
    'A2:A3 C2:C3',
    'Red,Ann,Oslo/Red,Bo,Oslo/Blue,Cy,Rome',
  ],
  'what a merge covers is not read': [
    'Red,Ann,Oslo/Old,Bo,Rome',
    'A2:A3',
    'Red,Ann,Oslo/Red,Bo,Rome',
  ],
  'a block gives its value to its first column': [
    'Red,,Oslo/,,Rome',
    'A2:B3',
    'Red,,Oslo/Red,,Rome',
  ],
  'a tall record is one record': [
    'Red,Ann,Oslo/Red,Ann,Oslo/Blue,Bo,Rome',
    'A2:A3 B2:B3 C2:C3',
    'Red,Ann,Oslo/Blue,Bo,Rome',
  ],
  'a merge past the last row adds none': ['Red,Ann,Oslo', 'A2:A9', 'Red,Ann,Oslo'],
  'an empty merge gives nothing': [',Ann,Oslo/Old,Bo,Rome', 'A2:A3', ',Ann,Oslo/,Bo,Rome'],
  'a header gives nothing to the rows': [',Ann,Oslo/Red,Bo,Rome', 'A1:A2', ',Ann,Oslo/Red,Bo,Rome'],
  'a band is a heading': [
    'North/Red,Ann,Oslo/South//Blue,Bo,Rome',
    'A2:C2 A4:B5',
    'Red,Ann,Oslo/Blue,Bo,Rome',
    [2, 4],
  ],
  'a band makes no gap': ['Red,Ann,Oslo/South/Blue', 'A3:C3', 'Red,Ann,Oslo/Blue,,', [3]],
  'a merge across in a filled row is a record': [
    'Red,,Oslo/Blue,Bo,Rome',
    'A2:B2',
    'Red,,Oslo/Blue,Bo,Rome',
  ],
})) {
  test(name, async () => {
    const rows = rowsOf(`${HEADER}/${lines}`);
    const { cells, leftOut } = await read(workbook({ rows, merges: merges.split(' ') }));
    assert.deepEqual(cells, rowsOf(records));
    assert.deepEqual(
      leftOut.map(({ number, reason }) => [number, reason]),
      headings.map((row) => [row, 'heading']),
    );
  });
}

test('a merge as wide as its own header is no band', async () => {
  const rows = rowsOf('Name,,City/Ann/Bo,,Rome');
  const { numbers } = await read(workbook({ rows, merges: ['A1:B1', 'A2:B2', 'A3:B3'] }));
  assert.deepEqual(numbers, [2, 3]);
});
