import type { Mapping } from '../mapping/mapping.ts';
import { parseMapping } from '../mapping/parse-mapping.ts';
import type { RunEntry } from './entry.ts';
import { replay } from './replay.ts';
import type { RunState } from './run-state.ts';
import { latestFirst, type JournalStore } from './store.ts';

export interface StoredRun {
  readonly name: string;
  readonly state: RunState;
}

/** Settings that change how a run goes but not what it writes, so a resume may change them. */
const TUNING = [
  'maxErrors',
  'maxRemovals',
  'concurrency',
  'batchSize',
  'notifyUrl',
  'updatedAt',
  'description',
  '$schema',
];

export function journalName({ startedAt, runId }: Pick<RunEntry, 'startedAt' | 'runId'>): string {
  return `${startedAt.replace(/[-:.]/g, '')}_${runId}`;
}

export function runIdIn(journal: string): string {
  return journal.slice(journal.indexOf('_') + 1);
}

/** The mapping's runs that are `wanted`, the latest first. */
export async function* runsIn(
  store: JournalStore,
  wanted: (run: RunEntry) => boolean = () => true,
): AsyncGenerator<StoredRun> {
  for (const name of await latestFirst(store)) {
    const run = await readRun(store, name, wanted);
    if (run) yield run;
  }
}

/** The latest of those in one environment. */
export async function latestRun(
  store: JournalStore,
  environmentUrl: string,
  wanted: (run: RunEntry) => boolean = () => true,
): Promise<StoredRun | undefined> {
  const isWanted = (run: RunEntry): boolean => run.environmentUrl === environmentUrl && wanted(run);
  for await (const run of runsIn(store, isWanted)) return run;
  return undefined;
}

export async function readRun(
  store: JournalStore,
  name: string,
  wanted: (run: RunEntry) => boolean = () => true,
): Promise<StoredRun | undefined> {
  let state: RunState | undefined;
  for await (const step of replay(store, name)) {
    if (!state && !wanted(step.state.run)) break;
    state = step.state;
  }
  return state && { name, state };
}

/** What differs between an earlier run and the one asked for now, if anything. */
export function whatChanged(
  run: RunEntry,
  mapping: Mapping,
  fingerprint: string,
): 'mapping' | 'source' | undefined {
  // Parsed again, so that a default added by a later release is no difference.
  if (essence(parseMapping(run.mapping)) !== essence(mapping)) return 'mapping';
  return run.source.fingerprint === fingerprint ? undefined : 'source';
}

function essence(mapping: Mapping): string {
  const fields = Object.entries(mapping).filter(([field]) => !TUNING.includes(field));
  return JSON.stringify(Object.fromEntries(fields));
}

export function describeRun({ run, settledRows }: RunState): string {
  return `The run of ${run.source.name} that started at ${run.startedAt} stopped after ${settledRows} of ${run.source.total} rows`;
}
