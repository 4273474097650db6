import { groupBy } from '../collections.ts';
import type { Column, Table } from '../dataverse/metadata/table.ts';
import { CLUES, type Clue } from './candidates.ts';
import { emailColumns, isEmailColumn, mentionsMail, shareEmails } from './email-columns.ts';
import { plain } from './header-names.ts';
import type { TriedCandidate } from './try-values.ts';

type Matches = Map<number, TriedCandidate>;

const NAMES: readonly Clue[] = CLUES.slice(0, CLUES.indexOf('labels'));

/** By position, the column that each header goes to: the surest that is free and that it fits. */
export function matchHeaders(
  headers: readonly string[],
  candidates: readonly TriedCandidate[],
  table: Table,
): Matches {
  const matches: Matches = new Map();
  const others = candidates.filter(({ column }) => !isEmailColumn(column));
  const weak = new Set(others.filter((one) => isLastResort(one, others)));
  const rounds = [false, true].flatMap((last) =>
    NAMES.map((clue) => others.filter((one) => one.clue === clue && weak.has(one) === last)),
  );
  const outdone = new Set<number>();
  for (const round of rounds) matchByName(headers, round, matches, outdone);
  matchEmails(headers, candidates, table, matches);
  matchByLabels(others, matches, outdone);
  return matches;
}

/** "State" and "Status" each name several columns, and the values may speak for a less sure one. */
function isLastResort(
  { column, position, trial }: TriedCandidate,
  candidates: readonly TriedCandidate[],
): boolean {
  if (column.type !== 'state' && column.type !== 'status') return false;
  const fitsBetter = (other: TriedCandidate): boolean =>
    other.position === position && 'options' in other.column && other.trial.misfits < trial.misfits;
  return trial.filled === 0 || candidates.some(fitsBetter);
}

function stillOpen(candidates: readonly TriedCandidate[], matches: Matches): TriedCandidate[] {
  const taken = new Set([...matches.values()].map(({ column }) => column));
  return candidates.filter(({ position, column }) => !matches.has(position) && !taken.has(column));
}

/** @param outdone Gains the headers that lose a column to an equal header, and so get none. */
function matchByName(
  headers: readonly string[],
  candidates: readonly TriedCandidate[],
  matches: Matches,
  outdone: Set<number>,
): void {
  const open = stillOpen(candidates, matches).filter(({ position }) => !outdone.has(position));
  const claims = [...groupBy(open, ({ position }) => position).values()].flatMap(onlyOne);
  for (const rivals of groupBy(claims, ({ column }) => column).values()) {
    const [fullest, ...losers] = rivals.toSorted((a, b) => b.trial.filled - a.trial.filled);
    if (!fullest) continue;
    matches.set(fullest.position, fullest);
    const header = plain(headers[fullest.position] ?? '');
    for (const { position } of losers) {
      if (plain(headers[position] ?? '') === header) outdone.add(position);
    }
  }
}

/** Of columns that one header names alike, its values may single one out. Text fits too much to. */
function onlyOne(named: readonly TriedCandidate[]): TriedCandidate[] {
  const isText = ({ type }: Column): boolean => type === 'string' || type === 'memo';
  const possible = named.filter(({ column, trial }) => isText(column) || !trial.misfit);
  const proved = possible.filter(({ column, trial }) => 'options' in column && trial.filled > 0);
  const left = proved.length > 0 ? proved : possible;
  return left.length === 1 ? left.filter(({ trial }) => !trial.misfit) : [];
}

function matchEmails(
  headers: readonly string[],
  candidates: readonly TriedCandidate[],
  table: Table,
  matches: Matches,
): void {
  const open = stillOpen(candidates, matches).filter(
    ({ column, clue, trial }) =>
      isEmailColumn(column) && !trial.misfit && (clue !== 'emails' || trial.addresses > 0),
  );
  const all = [...groupBy(open, ({ position }) => position)].map(([position, tried]) => ({
    position,
    header: headers[position] ?? '',
    addresses: Math.max(...tried.map(({ trial }) => trial.addresses)),
    isNamed: tried.some(({ clue }) => clue !== 'emails') || mentionsMail(headers[position] ?? ''),
  }));
  // Addresses under any other header may be anyone's, so they are taken only when they are alone.
  const named = all.filter(({ isNamed }) => isNamed);
  const meant = named.length > 0 || all.length > 1 ? named : all;
  for (const [column, { position }] of shareEmails(meant, emailColumns(table))) {
    const match = candidates.find((one) => one.position === position && one.column === column);
    if (match) matches.set(position, match);
  }
}

/** Labels alone count only where one header and one column leave no doubt. */
function matchByLabels(
  candidates: readonly TriedCandidate[],
  matches: Matches,
  outdone: ReadonlySet<number>,
): void {
  const open = stillOpen(candidates, matches).filter(
    ({ clue, position, trial }) => clue === 'labels' && !outdone.has(position) && !trial.misfit,
  );
  for (const one of open) {
    const rivals = open.filter(
      ({ position, column }) => position === one.position || column === one.column,
    );
    if (rivals.length === 1) matches.set(one.position, one);
  }
}
