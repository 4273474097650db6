// Whole runs of the built program that end with a large workbook.
import { openAsBlob } from 'node:fs';
import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { openSourceFile } from '../../engine/source/source-file.ts';
import { startFreeServer } from './free-server.ts';
import { csvText, item, mappingText, otherColumns, type Item } from './items.ts';
import { measureProgram, type RealRun } from './real.ts';

interface Job {
  readonly mode: 'insert' | 'upsert';
  readonly itemAt: (at: number) => Item;
  readonly flags: readonly string[];
  readonly exitCode?: number;
  /** How the workbook's name starts, and its first sheet's rows for each row of the file. */
  readonly workbook: string;
  readonly rowsEach: number;
}

/** An item's ten columns, with text where a number belongs, and twenty more that are not mapped. */
function faultyItem(at: number): Item {
  return { ...item(at), dv_number: `About ${at}`, ...otherColumns(at) };
}

export async function failedRowsOf(total: number): Promise<Record<string, RealRun>> {
  const job = { itemAt: faultyItem, exitCode: 1, workbook: 'failed_', rowsEach: 1 };
  return { run: await measure(total, { ...job, mode: 'insert', flags: ['--json'] }) };
}

export async function changesOf(total: number): Promise<Record<string, RealRun>> {
  const job = {
    itemAt: (at: number) => item(at, 1),
    flags: ['--dry-run', '--changes', 'changes.xlsx'],
    workbook: 'changes',
  };
  return {
    creates: await measure(total, { ...job, mode: 'insert', rowsEach: 1 }),
    updates: await measure(total, { ...job, mode: 'upsert', rowsEach: 2 }),
  };
}

async function measure(total: number, job: Job): Promise<RealRun> {
  const { mode, exitCode } = job;
  const folder = await mkdtemp(path.join(tmpdir(), 'dvload-bench-'));
  const server = await startFreeServer(mode === 'insert' ? 0 : total);
  try {
    const mapping = mappingText(server.url, { entitySet: 'dv_items', mode });
    await writeFile(path.join(folder, 'items.dvmap.json'), mapping);
    await writeFile(path.join(folder, 'items.csv'), csvText(total, job.itemAt));
    const args = ['run', 'items.dvmap.json', '-w', 'items.csv', ...job.flags];
    const run = await measureProgram(folder, server.token, args, { exitCode });
    const rows = await rowsOfWorkbook(folder, job.workbook);
    if (rows !== total * job.rowsEach) throw new Error(`The workbook has ${rows} rows.`);
    return run;
  } finally {
    await server.close();
    await rm(folder, { recursive: true });
  }
}

async function rowsOfWorkbook(folder: string, start: string): Promise<number> {
  const files = await readdir(folder, { recursive: true });
  const name = files.find((file) => path.basename(file).startsWith(start)) ?? start;
  const file = await openSourceFile(name, await openAsBlob(path.join(folder, name)));
  let rows = 0;
  for await (const block of (await file.open({})).rows()) rows += block.length;
  return rows;
}
