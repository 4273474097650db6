import assert from 'node:assert/strict';
import { test } from 'node:test';
import { read, rowsOf } from '../source.testing.ts';
import { workbook } from '../workbook/workbook.testing.ts';

const failedIn = async (text: string) => (await read(text)).failed;

test('a totals row among the records fails, and is not dropped', async () => {
  const rows = rowsOf('Name,Sales/Ann,0.1/Bo,0.2/Grand Total,0.3/Cy,4');
  const source = await read(workbook({ rows }));
  assert.deepEqual([source.numbers, source.failed], [[2, 3, 4, 5], [4]]);
  assert.match(source.rows[2]!.malformed!, /labelled "Grand Total" and sums the rows above/);
});

test('a total in text is known with either decimal sign', async () => {
  assert.deepEqual(
    await failedIn('Name;Sum\nA;1.000,50 €\nB;-0,25 €\nSumme:;1.000,25 €\nC;1'),
    [4],
  );
  assert.deepEqual(
    await failedIn('Id,Name,Sum\n1,A,"$1,000.50"\n2,B,(0.25)\n,TOTAL,1000.25\n3,C,1'),
    [4],
  );
});

test('subtotals fail, and so does the total of their groups', async () => {
  const text = 'Name,Sum\nA,1\nB,2\nSubtotal,3\nC,4\nD,6\nWest Total,10\nTotal,13\nE,7';
  assert.deepEqual(await failedIn(text), [4, 7, 8]);
});

test('a subtotal fails beside a cell that is merged down', async () => {
  const rows = rowsOf('Region,Name,Sum/West,A,1/,B,4/,Total,5/East,C,3');
  assert.deepEqual((await read(workbook({ rows, merges: ['A2:A4'] }))).failed, [4]);
});

test('a record that is called Total, or happens to equal a sum, loads', async () => {
  assert.deepEqual(await failedIn('Name,Staff\nShell,90\nEni,30\nTotal,100\nBP,220'), []);
  assert.deepEqual(await failedIn('Name,Year\nShell,2026\nTotal,2026'), []);
  assert.deepEqual(await failedIn('Name,Debt\nShell,0\nEni,0\nTotal,0'), []);
});

test('a subtotal fails however it names its group, and for a group of one row', async () => {
  for (const label of ['Total for East', 'Total East', 'East Total', 'Subtotal']) {
    const text = `Group,Name,Sum\nEast,A,100\n${label},,100\nWest,B,5\nWest,C,8\nTotal West,,13\nTOTAL,,113`;
    const { failed, leftOut } = await read(`${text}\n`);
    const others = [...failed, ...leftOut.map(({ number }) => number)];
    assert.deepEqual(others, [3, 6, 7], label);
  }
  assert.deepEqual(await failedIn('Name,Staff\nShell,90\nEni,30\nTotal Energies,120\nBP,2'), []);
});

test('the count below a subtotal fails with it', async () => {
  const text = 'Owner,Name,Sum\nAnn,A,1\n,B,4\nSubtotal,Sum,5\n,Count,2\nBo,C,3\n,Count,9';
  assert.deepEqual(await failedIn(text), [4, 5]);
});

test('a total above the records fails', async () => {
  assert.deepEqual(await failedIn('Name,Sum\nTotal,7\nA,3\nB,4'), [2]);
  assert.deepEqual(await failedIn('Name,Sum\nTotal,8\nA,3\nB,4'), []);
  assert.deepEqual(await failedIn('Name,Year\nTotal,2026\nShell,2026'), []);
});

test('a subtotal in a table is taken at its word', async () => {
  const rows = rowsOf('Name,Staff/Shell,1/Eni,2/Total,3/BP,9');
  const source = await read(workbook({ rows, tables: [{ name: 'T', ref: 'A1:B5' }] }));
  assert.deepEqual([source.grid, source.failed], [rows, []]);
});

test('a header that is repeated among the rows fails', async () => {
  assert.deepEqual(await failedIn('Name,City\nAnn,Oslo\nName,City\nName,Rome'), [3]);
  assert.deepEqual(await failedIn('Name\nAnn\nName'), []);
});
