// What loading a file of failed rows has to know of the run that they came from.
import { addTo } from '../collections.ts';
import { isSameAddress, isSameEnvironment } from '../dataverse/environment-id.ts';
import { journalsOf, type KnownRun } from '../journal/known-runs.ts';
import { replay } from '../journal/replay.ts';
import { shortHash } from '../journal/run-index.ts';
import type { RunState } from '../journal/run-state.ts';
import { mappingSchema, type Mapping } from '../mapping/mapping.ts';
import type { LaterRow } from '../plan/plan-input.ts';
import { Refusal } from '../refusal.ts';
import type { Source } from '../source/source.ts';
import { quote } from '../wording.ts';
import type { LoadHistory } from './load-history.ts';

const AS_OTHER_ROWS =
  'To use the rows for something else, copy them to a new file, without the columns that dvload added.';

/**
 * Refuses failed rows whose mark names another table or mode. Another fixed value may be the very
 * correction that they need, so it is only warned of.
 */
export function guardFailedRows(mapping: Mapping, { name, mark }: Source): string[] {
  const { table = mapping.targetEntitySet, mode = mapping.conflictMode } = mark?.origin ?? {};
  if (table !== mapping.targetEntitySet || mode !== mapping.conflictMode)
    throw otherMapping(name, `in ${mode} mode into ${table}`, mapping);
  const { columns = [] } = mappingSchema.safeParse(mark?.origin?.mapping).data ?? {};
  return columns.flatMap(({ target, constant }) => {
    const isKept = mapping.columns.some((it) => it.target === target && it.constant === constant);
    return constant === undefined || isKept
      ? []
      : `The rows of ${name} come from a load with the fixed value ${quote(String(constant))} for ${target}, which this mapping does not have.`;
  });
}

/**
 * The journal's name of the run that the rows failed in. Rows that have lost their mark are taken
 * for those of the latest run that had the same headers and failures, and are refused if no such
 * run had this mapping's mode.
 */
export async function runOfFailedRows(
  mapping: Mapping,
  { name, headers, mark }: Source,
  history: LoadHistory,
  warn: (warning: string) => void,
): Promise<string | undefined> {
  const [runs, { here }] = [await history.all(), history];
  if (mark?.origin) {
    const { run, environmentUrl } = mark.origin;
    const known = runs.find((it) => it.name === run);
    if (known && !isSameEnvironment(known, here)) {
      const reason = `The rows of ${name} failed in ${environmentUrl}, so the rest of their source is there, and not in this environment.`;
      throw new Refusal('SOURCE', `${reason} Give that one with --env. ${AS_OTHER_ROWS}`, {
        reason: `${reason} Switch to that one. ${AS_OTHER_ROWS}`,
      });
    }
    // With no record of the run, the address may be another name of this environment.
    const isHere = known !== undefined || isSameAddress(environmentUrl, here.environmentUrl);
    if (!isHere)
      warn(`The rows of ${name} failed in ${environmentUrl}, which may be another environment.`);
    return run;
  }
  const sameHeaders = shortHash(headers);
  const alike = runs.filter(
    ({ source, ending }) => source.headers === sameHeaders && ending?.failed !== 0,
  );
  const deletes = mapping.conflictMode === 'delete';
  const origin = (deletes ? alike.slice(0, 1) : alike).find(
    ({ mode }) => mode === mapping.conflictMode,
  );
  if (origin) return origin.name;
  if (alike[0]) throw otherMapping(name, `in ${alike[0].mode} mode`, mapping);
  if (deletes) throw otherMapping(name, 'that is not known to have been a delete', mapping);
  return undefined;
}

function otherMapping(name: string, load: string, mapping: Mapping): Refusal {
  return new Refusal(
    'MAPPING',
    `${name} holds the failed rows of a load ${load}, and this mapping is for ${mapping.conflictMode} mode and ${mapping.targetEntitySet}. Load them with the mapping that they came from. ${AS_OTHER_ROWS}`,
  );
}

/**
 * By record id: the rows that have loaded it, in the run of the failed rows or in a later one. It
 * passes over runs that have been undone, and over loads of failed rows, which may be these.
 */
export async function rowsLoadedSince(
  failedIn: string,
  runs: readonly KnownRun[],
  ids: ReadonlySet<string>,
): Promise<Map<string, LaterRow[]>> {
  const later = new Map<string, LaterRow[]>();
  const since = runs.filter(({ name, source }) => name >= failedIn && !source.partial);
  for (const run of ids.size > 0 ? since : []) {
    const { name, source, startedAt, targets } = run;
    const journals = await journalsOf(run);
    if (!journals) continue;
    const rows = new Map<string, string>();
    let last: RunState | undefined;
    for await (const { entry, state, settled } of replay(journals, name)) {
      last = state;
      for (const { change, outcome } of settled) {
        const isLoaded = outcome.kind === 'written' || outcome.kind === 'unneeded';
        if (change.row && isLoaded && ids.has(change.id))
          rows.set(change.id, `row ${change.row.number}`);
      }
      const unchanged = entry.type === 'decided' ? entry.ids.slice(0, entry.unchanged.length) : [];
      for (const id of unchanged) if (ids.has(id)) rows.set(id, 'a row');
    }
    for (const [id, row] of last?.undo?.finished ? [] : rows) {
      addTo(later, id, {
        where: `${row} of ${source.name}, in the run that started at ${startedAt}`,
        targets,
      });
    }
  }
  return later;
}
