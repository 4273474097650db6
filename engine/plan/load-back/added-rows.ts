import { addTo, groupBy } from '../../collections.ts';
import type { Column } from '../../dataverse/metadata/table.ts';
import { addedId, type AddedRecord } from './added-records.ts';
import type { EarlierRounds } from './earlier-rounds.ts';
import type { Texts } from './export-layout.ts';

/** How alike two rows are: enough to be in doubt, or enough to account for the earlier one. */
const [UNLIKE, ALIKE, SAME_THING] = [0, 1, 2];
/** A value that more records share, such as a town, does not point at any of them. */
const MOST_WITH_ONE_VALUE = 50;
/** Nobody rewrites every cell of this many rows. They have been replaced with others. */
const REPLACED_ROWS = 3;

interface Context {
  readonly name: string;
  readonly tag: string | undefined;
  readonly isTemplate: boolean;
  /** By target, those that the file has. */
  readonly columns: ReadonlyMap<string, Column>;
  /** The target of the column that people know a record by. */
  readonly nameTarget: string | undefined;
  /** The targets of each alternate key. */
  readonly keys: readonly (readonly string[])[];
  readonly rounds: EarlierRounds;
  /** The ids that rows of the file give. */
  readonly inFile: ReadonlySet<string>;
}

/** A row that has no record yet. */
export interface NewRow {
  readonly texts: Texts;
  /** Its id cell says that it is a new record. */
  readonly saysNew: boolean;
}

/** Hands the records that were added earlier out to the rows that stand for them, each once. */
export class AddedRows {
  readonly #context: Context;
  readonly #unclaimed: Map<string, AddedRecord>;
  readonly #claimed = new Set<string>();
  /** The loads of which some record is in the file. `undefined` stands for those with no journal. */
  readonly #present = new Set<AddedRecord['load']>();
  readonly #byContent: Map<string, AddedRecord[]>;
  readonly #byKey: readonly Map<string | undefined, AddedRecord[]>[];
  readonly #twins = new Map<string, number>();

  constructor(records: readonly AddedRecord[], context: Context) {
    this.#context = context;
    this.#unclaimed = new Map(records.map((record) => [record.id, record]));
    this.#byContent = groupBy(records, ({ texts }) => this.#contentOf(texts));
    const live = records.filter(({ isGone }) => !isGone);
    this.#byKey = context.keys.map((key) => groupBy(live, ({ texts }) => keyIn(texts, key)));
  }

  claimByContent(texts: Texts): AddedRecord | undefined {
    return this.#claimFirst(this.#byContent.get(this.#contentOf(texts)));
  }

  claimByKey(row: NewRow): AddedRecord | undefined {
    for (const [at, key] of this.#context.keys.entries()) {
      const value = keyIn(row.texts, key);
      const found = value ? this.#byKey[at]?.get(value) : [];
      const record = this.#claimFirst(found?.filter((it) => mayStandFor(row, it)));
      if (record) return record;
    }
    return undefined;
  }

