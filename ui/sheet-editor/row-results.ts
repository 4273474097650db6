// Which row of a sheet each result of a run belongs to. The user may have sorted, copied and edited
// rows since they were reviewed, so a row is known by what it holds and never by its place.
import { groupBy } from '../../engine/collections.ts';
import { comparable } from '../../engine/export/original.ts';
import type { ExportLayout } from '../../engine/plan/load-back/export-layout.ts';
import type { RowOutcome } from '../../engine/report/row-outcomes.ts';
import type { SourceRow } from '../../engine/source/source.ts';
import { cellText } from '../../engine/values/cell-text.ts';
import { isGuid } from '../../engine/values/guid.ts';
import { MESSAGE_HEADER } from '../workbook.ts';

/** Rows, and where their columns are. */
export interface Side {
  readonly headers: readonly string[];
  readonly layout: ExportLayout;
  readonly rows: readonly SourceRow[];
}

type KeyOf = (row: SourceRow, side: Side) => string | undefined;

const LABEL = /^Not published yet \([\da-f]{8}\)$/;

/** The message of a row that has no id yet, by which it is known again however it is edited. */
export function newLabel(): string {
  return `Not published yet (${crypto.randomUUID().slice(0, 8)})`;
}

export const labelOf: KeyOf = ({ cells }, { headers }) =>
  LABEL.exec(cellText(cells[headers.indexOf(MESSAGE_HEADER)] ?? null))?.[0];

/**
 * Gives each row of the sheet that has a result, with that result.
 *
 * @param outcomes By the index of a row in `loaded`.
 */
export function matchResults(
  loaded: Side,
  outcomes: ReadonlyMap<number, RowOutcome>,
  now: Side,
): Map<SourceRow, RowOutcome> {
  const matched = new Map<SourceRow, RowOutcome>();
  const open = new Set(loaded.rows.filter(({ index }) => outcomes.has(index)));
  const outcomeOf = ({ index }: SourceRow): RowOutcome => outcomes.get(index) as RowOutcome;
  /** @param areAlike Rows of one key can stand for each other. Otherwise it has to name only one. */
  const match = (keyOf: KeyOf, areAlike: boolean): void => {
    if (open.size === 0) return;
    const free = groupBy(
      now.rows.filter((row) => !matched.has(row)),
      (row) => keyOf(row, now),
    );
    for (const [key, rows] of groupBy(open, (row) => keyOf(row, loaded))) {
      const found = key === undefined ? [] : (free.get(key) ?? []);
      if (!areAlike && (rows.length > 1 || found.length > 1)) continue;
      rows.slice(0, found.length).forEach((row, at) => {
        matched.set(found[at] as SourceRow, outcomeOf(row));
        open.delete(row);
      });
    }
  };

  const names = [...loaded.layout.exported.keys()].filter((name) => now.layout.exported.has(name));
  const contentOf: KeyOf = (row, { layout }) => {
    const cells = names.map((name) =>
      comparable(row.cells[layout.exported.get(name) ?? -1] ?? null),
    );
    return JSON.stringify([layout.version(row), ...cells]);
  };
  const isCreated = (row: SourceRow): boolean => outcomeOf(row).status === 'Created';
  const idOf: KeyOf = (row, side) => {
    const id = side === loaded && isCreated(row) ? outcomeOf(row).id : side.layout.idText(row);
    return isGuid(id ?? '') ? id : undefined;
  };
  // An earlier try has given these their ids.
  match((row, side) => (side === now || isCreated(row) ? idOf(row, side) : undefined), true);
  match((row, side) => `${labelOf(row, side)} ${contentOf(row, side)}`, true);
  match(labelOf, false);
  match(
    (row, side) => (side === now && labelOf(row, side) ? undefined : contentOf(row, side)),
    true,
  );
  match(idOf, false);
  return matched;
}
