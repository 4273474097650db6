// The built program loads back a large export in which a few rows have been edited.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { webApiEnvironment } from '../../engine/dataverse/web-api/web-api-gateway.ts';
import { exportWorkbook } from '../../engine/export/export-workbook.ts';
import { openTableExport } from '../../engine/jobs/export-table.ts';
import { formatMapping } from '../../engine/mapping/parse-mapping.ts';
import type { Cell } from '../../engine/source/cell.ts';
import { startSandbox } from '../../sidecar/sandbox/server.ts';
import { COLUMNS, seed } from './export.ts';
import { runProgram, type RealRun } from './real.ts';

/** `requests` counts all of the run's, those for metadata included. */
export async function runLoadBack(
  total: number,
  edited: number,
): Promise<RealRun & { readonly written: number; readonly requests: number }> {
  const server = await startSandbox({ recordRequests: true });
  const { sandbox, url, token } = server;
  const folder = await mkdtemp(path.join(tmpdir(), 'dvload-bench-'));
  try {
    seed(sandbox, total);
    const { sheet, selection } = await openTableExport({
      environment: webApiEnvironment(url, () => Promise.resolve(token)),
      request: { entitySet: 'dv_items', columns: COLUMNS },
      form: 'xlsx',
    });
    const [nameAt, step] = [COLUMNS.indexOf('dv_name'), Math.floor(total / edited)];
    async function* rows(): AsyncGenerator<Cell[][]> {
      let index = 0;
      for await (const records of selection.records()) {
        yield records.map((record) => {
          const isEdited = index % step === 0 && index / step < edited;
          index++;
          return isEdited ? sheet.rowOf(record).with(nameAt, `Edit ${index}`) : sheet.rowOf(record);
        });
      }
    }
    await writeFile(path.join(folder, 'items.xlsx'), exportWorkbook(sheet, rows()));
    await writeFile(path.join(folder, 'items.dvmap.json'), formatMapping(sheet.mapping));
    sandbox.requests.length = 0;
    const args = ['run', 'items.dvmap.json', '-w', 'items.xlsx'];
    const { result, ...usage } = await runProgram<{ succeeded: number }>(folder, token, args);
    return { ...usage, written: result.succeeded, requests: sandbox.requests.length };
  } finally {
    await server.close();
    await rm(folder, { recursive: true });
  }
}
