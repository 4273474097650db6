import { findColumn, type Table } from '../../engine/dataverse/metadata/table.ts';
import type { Field } from '../../engine/dataverse/records/record.ts';
import type { Change } from '../../engine/changes/change.ts';
import { alters, showField } from '../../engine/report/review-lines.ts';
import { cellText } from '../../engine/values/cell-text.ts';
import { shorten, type Excerpt } from './excerpt.ts';

const MOST_OF_EACH = 5;
const LONGEST_VALUE = 80;
const MOST_COLUMNS = 25;

type Kind = 'creates' | 'updates' | 'removals';

/** The first few of a dry run's changes, so that its counts can be checked against real values. */
export class ChangeSample {
  readonly #first: Record<Kind, Change[]> = { creates: [], updates: [], removals: [] };
  readonly #totals: Record<Kind, number> = { creates: 0, updates: 0, removals: 0 };

  get isEmpty(): boolean {
    return Object.values(this.#totals).every((total) => total === 0);
  }

  /** Records for `createIfMissing` are passed over: the run's warnings count those. */
  add(changes: readonly Change[]): void {
    for (const change of changes) {
      const { purpose, action } = change;
      if (purpose === 'lookup' || purpose === 'link') continue;
      const kind: Kind = purpose === 'removal' || action === 'delete' ? 'removals' : `${action}s`;
      if (this.#totals[kind]++ < MOST_OF_EACH) this.#first[kind].push(change);
    }
  }

  describe(table: Table, excerpt: Excerpt): Record<Kind, object[]> {
    const some = (kind: Kind): object[] =>
      excerpt.of(
        `sample.${kind}`,
        this.#first[kind].map((change) => describeChange(table, change)),
        { room: 3000, total: this.#totals[kind] },
      );
    return { creates: some('creates'), updates: some('updates'), removals: some('removals') };
  }
}

/** A new record's values, a removed one's, or the old and the new of what an update alters. */
function describeChange(table: Table, change: Change): object {
  const { purpose, action, row, id, values, afterwards, old = {} } = change;
  const show = (name: string, field: Field | undefined): string | null => {
    const shown = showField(findColumn(table, name), field);
    return shown === null ? null : shorten(cellText(shown), LONGEST_VALUE);
  };
  const isUpdate = purpose === 'row' && action === 'update';
  const fields = isUpdate
    ? table.columns
        .filter((column) => alters(change, column))
        .map(({ name }) => [name, { old: show(name, old[name]), new: show(name, values[name]) }])
    : Object.entries(action === 'create' ? { ...values, ...afterwards } : old)
        .filter(([, field]) => field !== null)
        .map(([name, field]) => [name, show(name, field)]);
  return {
    rowNumber: row?.number,
    // The real run chooses other ids for its new records.
    id: action === 'create' ? undefined : id,
    values: Object.fromEntries(fields.slice(0, MOST_COLUMNS)) as object,
    columnsLeftOut: fields.length > MOST_COLUMNS ? fields.length - MOST_COLUMNS : undefined,
  };
}
