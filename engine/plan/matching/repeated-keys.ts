import { ITEMS_PER_BLOCK } from '../../changes/blocks.ts';
import type { Problem } from '../../changes/problem.ts';
import { groupBy } from '../../collections.ts';
import { accentsCount } from '../../dataverse/collation.ts';
import type { Column } from '../../dataverse/metadata/table.ts';
import type { KeyList } from '../../dataverse/records/key-list.ts';
import { looseToken, sureToken, type Key } from '../../dataverse/records/key.ts';
import { plainValue } from '../../dataverse/records/record.ts';
import { hashValues } from '../../journal/row-hash.ts';
import { evenBlocks } from '../../source/blocks.ts';
import { count, figure, listSome } from '../../wording.ts';
import type { Converter } from '../convert.ts';
import { MODE_RULES } from '../modes.ts';
import type { PlanInput } from '../plan-input.ts';
import { labelOf } from '../row-planner.ts';
import { isLeftOut } from '../survey.ts';
import { groupRows } from './key-groups.ts';
import type { Matches } from './matches.ts';
import { bareKey } from './key-forms.ts';

/** Rows that are about one record. */
interface RepeatedKeyGroup {
  /** Row indexes, in file order. There are at least two. */
  readonly rows: readonly number[];
  /** Of the first row that has been compared. */
  hash?: string;
  /** Present once two rows are found to differ. */
  conflict?: Pick<Problem, 'cause' | 'detail'>;
}

type Input = Pick<PlanInput, 'bound' | 'survey' | 'source' | 'client'>;

const MOST_NAMED = 5;

/** A name that all the keys have which could be about one record. */
export function possibleName(key: Key): string {
  return looseToken(bareKey(key));
}

/** Rows with one key. One of them loads, or they all fail, so no row overwrites another. */
export class RepeatedKeys {
  readonly #input: Input;
  readonly #keys: KeyList;
  readonly #groups: readonly RepeatedKeyGroup[];
  readonly #groupOfRow = new Map<number, RepeatedKeyGroup>();

  static async find(input: Input, keys: KeyList, matches: Matches): Promise<RepeatedKeys> {
    const { bound, survey, client } = input;
    const { matched, unmatched } = MODE_RULES[bound.mapping.conflictMode];
    const writes = (action: unknown): boolean => typeof action === 'string' && action !== 'exists';
    const groups = await groupRows(keys, (key, index) => {
      const [record] = matches.recordsOf(key);
      if (isLeftOut(bound, survey, index) || !writes(record ? matched : unmatched))
        return undefined;
      return record?.id ?? possibleName(key);
    });
    const spellings = (rows: readonly number[]): number[][] => [
      ...groupBy(rows, (index) => sureToken(bareKey(keys.at(index) ?? [])).normalize()).values(),
    ];
    // Dataverse has said which keys name a record. Whether new ones are equal has to be asked.
    const isUnsure = (rows: readonly number[]): boolean =>
      matches.idAt(rows[0] ?? 0) === undefined && spellings(rows).length > 1;
    const splits = groups.some(isUnsure) && (await accentsCount(client));
    const sure = groups.flatMap((rows) => (splits && isUnsure(rows) ? spellings(rows) : [rows]));
    return new RepeatedKeys(
      input,
      keys,
      sure.flatMap((rows) => (rows.length > 1 ? { rows } : [])),
    );
  }

  private constructor(input: Input, keys: KeyList, groups: readonly RepeatedKeyGroup[]) {
    this.#input = input;
    this.#keys = keys;
    this.#groups = groups;
    for (const group of groups) for (const row of group.rows) this.#groupOfRow.set(row, group);
  }

  /** All the rows with this row's key, if there are several. */
  rowsWithKeyOf(rowIndex: number): readonly number[] | undefined {
    return this.#groupOfRow.get(rowIndex)?.rows;
  }

  /** The row that loads in this row's place, or the row itself. */
  loadedBy(rowIndex: number): number {
    const position = this.#input.bound.mapping.repeatedKeys === 'last' ? -1 : 0;
    return this.rowsWithKeyOf(rowIndex)?.at(position) ?? rowIndex;
  }

  /** Reads the rows once more to see which disagree, unless the mapping says which of them wins. */
  async compare(converter: Converter): Promise<void> {
    const { bound, source } = this.#input;
    if (this.#groups.length === 0 || (bound.mapping.repeatedKeys ?? 'fail') !== 'fail') return;
    const columns = bound.columns.filter(({ column }) => !bound.key.includes(column));
    for await (const rows of evenBlocks(source, ITEMS_PER_BLOCK)) {
      for (const row of rows) {
        const group = this.#groupOfRow.get(row.index);
        if (!group || group.conflict) continue;
        const { fields, problems } = converter.convert(row);
        const hash = hashValues([
          ...columns.map(({ column }) => plainValue(fields[column.name])),
          // To clear a column and to leave it alone are not the same.
          ...columns.map(({ column }) => column.name in fields),
          ...problems.map(({ value = null }) => value),
        ]).join();
        if (hash !== (group.hash ??= hash)) group.conflict = this.#conflictOf(group);
      }
    }
  }

  problemOf(rowIndex: number): Problem | undefined {
    const { bound } = this.#input;
    const conflict = this.#groupOfRow.get(rowIndex)?.conflict;
    if (!conflict) return undefined;
    const column = labelOf(bound, bound.key[0] as Column);
    return { code: 'KEY', column, value: this.#keys.at(rowIndex)?.join(', '), ...conflict };
  }

  warnings(): string[] {
    const { repeatedKeys = 'fail' } = this.#input.bound.mapping;
    const loaded = this.#groups.filter(({ conflict }) => !conflict);
    if (loaded.length === 0) return [];
    const examples = loaded.slice(0, MOST_NAMED).map(({ rows }) => this.#numbers(rows));
    const others = loaded.length - examples.length;
    const more = others > 0 ? `; ${figure(others)} more` : '';
    const fate =
      repeatedKeys === 'fail' ? 'The rows are equal, so one' : `Only the ${repeatedKeys} row`;
    return [
      `Several rows have the same key, for ${count(loaded.length, 'key')} (rows ${examples.join('; ')}${more}). ${fate} of each is loaded, and the others are skipped.`,
    ];
  }

  #numbers(rows: readonly number[]): string {
    return listSome(rows.map((index) => this.#input.survey.rowNumbers[index] ?? 0));
  }

  #conflictOf({ rows }: RepeatedKeyGroup): RepeatedKeyGroup['conflict'] {
    const keys = rows.map((index) => bareKey(this.#keys.at(index) ?? []));
    const differ = (token: (key: Key) => string): boolean => new Set(keys.map(token)).size > 1;
    let cause =
      'is the key of several rows with different values. Keep one of them, or have the mapping load the first or the last (repeatedKeys).';
    if (differ(sureToken)) {
      cause =
        'is one key to Dataverse with that of another row, though they are spelt differently, and the rows have different values. Keep one of them, or match on another column.';
    } else if (differ(JSON.stringify)) {
      cause =
        "differs only in case from another row's key, and the rows have different values. Dataverse ignores case, so it takes them for one record. Keep one of them, or use keys that differ by more, such as Salesforce's ids of 18 characters.";
    }
    return { cause, detail: `They are rows ${this.#numbers(rows)}.` };
  }
}
