// Whole jobs on files of odd shapes, each step in a program of its own.
import { rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { WebApiGateway } from '../../engine/dataverse/web-api/web-api-gateway.ts';
import type { RunningSandbox } from '../../sidecar/sandbox/server.ts';
import { createNotesTable } from './notes-table.ts';
import { longRows, strayRows, wideRows, writeCsv, writeXlsx } from './odd-files.ts';
import { measureProgram, megabytesIn, withSandbox, type RealRun } from './real.ts';

type Runs = Record<string, RealRun>;

const CODE = { source: 'Code', target: 'new_code', kind: 'string' };
const NAME = { source: 'Name', target: 'new_name', kind: 'string' };
const TEXT = { source: 'Text', target: 'new_text', kind: 'memo' };
const NOTES = { targetEntitySet: 'new_notes', columns: [CODE, NAME, TEXT] };
const BY_CODE = { ...NOTES, upsertKey: ['new_code'] };
const MAPPINGS = {
  insert: NOTES,
  short: { ...NOTES, columns: [CODE, NAME] },
  upsert: { ...BY_CODE, conflictMode: 'upsert' },
  delete: { ...BY_CODE, conflictMode: 'delete', columns: [CODE] },
  failing: {
    targetEntitySet: 'accounts',
    columns: [
      { ...NAME, target: 'name' },
      { ...TEXT, target: 'description' },
    ],
  },
};

class Steps {
  readonly runs: Runs = {};
  readonly #folder: string;
  readonly #server: RunningSandbox;

  constructor(folder: string, server: RunningSandbox) {
    this.#folder = folder;
    this.#server = server;
  }

  path(name: string): string {
    return path.join(this.#folder, name);
  }

  async prepare(): Promise<void> {
    const { url, token } = this.#server;
    for (const [name, fields] of Object.entries(MAPPINGS)) {
      const mapping = { schemaVersion: 1, name, environmentUrl: url, ...fields };
      await writeFile(this.path(`${name}.dvmap.json`), JSON.stringify(mapping));
    }
    await createNotesTable(new WebApiGateway({ url, token: () => Promise.resolve(token) }));
  }

  /** @param shows What the output must hold, to prove that the work was done. */
  async measure(name: string, command: string, shows: string, exitCode = 0): Promise<void> {
    const args = command.split(' ');
    const { output, ...run } = await measureProgram(this.#folder, this.#server.token, args, {
      exitCode,
    });
    if (!output.includes(shows)) throw new Error(`${name} gave ${output.slice(0, 1000)}`);
    this.runs[name] = run;
  }

  /** Kills a load once it has sent its third bulk message. */
  async interrupt(command: string): Promise<void> {
    const { sandbox, token } = this.#server;
    let sent = 0;
    await measureProgram(this.#folder, token, command.split(' '), {
      exitCode: null,
      onStart(child) {
        sandbox.hooks.intercept = (request, proceed) => {
          if (request.url.endsWith('Multiple') && ++sent === 3) child.kill('SIGKILL');
          return proceed();
        };
      },
    });
    sandbox.hooks.intercept = undefined;
  }
}

function withSteps(work: (steps: Steps) => Promise<void>): Promise<Runs> {
  return withSandbox(async (folder, server) => {
    const steps = new Steps(folder, server);
    await steps.prepare();
    await work(steps);
    return steps.runs;
  });
}

async function firstLoad(
  steps: Steps,
  mapping: string,
  file: string,
  total: number,
): Promise<void> {
  const [load, created] = [`run ${mapping}.dvmap.json -w ${file} --json`, `"created":${total},`];
  await steps.measure('inspect', `inspect ${file} --json`, `"rowCount":${total},`);
  await steps.measure('validate', `validate ${mapping}.dvmap.json -w ${file}`, 'Dry run');
  await steps.measure('dry run', `${load} --dry-run`, created);
  await steps.measure('insert', load, created);
}

export function longCells(total: number): Promise<Runs> {
  return withSteps(async (steps) => {
    const all = (count: string): string => `"${count}":${total},`;
    const run = (mapping: string, file = 'long.csv'): string =>
      `run ${mapping}.dvmap.json -w ${file} --json`;
    const undo = (mapping: string): string => `undo ${mapping}.dvmap.json --yes --json`;
    await writeCsv(steps.path('long.csv'), total, longRows(1));
    await firstLoad(steps, 'insert', 'long.csv', total);
    await steps.measure('undo of the insert', undo('insert'), all('deleted'));
    await steps.measure('save', `${run('upsert')} --dry-run --save long.dvchanges`, all('created'));
    await steps.measure('apply', 'apply long.dvchanges --json', all('created'));
    await rm(steps.path('long.dvchanges'));

    await writeCsv(steps.path('long.csv'), total, longRows(2));
    await steps.measure('upsert', run('upsert'), all('updated'));
    await steps.measure('undo of the upsert', undo('upsert'), all('restored'));
    await writeCsv(steps.path('keys.csv'), total, (row) => longRows(1)(row).slice(0, 2));
    await steps.measure('delete by key', run('delete', 'keys.csv'), all('removed'));
    await steps.measure('long column unmapped', run('short'), all('created'));
    await steps.measure('undo of that', undo('short'), all('deleted'));
    await steps.interrupt(run('insert'));
    await steps.measure('resume', `${run('insert')} --resume`, all('created'));
  });
}

export function longCellsInWorkbook(total: number): Promise<Runs> {
  return withSteps(async (steps) => {
    await writeXlsx(steps.path('long.xlsx'), total, longRows(1));
    await firstLoad(steps, 'insert', 'long.xlsx', total);
  });
}

/** The column is too short for every row. */
export function longCellsFailing(total: number): Promise<Runs> {
  return withSteps(async (steps) => {
    const [load, failed] = ['run failing.dvmap.json -w long.csv --json', `"failed":${total},`];
    await writeCsv(steps.path('long.csv'), total, longRows(1));
    await steps.measure('validate', 'validate failing.dvmap.json -w long.csv', 'would fail', 1);
    await steps.measure('dry run', `${load} --dry-run`, failed, 1);
    await steps.measure('no failed rows', `${load} --no-failed-rows`, failed, 1);
    await steps.measure('run', load, failed, 1);
    await steps.measure('history', 'history failing.dvmap.json --json', failed);
  });
}

export function manyColumns(total: number): Promise<Runs> {
  return withSteps(async (steps) => {
    await writeCsv(steps.path('wide.csv'), total, wideRows(5000));
    await firstLoad(steps, 'short', 'wide.csv', total);
    await steps.measure('undo', 'undo short.dvmap.json --yes --json', `"deleted":${total},`);
  });
}

export async function strayCell(total: number): Promise<{ runs: Runs; logMegabytes: number }> {
  let logMegabytes = 0;
  const runs = await withSteps(async (steps) => {
    await writeXlsx(steps.path('stray.xlsx'), total, strayRows);
    await firstLoad(steps, 'short', 'stray.xlsx', total);
    logMegabytes = await megabytesIn(steps.path('logs'));
  });
  return { runs, logMegabytes };
}