  /** The id for a row with this content, and the record that has it if that is known of. */
  async claimId(content: string): Promise<{ id: string; record?: AddedRecord }> {
    const { tag, inFile } = this.#context;
    for (let twin = this.#twins.get(content) ?? 0; ; twin++) {
      const id = await addedId(content, twin, tag);
      if (this.#claimed.has(id) || inFile.has(id)) continue;
      this.#twins.set(content, twin + 1);
      const record = this.#unclaimed.get(id);
      return { id, record: record && this.#claimFirst([record]) };
    }
  }

  /** The records that were made from copies of a row, and that no row stands for. */
  copiesOf(version: string): AddedRecord[] {
    return [...this.#unclaimed.values()].filter((it) => it.copyOf === version && !it.isGone);
  }

  /** For each of the rows that are left, a record of which it might be an edit. */
  doubts(rows: readonly NewRow[]): (AddedRecord | undefined)[] {
    const missing = [...this.#unclaimed.values()].filter(({ isGone }) => !isGone);
    const byValue = new Map<string, AddedRecord[]>();
    for (const record of missing) {
      for (const value of this.#tellingValues(record.texts)) addTo(byValue, value, record);
    }
    const accountedFor = new Set<AddedRecord>();
    const likeliest = rows.map((row) => {
      const { texts } = row;
      let best: { record?: AddedRecord; likeness: number } = { likeness: UNLIKE };
      for (const value of this.#tellingValues(texts)) {
        for (const record of byValue.get(value)?.slice(0, MOST_WITH_ONE_VALUE) ?? []) {
          const likeness = mayStandFor(row, record) ? this.#likeness(texts, record.texts) : UNLIKE;
          if (likeness > best.likeness) best = { record, likeness };
        }
      }
      if (best.record) this.#present.add(best.record.load);
      if (best.record && best.likeness === SAME_THING) accountedFor.add(best.record);
      return best.record;
    });
    // Where a record's row has gone and none is like it, any new row may be that row rewritten.
    const rewritten = [...groupBy(missing, ({ load }) => load)]
      .flatMap(([load, records]) => (this.#isOtherFilling(load, records) ? [] : records))
      .find((record) => !accountedFor.has(record));
    return likeliest.map((record, at) => record ?? (rows[at]?.saysNew ? undefined : rewritten));
  }

  /** Whether the file was filled in afresh, as each colleague's copy of a template is. */
  #isOtherFilling(load: AddedRecord['load'], records: readonly AddedRecord[]): boolean {
    const { name, tag, isTemplate, rounds } = this.#context;
    if (this.#present.has(load) || (load && rounds.keepsAnyOf(load))) return false;
    if (records.some(({ texts }) => this.#tellingValues(texts).length < 2)) return false;
    const [areMany, hasOtherName] = [records.length >= REPLACED_ROWS, load?.sourceName !== name];
    // A template is there to be copied, and nothing tells one Dynamics 365 export from the next.
    if (isTemplate || !tag) return areMany || hasOtherName;
    // Another name alone may be that of the same file, saved as its next version.
    return (areMany && hasOtherName) || (load !== undefined && rounds.relationOf(load) === 'copy');
  }

  #likeness(row: Texts, record: Texts): number {
    const same = agreeingIn(row, record);
    if (same.some((target) => target === this.#context.nameTarget)) return SAME_THING;
    const half = Math.min(filledIn(row), filledIn(record)) / 2;
    return same.length > half ? SAME_THING : same.length === half ? ALIKE : UNLIKE;
  }

  /** Choices and lookups are the same in rows that have nothing to do with each other. */
  #tellingValues(texts: Texts): string[] {
    return [...texts].flatMap(([target, text]) => {
      const column = this.#context.columns.get(target);
      const tells = text && column && !('options' in column) && column.type !== 'lookup';
      return tells ? `${target} ${fold(text)}` : [];
    });
  }

  #claimFirst(records: readonly AddedRecord[] = []): AddedRecord | undefined {
    const record = records.find(({ id }) => this.#unclaimed.has(id));
    if (!record) return undefined;
    this.#unclaimed.delete(record.id);
    this.#claimed.add(record.id);
    this.#present.add(record.load);
    if (record.load) this.#context.rounds.seeAdded(record.load);
    return record;
  }

  #contentOf(texts: Texts): string {
    return JSON.stringify([...this.#context.columns.keys()].map((to) => texts.get(to) ?? ''));
  }
}

function mayStandFor({ saysNew }: NewRow, { saidNew = false }: AddedRecord): boolean {
  return !saysNew || saidNew;
}

function keyIn(texts: Texts, key: readonly string[]): string | undefined {
  const parts = key.map((target) => fold(texts.get(target) ?? ''));
  return parts.includes('') ? undefined : JSON.stringify(parts);
}

export function filledIn(texts: Texts): number {
  return [...texts.values()].filter(Boolean).length;
}

/** The targets of a row's filled cells that the record agrees with. */
export function agreeingIn(row: Texts, record: Texts): string[] {
  return [...row].flatMap(([target, text]) =>
    text && fold(text) === fold(record.get(target) ?? '') ? target : [],
  );
}

function fold(text: string): string {
  return text.trim().toLowerCase();
}
