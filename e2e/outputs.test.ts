import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { chmod, link, lstat, mkdir, readdir, readFile, rm, stat, symlink } from 'node:fs/promises';
import { describe, test } from 'node:test';
import exceljs from 'exceljs';
import { writeNewFiles } from '../sidecar/files/new-files.ts';
import { saveNewMapping } from '../sidecar/jobs/draft-mapping.ts';
import { loadWorkspace, SAVE, SAVED } from './in-process.testing.ts';
import { PLAN, planOf, step, writePlan } from './plan.testing.ts';
import { assertCounts, byCode, column, MAPPING, numbered } from './workspace.testing.ts';

const UPSERT = byCode('dv_items', 'upsert');
const ONE_FAILS = [...numbered(1), { Code: '', Name: 'No key' }];
const CHANGES = ['--changes', 'changes.xlsx'];

const modeOf = async (w, name) => (await stat(w.path(name))).mode & 0o777;

/** Checks that a command is refused before it asks Dataverse anything, and leaves a file as it is. */
async function assertKept(w, name, why, command) {
  const [bytes, requests] = [await readFile(w.path(name)), w.sandbox.requests.length];
  const { code, json } = await command();
  assert.deepEqual([code, json.error?.code], [2, 'USAGE']);
  assert.match(json.error.message, why);
  assert.deepEqual([await readFile(w.path(name)), w.sandbox.requests.length], [bytes, requests]);
}

async function writeBook(w, creator, sheets) {
  const book = Object.assign(new exceljs.Workbook(), { creator });
  for (const [name, rows] of Object.entries(sheets)) book.addWorksheet(name).addRows(rows);
  await book.xlsx.writeFile(w.path('changes.xlsx'));
}

describe('permissions and links', { skip: process.platform === 'win32' }, () => {
  test("all that a run writes is its owner's alone, and a new log folder stays out of git", async (t) => {
    const w = await loadWorkspace(t);
    await w.review(UPSERT, ONE_FAILS, ...CHANGES);
    assert.ok(!existsSync(w.path('logs')));
    await Promise.all([SAVED, 'changes.xlsx'].map((name) => chmod(w.path(name), 0o644)));
    await w.run('rows.csv', ...SAVE, ...CHANGES);
    const { json } = await w.run('rows.csv');

    const inLogs = await readdir(w.path('logs'), { recursive: true });
    const journal = `logs/${inLogs.find((name) => name.endsWith('.journal'))}`;
    for (const name of [SAVED, 'changes.xlsx', json.logFile, json.failedRowsFile, journal]) {
      assert.equal(await modeOf(w, name), 0o600, name);
    }
    assert.deepEqual([await modeOf(w, 'logs'), await w.read('logs/.gitignore')], [0o700, '*\n']);
    assert.doesNotMatch((await readdir(w.folder)).join(), /\.tmp/);
  });

  test('a log folder that the user had keeps its permissions, and gets no .gitignore', async (t) => {
    const w = await loadWorkspace(t);
    await mkdir(w.path('logs'));
    await chmod(w.path('logs'), 0o775);
    const { json } = await w.load(UPSERT, ONE_FAILS);
    assert.deepEqual([await modeOf(w, 'logs'), await modeOf(w, json.logFile)], [0o775, 0o600]);
    assert.ok(!existsSync(w.path('logs/.gitignore')));
  });

  test('no output replaces an input, by any of its names', async (t) => {
    const w = await loadWorkspace(t);
    // A source that is itself a workbook of changes is kept only for being the source.
    await w.load(UPSERT, numbered(2), '--dry-run', '--changes', 'rows.xlsx');
    const columns = [column('dv_code', 'dv_code')];
    await w.mapping({ ...UPSERT, columns });
    await writePlan(w, [step('a', { mapping: MAPPING, workbook: 'rows.xlsx' })]);
    await symlink(w.folder, w.path('linked'));
    await symlink('rows.xlsx', w.path('soft.xlsx'));
    await link(w.path('rows.xlsx'), w.path('hard.xlsx'));

    const why = /would overwrite .*, which this load comes from/;
    for (const name of ['./rows.xlsx', 'linked/rows.xlsx', 'soft.xlsx', 'hard.xlsx']) {
      await assertKept(w, 'rows.xlsx', why, () => w.run('rows.xlsx', '--changes', name));
      await assertKept(w, 'rows.xlsx', why, () => w.runAll(PLAN, '--changes', name));
      await assert.rejects(saveNewMapping(w.path(name), UPSERT), /exists already/);
      await assert.rejects(writeNewFiles([{ path: w.path(name), content: '' }]), /exists already/);
    }
    for (const [at, input] of [MAPPING, PLAN, 'rows.xlsx'].entries()) {
      await symlink(input, w.path(`${at}.dvchanges`));
      await assertKept(w, input, why, () =>
        w.runAll(PLAN, '--dry-run', '--save', `${at}.dvchanges`),
      );
    }
    await w.run('rows.xlsx', ...SAVE);
    const apply = () => w.dvload('apply', SAVED, '--changes', 'linked/rows.xlsx', '--json');
    await assertKept(w, 'rows.xlsx', why, apply);

    assertCounts((await w.run('rows.xlsx', '--changes', 'linked/new.xlsx')).json, { created: 2 });
    assert.deepEqual(Object.keys(await w.readWorkbook('new.xlsx')), ['Creates']);
  });

  test('a link to an earlier output stays a link, and one to nothing is refused', async (t) => {
    const w = await loadWorkspace(t);
    await symlink('earlier.dvchanges', w.path(SAVED));
    assert.match((await w.review(UPSERT, numbered(1))).json.error.message, /is not a file/);
    await w.run('rows.csv', '--dry-run', '--save', 'earlier.dvchanges');
    await w.review(UPSERT, numbered(2));
    assert.ok((await lstat(w.path(SAVED))).isSymbolicLink());
    assertCounts((await w.apply('earlier.dvchanges')).json, { created: 2 });
  });
});

