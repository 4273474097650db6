import assert from 'node:assert/strict';
import { mkdir, readdir } from 'node:fs/promises';
import { test } from 'node:test';
import { webApiEnvironment } from '../engine/dataverse/web-api/web-api-gateway.ts';
import { writeExportFiles } from '../sidecar/files/export-files.ts';
import { exportTable } from '../sidecar/jobs/export.ts';
import { workspace } from './workspace.testing.ts';

const READS_RECORDS = /\/accounts\?\$select=accountid,name/;

async function exporting(t) {
  const w = await workspace(t);
  w.sandbox.seed('accounts', [{ name: 'Contoso' }, { name: 'Fabrikam' }]);
  const environment = webApiEnvironment(w.url, async () => w.sandbox.token);
  return Object.assign(w, {
    files: async () => (await readdir(w.folder)).filter((name) => name !== 'home').sort(),
    export: (output, settings = {}, request = {}) =>
      exportTable(
        { entitySet: 'accounts', columns: ['name'], ...request },
        { output: w.path(output), ...settings },
        () => environment,
      ),
    answer(pattern, reply) {
      w.sandbox.hooks.intercept = async (request, proceed) =>
        pattern.test(request.url) ? reply(proceed, request) : proceed();
    },
  });
}

test('the command writes the file and its mapping, and its last line loads them back', async (t) => {
  const w = await exporting(t);

  const { code, stdout } = await w.dvload(
    'export',
    'accounts',
    '--env',
    w.url,
    '--view',
    'Active Accounts',
  );

  assert.equal(code, 0);
  assert.match(stdout, /^Wrote 2 records to accounts.xlsx/);
  const words = /with: dvload (.*)\n$/.exec(stdout)[1].replaceAll('"', '').split(' ');
  const loaded = JSON.parse((await w.dvload(...words, '--json')).stdout);
  assert.deepEqual([loaded.total, loaded.created, loaded.updated, loaded.failed], [2, 0, 0, 0]);
});

test('neither file is replaced without force', async (t) => {
  const w = await exporting(t);
  await w.write('p.dvmap.json', 'mine');

  await assert.rejects(w.export('p.csv'), {
    code: 'USAGE',
    message: /p.dvmap.json exists.*--force/,
  });
  assert.deepEqual([await w.files(), w.sandbox.requests], [['p.dvmap.json'], []]);

  const result = await w.export('p.csv', { force: true });
  assert.deepEqual(result, { total: 2, files: [w.path('p.csv'), w.path('p.dvmap.json')] });
  assert.equal(JSON.parse(await w.read('p.dvmap.json')).targetEntitySet, 'accounts');
  assert.deepEqual(await w.files(), ['p.csv', 'p.dvmap.json']);
  await assert.rejects(w.export('p.xls'), /must end in .xlsx or .csv/);
});

test("the refusal tells first of a mapping that is not an export's", async (t) => {
  const w = await exporting(t);
  await w.export('p.csv');
  await assert.rejects(w.export('p.csv'), /p.csv exists already/);
  const own = JSON.parse(await w.read('p.dvmap.json'));
  delete own.exportedColumns;
  await w.write('p.dvmap.json', JSON.stringify(own));

  await assert.rejects(w.export('p.csv'), /p.dvmap.json .* a mapping of your own/);

  assert.deepEqual(JSON.parse(await w.read('p.dvmap.json')), own);
});

test('a failure or a cancel halfway leaves the old files, and no new file or folder', async (t) => {
  const w = await exporting(t);
  await w.write('p.xlsx', 'old');
  w.answer(READS_RECORDS, () => Response.json({ error: { message: 'No.' } }, { status: 403 }));

  await assert.rejects(w.export('p.xlsx', { force: true }), { kind: 'forbidden' });
  await assert.rejects(w.export('new/q.csv'), { kind: 'forbidden' });
  const cancel = new AbortController();
  w.answer(READS_RECORDS, (proceed) => (cancel.abort(), proceed()));
  await assert.rejects(w.export('p.xlsx', { force: true, signal: cancel.signal }), {
    name: 'AbortError',
  });

  assert.deepEqual([await w.files(), await w.read('p.xlsx')], [['p.xlsx'], 'old']);
});

test('a file that someone saves during the export is kept', async (t) => {
  const w = await exporting(t);
  w.answer(READS_RECORDS, async (proceed) => (await w.write('p.dvmap.json', 'theirs'), proceed()));

  await assert.rejects(w.export('p.csv'), /p.dvmap.json exists already/);

  assert.deepEqual([await w.files(), await w.read('p.dvmap.json')], [['p.dvmap.json'], 'theirs']);
});

test('when the second file cannot take its place, the first is put back', async (t) => {
  const w = await exporting(t);
  await w.write('first', 'old');
  await mkdir(w.path('folder'));
  const files = ['first', `folder/${'x'.repeat(300)}`].map((name) => ({
    path: w.path(name),
    content: 'new',
  }));

  await assert.rejects(writeExportFiles(files, true), /cannot be written/);

  assert.deepEqual([await w.files(), await readdir(w.path('folder'))], [['first', 'folder'], []]);
  assert.equal(await w.read('first'), 'old');
});

test('more records than a sheet holds are refused before they are read, but an old count refuses none', async (t) => {
  const w = await exporting(t);
  const size = () => Response.json({ EntityRecordCountCollection: { Values: [2_000_000] } });
  const anId = () => Response.json({ value: [{ accountid: crypto.randomUUID() }] });
  w.answer(/TotalRecordCount|fetchXml/, (_, { url }) =>
    url.includes('fetchXml') ? anId() : size(),
  );

  await assert.rejects(w.export('p.xlsx'), {
    code: 'USAGE',
    message: /1,048,575 that a sheet holds.*CSV/,
  });
  assert.deepEqual(
    [await w.files(), w.sandbox.requests.filter(({ url }) => READS_RECORDS.test(url))],
    [[], []],
  );

  assert.equal((await w.export('some.xlsx', {}, { filter: "name eq 'Contoso'" })).total, 1);
  w.answer(/TotalRecordCount/, size);
  assert.equal((await w.export('p.xlsx')).total, 2);
});
