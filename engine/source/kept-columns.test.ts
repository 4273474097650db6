import assert from 'node:assert/strict';
import { test } from 'node:test';
import { read } from './source.testing.ts';
import { rowsXml, workbook } from './workbook/workbook.testing.ts';

const ROWS = [
  ['Name', null, 'Age'],
  ...Array.from({ length: 250 }, (_, at) => [`N${at}`, null, at]),
];

/** The rows with one more value, as a sheet and as Excel saves that as text. */
function withStray(row: number, letters: string, column: number) {
  const stray = `<c r="${letters}${row}" t="str"><v>x</v></c>`;
  const rows = rowsXml(ROWS).replace(new RegExp(`<row r="${row}">.*?(?=</row>)`), `$&${stray}`);
  const lines = ROWS.map(
    (cells, at) => cells.join() + ','.repeat(column - 3) + (at + 1 === row ? 'x' : ''),
  );
  return [workbook({ rows }), lines.join('\n')] as const;
}

test('a stray cell far to the right adds one column, under its own name', async () => {
  for (const row of [1, 2, 240]) {
    const [sheet] = withStray(row, 'XFD', 16_384);
    const [, text] = withStray(row, 'GR', 200);
    for (const [file, column] of [
      [sheet, 16_384],
      [text, 200],
    ] as const) {
      const { grid, columnNumbers, failed } = await read(file);
      assert.deepEqual(grid[0], ['Name', 'col_2', 'Age', row === 1 ? 'x' : `col_${column}`]);
      assert.deepEqual([grid.length, grid[row - 1]?.[3], failed], [251, 'x', []]);
      assert.deepEqual(columnNumbers, [1, 2, 3, column]);
    }
  }
});

test('a short gap stays, and so does an empty column that is mapped', async () => {
  for (const file of withStray(240, 'Z', 26)) {
    const { headers, columnNumbers } = await read(file);
    assert.deepEqual([headers.length, columnNumbers], [26, undefined]);
  }
  for (const file of withStray(2, 'GR', 200)) {
    const { headers } = await read(file, { expectedHeaders: ['Name', 'col_99'] });
    assert.deepEqual(headers.slice(3), ['col_99', 'col_200']);
  }
});
