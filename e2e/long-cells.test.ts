import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { createNotesTable } from '../bench/load/notes-table.ts';
import { isStored, overflowInto } from '../engine/changes/overflow.ts';
import { WebApiGateway } from '../engine/dataverse/web-api/web-api-gateway.ts';
import { runsIn } from '../engine/journal/earlier-run.ts';
import { printableJson } from '../engine/printable.ts';
import { failedRowsInParts } from '../engine/report/failed-rows-workbook.ts';
import { loadResult } from '../engine/report/result.ts';
import { read } from '../engine/source/source.testing.ts';
import { fileTextStore } from '../sidecar/files/file-text-store.ts';
import { mappingJournals } from '../sidecar/files/journal-folder.ts';
import { jsonPieces } from '../sidecar/terminal/output.ts';
import { loadWorkspace } from './in-process.testing.ts';
import { assertCounts, column, MAPPING } from './workspace.testing.ts';

const longRows = (total, letter) =>
  Array.from({ length: total }, (_, at) => ({
    Code: `C${at}`,
    Text: `${at}é${letter.repeat(500_000)}`,
  }));

async function withOverflow(t) {
  overflowInto(fileTextStore);
  t.after(() => overflowInto(undefined));
  return loadWorkspace(t);
}

test('long old values are read a few at a time, and an undo puts them back whole', async (t) => {
  const w = await withOverflow(t);
  const token = async () => w.env.DVLOAD_ACCESS_TOKEN;
  await createNotesTable(new WebApiGateway({ url: w.url, token }));
  const stored = longRows(9, 'a').map(({ Code, Text }) => ({ new_code: Code, new_text: Text }));
  w.sandbox.seed('new_notes', stored);
  const replies = [];
  w.sandbox.hooks.intercept = async (request, proceed) => {
    const reply = await proceed();
    if (request.url.includes('new_text')) replies.push((await reply.clone().json()).value.length);
    return reply;
  };
  const mapping = {
    targetEntitySet: 'new_notes',
    conflictMode: 'upsert',
    upsertKey: ['new_code'],
    columns: [column('Code', 'new_code'), column('Text', 'new_text', 'memo')],
  };

  const rows = stored.map(({ new_code }) => ({ Code: new_code, Text: 'Short' }));
  assertCounts((await w.load(mapping, rows)).json, { updated: 9 });
  assert.equal((await w.undo()).json.restored, 9);

  assert.ok(Math.max(...replies) < 9, `The replies held ${replies} records.`);
  assert.deepEqual(w.held('new_notes', 'new_code', 'new_text'), stored.map(Object.values));
});

test('long rows that fail leave memory, and are whole in the result, the log and the workbook', async (t) => {
  const w = await withOverflow(t);
  const rows = longRows(4, 'b');
  const columns = [column('Code', 'name'), column('Text', 'description', 'memo')];

  const { json } = await w.load({ targetEntitySet: 'accounts', columns }, rows);

  const sourceRows = (errors) => errors.map(({ sourceRow }) => sourceRow);
  assert.deepEqual(sourceRows(json.errors), rows);
  const log = (await w.read(json.logFile)).trim().split('\n').map(JSON.parse);
  assert.deepEqual(sourceRows(log.filter(({ event }) => event === 'error')), rows);
  const { cells } = await read(await readFile(json.failedRowsFile));
  assert.deepEqual(cells, rows.map(Object.values));

  const journals = mappingJournals(w.path(MAPPING), { logDir: 'logs' });
  const { state } = (await runsIn(journals).next()).value;
  assert.deepEqual(
    state.failedRows.map(({ row, problems }) => [isStored(row), problems[0].value.length < 5000]),
    [false, false, true, true].map((it) => [it, it]),
  );
  const result = await loadResult(state, { dryRun: false, warnings: ['\u202e'], finishedAt: '' });
  const plan = { steps: [{ result, reason: undefined }], at: new Date(0) };
  assert.equal([...jsonPieces(plan)].join(''), printableJson(plan));

  const lengths = (parts) => parts.map(({ length }) => length);
  assert.deepEqual(lengths(failedRowsInParts(state)), [4]);
  assert.deepEqual(lengths(failedRowsInParts(state, 3)), [3, 1]);
});
