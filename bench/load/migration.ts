import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Counts } from '../../engine/journal/entry.ts';
import type { UndoResult } from '../../engine/report/undo-report.ts';
import type { Sandbox } from '../../sidecar/sandbox/sandbox.ts';
import { runProgram, withSandbox, type RealRun } from './real.ts';

export interface Migration {
  readonly runs: Readonly<Record<string, RealRun>>;
  readonly created: number;
  /** Records whose parent, state and created date are the file's. */
  readonly faithful: number;
  /** By the second load. */
  readonly rewritten: number;
  /** After the undo. */
  readonly remaining: number;
}

interface Row {
  readonly name: string;
  readonly parent: string;
  readonly status: 'Active' | 'Inactive';
  readonly created: string;
}

const PLAN = 'migration.dvplan.json';
const CONTACTS_PER_ACCOUNT = 3;
const STEPS = {
  accounts: { name: 'name', parent: 'parentaccountid', key: ['name'] },
  contacts: { name: 'lastname', parent: 'parentcustomerid', key: ['lastname', 'parentcustomerid'] },
} as const;
type Step = keyof typeof STEPS;

function rowAt(at: number, name: string, parent: number): Row {
  const created = new Date(Date.UTC(2010, 0, 1, at)).toISOString().replace('.000', '');
  return { name, parent: `Account ${parent}`, status: at % 7 ? 'Active' : 'Inactive', created };
}

/** Each parent comes after its children, and the last two accounts are each other's. */
function rowsOf(accounts: number): Record<Step, Row[]> {
  const last = accounts - 1;
  const parentOf = (at: number): number => last - (at === last ? 1 : Math.floor((last - at) / 10));
  return {
    accounts: Array.from({ length: accounts }, (_, at) => rowAt(at, `Account ${at}`, parentOf(at))),
    // Only a name and its company together tell one contact from another.
    contacts: Array.from({ length: accounts * CONTACTS_PER_ACCOUNT }, (_, at) =>
      rowAt(at, `Contact ${Math.floor(at / accounts)}`, at % accounts),
    ),
  };
}

async function writeStep(
  folder: string,
  url: string,
  step: Step,
  rows: readonly Row[],
): Promise<object> {
  const { name, parent, key } = STEPS[step];
  const byName = { bindEntitySet: 'accounts', lookupResolution: 'text', keyAttribute: 'name' };
  const mapping = {
    schemaVersion: 1,
    name: step,
    environmentUrl: url,
    targetEntitySet: step,
    conflictMode: 'upsert',
    upsertKey: key,
    skipUnchanged: true,
    columns: [
      { source: 'name', target: name, kind: 'string' },
      { source: 'parent', target: parent, kind: 'lookup', ...byName },
      { source: 'status', target: 'statuscode', kind: 'status' },
      { source: 'created', target: 'overriddencreatedon', kind: 'datetime' },
    ],
  };
  const lines = ['name,parent,status,created', ...rows.map((row) => Object.values(row).join(','))];
  const files = { mapping: `${step}.dvmap.json`, workbook: `${step}.csv` };
  await writeFile(path.join(folder, files.mapping), JSON.stringify(mapping));
  await writeFile(path.join(folder, files.workbook), lines.join('\n'));
  return { id: step, ...files };
}

function countFaithful(sandbox: Sandbox, step: Step, rows: readonly Row[]): number {
  const { name, parent } = STEPS[step];
  const names = new Map(sandbox.records('accounts').map((it) => [it.accountid, it.name]));
  const held = new Set(
    sandbox.records(step).map((it) => {
      const status = it.statecode === 0 ? 'Active' : 'Inactive';
      return JSON.stringify([it[name], names.get(it[`_${parent}_value`]), status, it.createdon]);
    }),
  );
  return rows.filter((row) => held.has(JSON.stringify(Object.values(row)))).length;
}

/** Loads accounts and their contacts as one plan, loads them again, and undoes the first load. */
export function migrate(accounts: number): Promise<Migration> {
  return withSandbox(async (folder, { sandbox, url, token }) => {
    const runs: Record<string, RealRun> = {};
    async function run<Result>(name: string, ...args: string[]): Promise<Result> {
      const { result, ...usage } = await runProgram<Result>(folder, token, args);
      runs[name] = usage;
      return result;
    }
    const rows = rowsOf(accounts);
    const order = Object.keys(STEPS) as Step[];
    const steps = await Promise.all(order.map((step) => writeStep(folder, url, step, rows[step])));
    await writeFile(
      path.join(folder, PLAN),
      JSON.stringify({ schemaVersion: 1, name: 'Migration', steps }),
    );

    type Loaded = Counts & { steps: { id: Step; result: { runId: string } }[] };
    const first = await run<Loaded>('load', 'run-all', PLAN);
    const faithful = order.reduce((sum, step) => sum + countFaithful(sandbox, step, rows[step]), 0);
    const second = await run<Loaded>('second load', 'run-all', PLAN);
    for (const { id, result } of first.steps.toReversed()) {
      await run<UndoResult>(
        `undo ${id}`,
        'undo',
        `${id}.dvmap.json`,
        '--run',
        result.runId,
        '--yes',
      );
    }
    const remaining = order.reduce((sum, step) => sum + sandbox.records(step).length, 0);
    return { runs, created: first.created, faithful, rewritten: second.succeeded, remaining };
  });
}
