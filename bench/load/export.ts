// An export beside one cursor that reads the same columns, on the same modelled server.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Pacer } from '../../engine/dataverse/pacer.ts';
import { WebApiGateway } from '../../engine/dataverse/web-api/web-api-gateway.ts';
import type { TableRequest } from '../../engine/export/selection.ts';
import { openTableExport } from '../../engine/jobs/export-table.ts';
import type { Sandbox } from '../../sidecar/sandbox/sandbox.ts';
import { startSandbox } from '../../sidecar/sandbox/server.ts';
import { VirtualClock } from '../virtual-clock.ts';
import { CATEGORY, item } from './items.ts';
import { PUBLISHED_COSTS, type ModelledRun } from './modelled.ts';
import { runProgram, type RealRun } from './real.ts';

const LOOKUPS = [CATEGORY.column, 'ownerid', 'transactioncurrencyid'];
export const COLUMNS = [...Object.keys(record(0)), ...LOOKUPS, 'statuscode', 'createdon'];
const SEEDED_AT_ONCE = 5000;

function record(at: number): Record<string, unknown> {
  return {
    ...item(at),
    dv_region: `Region ${at % 4999}`,
    dv_big: at * 1_000_003,
    dv_exact: (at * 37) / 64,
    dv_ratio: (at % 1000) / 8,
    dv_tags: ['1', '1,2', '2,3'][at % 3],
  };
}

/** Most ids are the server's own, in sequence. One batch in five has random ones. */
export function seed(sandbox: Sandbox, total: number): void {
  const categories = sandbox.seed(
    CATEGORY.entitySet,
    CATEGORY.names.map((dv_name) => ({ dv_name })),
  );
  for (let start = 0; start < total; start += SEEDED_AT_ONCE) {
    const isRandom = start % (5 * SEEDED_AT_ONCE) === 0;
    const bodies = Array.from({ length: Math.min(SEEDED_AT_ONCE, total - start) }, (_, offset) => {
      const at = start + offset;
      // A category and a day are a key, and the days repeat every 2,000 records.
      const category = categories[Math.floor(at / 2000)];
      return {
        ...record(at),
        ...(category && {
          [`${CATEGORY.navigation}@odata.bind`]: `/${CATEGORY.entitySet}(${category})`,
        }),
        ...(isRandom && { dv_itemid: crypto.randomUUID() }),
      };
    });
    sandbox.seed('dv_items', bodies);
  }
}

interface ExportRuns {
  readonly cursor: ModelledRun;
  readonly dvload: ModelledRun;
  /** The built program, writing a workbook, with the server's costs switched off. */
  readonly program: RealRun & { readonly result: { readonly total: number } };
}

/** `written` counts the records read. The view is sorted by name. */
export async function runExport(total: number, view?: string): Promise<ExportRuns> {
  const clock = new VirtualClock();
  const latency = { ...PUBLISHED_COSTS };
  const server = await startSandbox({ clock, latency, limits: {} });
  const { sandbox, url, token } = server;
  const folder = await mkdtemp(path.join(tmpdir(), 'dvload-bench-'));
  let [requests, throttled] = [0, 0];
  const fetch = async (address: string, init: RequestInit): Promise<Response> => {
    const response = await sandbox.fetch(new Request(address, init));
    requests++;
    if (response.status === 429) throttled++;
    return response;
  };

  async function timed(read: () => Promise<number>): Promise<ModelledRun> {
    requests = throttled = 0;
    const [startedAt, cpuBefore] = [clock.now(), process.cpuUsage()];
    const written = await clock.drive(read());
    const { user, system } = process.cpuUsage(cpuBefore);
    const times = { seconds: (clock.now() - startedAt) / 1000, cpuSeconds: (user + system) / 1e6 };
    return { ...times, written, requests, throttled, failed: 0, scans: 0, bulkSizes: [] };
  }

  async function byCursor(): Promise<number> {
    const select = COLUMNS.map((name) => (LOOKUPS.includes(name) ? `_${name}_value` : name));
    let next: string | undefined = `${url}/api/data/v9.2/dv_items?$select=${select.join()}`;
    let read = 0;
    while (next) {
      const reply = await fetch(next, { headers: { Authorization: `Bearer ${token}` } });
      const page = (await reply.json()) as { value: unknown[]; '@odata.nextLink'?: string };
      read += page.value.length;
      next = page['@odata.nextLink'];
    }
    return read;
  }

  async function byExport(): Promise<number> {
    const request: TableRequest = { entitySet: 'dv_items', columns: COLUMNS, view };
    const options = { url, fetch, clock, token: () => Promise.resolve(token) };
    const connect = (asked: object): WebApiGateway => new WebApiGateway({ ...asked, ...options });
    const environment = { url, connect, pacer: new Pacer(clock) };
    const job = await openTableExport({ environment, request, form: 'csv' });
    for await (const bytes of job.bytes()) void bytes;
    return job.total;
  }

  try {
    seed(sandbox, total);
    const [cursor, dvload] = [await timed(byCursor), await timed(byExport)];
    Object.assign(latency, { request: 0, rowRead: 0 });
    const choice = ['--columns', COLUMNS.join(), ...(view ? ['--view', view] : [])];
    const program = await runProgram<{ total: number }>(folder, token, [
      'export',
      'dv_items',
      '--env',
      url,
      ...choice,
    ]);
    return { cursor, dvload, program };
  } finally {
    await server.close();
    await rm(folder, { recursive: true });
  }
}
