// Checks that an export still merges rightly after LibreOffice has opened and saved it.
// Usage: npx tsx scripts/check-libreoffice.testing.ts [--seed 1] [--runs 10]. It needs `soffice` on PATH.
import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs, promisify } from 'node:util';
import {
  losesNoEdit,
  writesNothing,
} from '../engine/plan/load-back/round-trip-properties.testing.ts';

const { values } = parseArgs({
  options: { seed: { type: 'string', default: '1' }, runs: { type: 'string', default: '10' } },
});
const folder = await mkdtemp(path.join(tmpdir(), 'dvload-libreoffice-'));
let saves = 0;

async function resave(bytes) {
  const [given, saved] = [path.join(folder, 'export.xlsx'), path.join(folder, 'saved')];
  await rm(saved, { recursive: true, force: true });
  await writeFile(given, bytes);
  await promisify(execFile)('soffice', [
    `-env:UserInstallation=${pathToFileURL(path.join(folder, 'profile')).href}`,
    ...['--headless', '--convert-to', 'xlsx:Calc MS Excel 2007 XML', '--outdir', saved, given],
  ]);
  saves++;
  return readFile(path.join(saved, 'export.xlsx'));
}

try {
  const runs = { resave, seed: Number(values.seed), numRuns: Number(values.runs) };
  await writesNothing(runs);
  console.log(`An unedited export writes nothing (${saves} workbooks).`);
  saves = 0;
  await losesNoEdit(runs);
  console.log(`No edit on either side is lost (${saves} workbooks).`);
} finally {
  await rm(folder, { recursive: true });
}
