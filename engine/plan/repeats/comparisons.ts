import { groupBy } from '../../collections.ts';
import type { Table } from '../../dataverse/metadata/table.ts';
import { stateColumns } from '../../dataverse/records/record-state.ts';
import type { KnownRun } from '../../journal/known-runs.ts';
import { columnFacts, mappingHash, type RunSummary } from '../../journal/run-index.ts';
import { targetColumn } from '../../mapping/bind-mapping.ts';
import type { Mapping } from '../../mapping/mapping.ts';

/** Earlier runs whose rows are compared with a load's on the same columns. */
export interface Comparison {
  readonly runs: readonly KnownRun[];
  /** The columns of the load's rows that count, where the earlier runs had fewer. */
  readonly ownColumns?: ReadonlySet<string>;
  /** The columns of their rows that count, where they had more. Only their journals can give those. */
  readonly theirColumns?: ReadonlySet<string>;
  /** They had this very source, so a row is known by its place in it, whatever was made of it. */
  readonly byPlace?: boolean;
  /** They had it with another mapping. */
  readonly isRemapped?: boolean;
}

export interface Compared {
  readonly table: Table;
  readonly mapping: Mapping;
  readonly fingerprint: string;
  /** Those of the table and the environment, the latest first. */
  readonly runs: readonly KnownRun[];
}

type Columns = Pick<RunSummary, 'targets' | 'origins'>;

/** Each one costs a journal to read or a table in memory, and a second try follows its first soon. */
const MOST_WITH_OTHER_COLUMNS = 3;

export function comparisonsFor({ table, mapping, fingerprint, runs }: Compared): Comparison[] {
  const [own, essence] = [columnFacts(mapping.columns), mappingHash(mapping)];
  // With the same mapping too, the values can differ: a number's format is no part of a fingerprint.
  const hadSource = (run: KnownRun): boolean =>
    run.source.fingerprint === fingerprint && makeSameRecords(own, run);
  const others = runs.filter((run) => !hadSource(run));
  const byMapping = groupBy(runs.filter(hadSource), (run) => run.mapping !== essence);
  return [
    ...[...byMapping].map(([isRemapped, alike]) => ({ runs: alike, byPlace: true, isRemapped })),
    ...byValues(table, own.targets, others),
  ];
}

/**
 * A corrected target or format leaves a row the same record. Another fixed value, or a column that
 * is filled from other cells, as for a row's second contact, makes another.
 */
function makeSameRecords(a: Columns, b: Columns): boolean {
  const fillsOtherwise = (one: Columns, other: Columns): boolean => {
    const targets = other.targets.map((target) => target.toLowerCase());
    return one.origins.some(
      (origin, at) =>
        targets.includes(one.targets[at]?.toLowerCase() ?? '') && !other.origins.includes(origin),
    );
  };
  const sharesHeader = a.origins.some((it) => !it.startsWith('=') && b.origins.includes(it));
  return sharesHeader && !fillsOtherwise(a, b) && !fillsOtherwise(b, a);
}

/**
 * A person who adds a column to the mapping, or drops one that made rows fail, still loads the
 * same records. So a run whose columns contain the load's, or lie within them, is compared too.
 */
function byValues(
  table: Table,
  targets: readonly string[],
  runs: readonly KnownRun[],
): Comparison[] {
  const own = columnsWritten(table, targets);
  const nameOf = (columns: ReadonlySet<string>): string => [...columns].sort().join();
  const alike = groupBy(runs, (run) => nameOf(columnsWritten(table, run.targets)));
  const same = alike.get(nameOf(own));
  const others = [...alike.values()].flatMap((group): Comparison[] => {
    if (group === same) return [];
    const theirs = columnsWritten(table, group[0]?.targets ?? []);
    if ([...theirs].every((name) => own.has(name))) return [{ runs: group, ownColumns: theirs }];
    if (![...own].every((name) => theirs.has(name))) return [];
    return [{ runs: group.slice(0, MOST_WITH_OTHER_COLUMNS), theirColumns: own }];
  });
  return [...(same ? [{ runs: same }] : []), ...others.slice(0, MOST_WITH_OTHER_COLUMNS)];
}

/** A state brings its status along, and a status its state. */
function columnsWritten(table: Table, targets: readonly string[]): Set<string> {
  const state = stateColumns(table).map(({ name }) => name);
  const names = targets.map((target) => targetColumn(table, target)?.name ?? target);
  const written = names.flatMap((name) => (state.includes(name) ? state : name));
  return new Set(written.filter((name) => name !== table.primaryId));
}
