// The script itself runs in scripts/check-system-files.ts, since it needs PowerShell.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { after, test } from 'node:test';
import { REFRESH_SCRIPT } from './refresh-script.ts';
import { refreshWith, refreshWorkbook, requireWorkbook } from './refresh.ts';

const folder = mkdtempSync(path.join(tmpdir(), 'dvload-test-'));
after(() => rmSync(folder, { recursive: true }));
const workbook = path.join(folder, "Søren's $rows.xlsx");
writeFileSync(workbook, 'PK\x03\x04');

function reporting(report) {
  const encoded = Buffer.from(JSON.stringify({ query: '', detail: '', ...report })).toString(
    'base64',
  );
  return { exitCode: 0, stdout: `noise\r\nreport:${encoded}\r\n`, stderr: '' };
}

test('the path and the deadline go by environment, and Node waits 30 s longer', async () => {
  const calls = [];
  const powerShell = async (...given) => {
    calls.push(given);
    return reporting({ outcome: 'refreshed' });
  };
  await refreshWith(powerShell, path.relative('', workbook), 5000);
  const env = { DVLOAD_WB: workbook, DVLOAD_TIMEOUT_MS: '5000' };
  assert.deepEqual(calls, [[REFRESH_SCRIPT, { env, timeoutMs: 35_000 }]]);
});

test('anything but a report of success is a refusal', async () => {
  for (const [outcome, message] of [
    [reporting({ outcome: 'failed', query: 'Køb', detail: 'Nøgle' }), /"Køb" failed[^]*Nøgle/],
    [reporting({ outcome: 'deadline', query: 'Rows' }), /busy with "Rows" after 10 min/],
    [reporting({ outcome: 'read-only' }), /opens read-only/],
    [reporting({ outcome: 'no-excel' }), /Install desktop Excel/],
    [{ exitCode: 0, stdout: '' }, /code 0 and no answer/],
    [{ exitCode: 1, stdout: 'report:AAAA' }, /code 1 and no answer/],
    [{ exitCode: null, stdout: '' }, /did not start, or hung/],
  ]) {
    const refresh = refreshWith(async () => outcome, workbook, 600_000);
    await assert.rejects(refresh, { code: 'REFRESH', message });
  }
});

test('a refresh that is cancelled is seen through, and then stops the run', async () => {
  const cancel = new AbortController();
  const powerShell = async () => {
    cancel.abort();
    return reporting({ outcome: 'refreshed' });
  };
  const refresh = refreshWith(powerShell, workbook, 5000, cancel.signal);
  await assert.rejects(refresh, /was refreshed, and nothing was loaded/);
});

test('what is not a workbook cannot be refreshed', async () => {
  writeFileSync(path.join(folder, 'text.xlsx'), 'Name\nA\n');
  writeFileSync(path.join(folder, 'a.zip'), 'PK\x03\x04');
  for (const [name, message] of [
    ['text.xlsx', /Leave out --refresh/],
    ['a.zip', /Leave out --refresh/],
    ['gone.xlsx', /does not exist/],
  ]) {
    await assert.rejects(requireWorkbook(path.join(folder, name)), { code: 'REFRESH', message });
  }
});

test('elsewhere it asks for Excel on Windows', { skip: process.platform === 'win32' }, async () => {
  const message = /needs Excel on Windows/;
  await assert.rejects(refreshWorkbook(workbook), { code: 'REFRESH', message });
});

test("the encoded script fits Windows's command line", () => {
  assert.ok(Buffer.from(REFRESH_SCRIPT, 'utf16le').toString('base64').length < 32_000);
});