test('--changes replaces a workbook of changes, and no other', async (t) => {
  const w = await loadWorkspace(t);
  const { json } = await w.load(UPSERT, ONE_FAILS);
  await w.csv(numbered(2));
  const run = (...flags) => w.run('rows.csv', ...CHANGES, ...flags);
  // As 1.0.0 wrote them.
  const Updates = [['Row', 'Key', 'Action', 'Column', 'Old value', 'New value', 'Record id']];
  const Problems = [['Row', 'Column', 'Problem']];

  for (const write of [
    () => writeBook(w, 'Finance', { Updates }),
    () => writeBook(w, 'dvload', { Updates, Notes: [['Mine']] }),
    () => writeBook(w, 'dvload', { Updates: [['Code', 'Name']] }),
    async () => w.write('changes.xlsx', await readFile(json.failedRowsFile)),
    () => w.write('changes.xlsx', 'Code,Name\n'),
  ]) {
    await write();
    await assertKept(w, 'changes.xlsx', /not a workbook of changes that dvload wrote/, run);
  }
  for (const write of [
    () => writeBook(w, 'dvload', { Updates, 'Updates 2': Updates, Problems }),
    () => writeBook(w, 'dvload', { '1 parents Updates': Updates }),
    () => undefined,
  ]) {
    await write();
    assert.equal((await run('--dry-run')).code, 0);
    assert.deepEqual((await w.readWorkbook('changes.xlsx')).Creates[1], [3, 'C1', 'Item 1']);
  }
});

test('a workbook that is saved under that name during the load stays', async (t) => {
  const w = await loadWorkspace(t);
  w.onWrite((proceed) => w.workbook(numbered(1), 'changes.xlsx').then(proceed));
  const { json } = await w.load(UPSERT, numbered(1), ...CHANGES);
  assertCounts(json, { created: 1 });
  assert.match(json.warnings.join(), /changes\.xlsx could not be written: It exists/);
  assert.deepEqual(Object.keys(await w.readWorkbook('changes.xlsx')), ['Rows']);
});

test('--save replaces a change set, and no other file', async (t) => {
  const w = await loadWorkspace(t);
  await planOf(w, [UPSERT, numbered(1)]);
  await w.write('notes.dvchanges', 'My notes');
  const save = () => w.runAll(PLAN, '--dry-run', '--save', 'notes.dvchanges');
  await assertKept(w, 'notes.dvchanges', /not a change set that dvload wrote/, save);

  await w.runAll(PLAN, ...SAVE);
  await w.review(UPSERT, numbered(2));
  assertCounts((await w.apply(SAVED)).json, { created: 2 });
});

test('failed rows that outlive their log are not written over', async (t) => {
  const w = await loadWorkspace(t);
  w.sandbox.hooks.plugin = () => 'Not yet.';
  const { json } = await w.load(byCode('dv_items', 'insert'), numbered(1));
  await rm(json.logFile);
  await w.write(json.failedRowsFile, 'Corrected');
  const again = await w.run('rows.csv', '--resume');
  assert.equal(await w.read(json.failedRowsFile), 'Corrected');
  assert.ok(existsSync(again.json.failedRowsFile));
});
