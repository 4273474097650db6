// Finds the page's longest task while it loads 100,000 rows, and weighs its first load. Exits 1 on
// a missed aim.
// Usage: npm run bench:page -- [--form csv|xlsx] [--rows n] [--profiles folder]
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { chromium, type Page } from 'playwright-core';
import { launchOptions } from '../scripts/chromium.mjs';
import { writeRows, type Form } from './page-files.ts';
import { benchLoads, phasesOf } from './page-loads.ts';
import { attachProbe, blockThread, type Probe } from './page-probe.ts';
import { withServers } from './page-servers.ts';
import { watchFetches, weighPrecache } from './page-weight.ts';

const AIM = { taskMs: 200, kilobytes: 250 };
const PLANTED_TASK_MS = 300;
const PATIENCE_MS = 10 * 60_000;

const { values: flags } = parseArgs({
  options: {
    form: { type: 'string' },
    rows: { type: 'string', default: '100000' },
    profiles: { type: 'string' },
  },
});
const rows = Number(flags.rows);
const forms = (['csv', 'xlsx'] as const).filter((form) => form === (flags.form ?? form));
if (forms.length === 0 || !(rows >= 1000)) {
  throw new Error('--form is csv or xlsx, and --rows is at least 1000.');
}

function judge(met: boolean, finding: string): void {
  console.log(`${met ? 'ok    ' : 'MISSED'} ${finding}`);
  if (!met) process.exitCode = 1;
}

async function measure(page: Page, link: string, form: Form): Promise<void> {
  const fetched = watchFetches(page, new URL(link).origin);
  await page.goto(link);
  await page.getByRole('button', { name: 'Add files' }).waitFor();
  const precache = await weighPrecache(page);
  const { kilobytes, files } = await fetched();
  judge(kilobytes < AIM.kilobytes, `first load: ${kilobytes} kB gzipped, in ${files} files`);
  console.log(`       precache: ${precache.kilobytes} kB gzipped, in ${precache.files} files`);

  const probe = await attachProbe(page, flags.profiles);
  const opening = await probe(`${form}, opening`, () => Promise.resolve());
  judge(opening.longestTask <= AIM.taskMs, `opening: longest task ${opening.longestTask} ms`);
  const { longestTask: seen } = await probe('planted', () => blockThread(page, PLANTED_TASK_MS));
  judge(seen >= PLANTED_TASK_MS - 1, `a planted task of ${PLANTED_TASK_MS} ms is seen: ${seen} ms`);

  let hasSaved = false;
  await loadFiles(page, probe, form, async (button) => {
    if (!hasSaved) judge(!(await fetched()).hasExceljs, 'the page has not fetched exceljs so far');
    hasSaved = true;
    const download = page.waitForEvent('download');
    await page.getByRole('button', { name: button }).click();
    await download;
  });
  judge((await fetched()).hasExceljs, 'it has fetched exceljs to save workbooks');
}

async function loadFiles(
  page: Page,
  probe: Probe,
  form: Form,
  save: (button: string) => Promise<void>,
): Promise<void> {
  for (const load of benchLoads(rows)) {
    const watch = async (phase: string, work: () => Promise<void>): Promise<void> => {
      const name = `${form}, ${load.name}, ${phase}`;
      const { longestTask, seconds } = await probe(name, work);
      const finding = `longest task ${longestTask || 'under 50'} ms, in ${seconds.toFixed(1)} s`;
      judge(longestTask <= AIM.taskMs, `${name}: ${finding}`);
    };
    const file = { path: path.join(folder, `${load.name}.${form}`), rows };
    await writeRows(file.path, form, load.rows());
    for (const [phase, work] of Object.entries(phasesOf(page, load, file))) {
      await watch(phase, work);
      const { button = '', after } = load.save ?? {};
      if (after === phase) await watch(button, () => save(button));
    }
  }
}

if (flags.profiles) mkdirSync(flags.profiles, { recursive: true });
const browser = await chromium.launch(launchOptions());
const folder = mkdtempSync(path.join(tmpdir(), 'dvload-bench-'));
try {
  console.log(`Chromium ${browser.version()}, ${cpus().length} x ${cpus()[0]?.model}`);
  console.log(`Aims: no task over ${AIM.taskMs} ms, and a first load under ${AIM.kilobytes} kB.`);
  for (const form of forms) {
    await withServers(path.join(folder, form), async (link) => {
      const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
      page.setDefaultTimeout(PATIENCE_MS);
      page.on('pageerror', (error) => judge(false, `the page threw ${error.stack}`));
      await measure(page, link, form);
      await page.close();
    });
  }
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
