// What dvload asks of Windows's programs. Shell scripts stand in for them, so Windows never runs.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { describe, test } from 'node:test';
import { saveDownload } from '../sidecar/server/downloads.ts';
import { windowsProgram } from '../sidecar/system/powershell.ts';
import { loadWorkspace, SAVE, SAVED } from './in-process.testing.ts';
import { PLAN, step, writePlan } from './plan.testing.ts';
import { assertCounts, byCode, MAPPING, numbered } from './workspace.testing.ts';

const SID = 'S-1-5-21-1-2-3-1001';
const UPSERT = byCode('dv_items', 'upsert');
const REFRESHED = btoa(JSON.stringify({ outcome: 'refreshed', query: '', detail: '' }));

const STAND_INS = {
  'whoami.exe': `echo '"office\\S-1-5-18","${SID}"'`,
  'icacls.exe': `[ -e "$HOME/deny" ] && { echo 'Access is denied.' >&2; exit 5; }
    [ -f "$1" ] && [ -s "$1" ] && holds=data
    echo "$1|$2 $3 $4|$holds" >> "$HOME/acls"`,
  'WindowsPowerShell/v1.0/powershell.exe': `echo "$DVLOAD_WB" >> "$HOME/refreshed"
    cp "$HOME/fresh.xlsx" "$DVLOAD_WB" && echo report:${REFRESHED}`,
};

async function windows(t) {
  const w = await loadWorkspace(t);
  await Promise.all(['bin', 'temp'].map((name) => mkdir(w.path(name))));
  // Here a Windows path has no folder in it, so it is looked for on PATH.
  for (const [name, script] of Object.entries(STAND_INS)) {
    await writeFile(w.path(`bin/${windowsProgram(name)}`), `#!/bin/sh\n${script}\n`, {
      mode: 0o755,
    });
  }
  const [{ platform }, env] = [process, { ...process.env }];
  const PATH = `${w.path('bin')}:${env.PATH}`;
  Object.assign(process.env, { PATH, HOME: w.folder, TMPDIR: w.path('temp') });
  Object.defineProperty(process, 'platform', { value: 'win32' });
  t.after(() => {
    Object.defineProperty(process, 'platform', { value: platform });
    delete process.env.TMPDIR;
    Object.assign(process.env, env);
  });
  const lines = async (name) => (await w.read(name)).trim().split('\n');
  return Object.assign(w, { lines });
}

describe('on Windows', { skip: process.platform === 'win32' }, () => {
  test('each file and new folder is granted to the user alone, before it holds data', async (t) => {
    const w = await windows(t);
    await w.review(UPSERT, [...numbered(1), { Name: 'No key' }], '--changes', 'changes.xlsx');
    const { json } = await w.run('rows.csv');
    const download = await saveDownload('R&D.xlsx', new Uint8Array(1));
    assert.equal((await stat(download)).mode & 0o777, 0o600);

    const calls = (await w.lines('acls')).map((line) => line.split('|'));
    const granted = new Map(calls.map(([name, acl]) => [name.replace(/\.[^.]*\.tmp$/, ''), acl]));
    const inLogs = await readdir(w.path('logs'), { recursive: true });
    const journal = w.path(`logs/${inLogs.find((name) => name.endsWith('.journal'))}`);
    const files = [SAVED, 'changes.xlsx', json.logFile, json.failedRowsFile, journal, download];
    for (const file of files.map(w.path)) {
      assert.equal(granted.get(file), `/inheritance:r /grant:r *${SID}:F`, file);
    }
    for (const folder of [w.path('logs'), path.dirname(journal)]) {
      assert.equal(granted.get(folder), `/inheritance:r /grant:r *${SID}:(OI)(CI)F`, folder);
    }
    assert.ok(calls.every(([, , holds]) => holds === ''));
    assert.ok(![w.folder, w.path('Downloads')].some((folder) => granted.has(folder)));
  });

  test('a place that takes no permissions is refused before any write, and left as it was', async (t) => {
    const w = await windows(t);
    await w.write('deny', '');
    const noJournal = await w.load(UPSERT, numbered(1));
    assert.match(noJournal.json.error.message, /Access is denied.*Set "logDir"/);
    assert.ok(!existsSync(w.path('logs')));
    const noOutput = await w.run('rows.csv', ...SAVE);
    assert.match(noOutput.json.error.message, /^--save .*Access is denied/);

    await mkdir(w.path('logs'));
    assert.equal((await w.run('rows.csv')).code, 2);
    assert.deepEqual(w.held('dv_items'), []);
    assert.doesNotMatch((await readdir(w.folder)).join(), /\.tmp|\.dvchanges/);
  });

  for (const [what, run] of [
    ['a run', (w, ...flags) => w.run('rows.xlsx', '--refresh', ...flags)],
    ['a plan', (w, ...flags) => w.runAll(PLAN, ...flags)],
  ]) {
    test(`the dry run of ${what} refreshes a copy, and the run itself the workbook`, async (t) => {
      const w = await windows(t);
      await Promise.all([w.mapping(UPSERT), w.workbook(numbered(1))]);
      await w.workbook(numbered(3), 'fresh.xlsx');
      await writePlan(w, [step('a', { mapping: MAPPING, workbook: 'rows.xlsx', refresh: true })]);
      const [stale, fresh] = await Promise.all(
        ['rows.xlsx', 'fresh.xlsx'].map((name) => readFile(w.path(name))),
      );

      assert.equal((await run(w, '--dry-run')).json.created, 3);
      assert.deepEqual(await readFile(w.path('rows.xlsx')), stale);
      const [copy] = await w.lines('refreshed');
      assert.equal(path.basename(copy), 'rows.xlsx');
      assert.ok((await w.read('acls')).includes(`${copy}|`));
      assert.deepEqual([await readdir(w.path('temp')), existsSync(w.path('logs'))], [[], false]);

      assert.equal((await run(w)).code, 0);
      assert.deepEqual(w.held('dv_items', 'dv_code').flat(), ['C0', 'C1', 'C2']);
      assert.deepEqual(await readFile(w.path('rows.xlsx')), fresh);
    });
  }

  test('the copy of a large source has no name while it is loaded', async (t) => {
    const w = await windows(t);
    const seen = [];
    w.onWrite(async (proceed) => {
      seen.push(...(await readdir(w.path('temp'))));
      return proceed();
    });
    const rows = numbered(100).map((row) => ({ ...row, Unused: 'x'.repeat(22_000) }));
    assertCounts((await w.load(UPSERT, rows)).json, { created: 100 });
    assert.deepEqual(seen, []);

    process.env.TMPDIR = w.path('gone');
    assert.match((await w.run('rows.csv')).json.error.message, /copy of rows\.csv cannot be kept/);
  });
});
