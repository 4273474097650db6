import type { Change } from '../../changes/change.ts';
import type { RecordQuery } from '../../dataverse/records/find-records.ts';
import type { KnownRun } from '../../journal/known-runs.ts';
import { rowHash } from '../../journal/row-hash.ts';
import { comparisonsFor, type Compared, type Comparison } from './comparisons.ts';
import { EarlierRows } from './earlier-rows.ts';
import { HashedRows, placeHash } from './hashed-rows.ts';

/** So few rows can agree in a part of their columns by chance, as two people share a name. */
const MOST_BY_CHANCE = 2;

export interface RepeatSearch extends Compared, Pick<RecordQuery, 'client' | 'overlay'> {
  /** What an earlier search for this load has compared, and need not be compared again. */
  readonly compared?: Readonly<Record<string, number>>;
  /** The source's rows. */
  readonly total: number;
  /** One with a `problem` would fail now, but may have been created before. */
  creates(): AsyncIterable<readonly Change[]>;
}

/** An earlier run that has created some of a load's rows. */
export interface RepeatedRun {
  readonly run: KnownRun;
  readonly repeated: number;
  readonly created: number;
  /** Its records may not hold what this load would write. */
  readonly hadOtherMapping: boolean;
}

/** Which of an insert's rows earlier runs have created. Each record counts for one row. */
export class Repeats {
  /** Rows whose record exists. */
  repeated = 0;
  /** Rows whose record a killed run may still be creating. */
  unanswered = 0;
  /** The other rows that would be created. */
  fresh = 0;
  /** The latest first. */
  readonly runs: RepeatedRun[] = [];
  readonly compared: Record<string, number>;
  readonly #earlier: EarlierRows[] = [];
  /** By row index: one more than the place in `#earlier`, negative for a record that is missing. */
  readonly #ofRun: Int32Array;
  readonly #positions: Uint32Array;

  static async find(search: RepeatSearch): Promise<Repeats | undefined> {
    const { total, compared = {} } = search;
    const comparisons = comparisonsFor(search).map((comparison) => ({
      ...comparison,
      own: new HashedRows(total),
      earlier: new Array<EarlierRows>(),
    }));
    if (comparisons.length === 0) return undefined;
    const isLoadable = new Uint8Array(total);
    for await (const changes of search.creates()) {
      for (const change of changes) {
        const index = change.row?.index ?? 0;
        isLoadable[index] = Number(!change.problem);
        for (const { own, ownColumns, byPlace } of comparisons)
          own.add(index, byPlace ? placeHash(index) : rowHash(change, ownColumns));
      }
    }

    const repeats = new Repeats(total, compared);
    for (const comparison of comparisons) {
      const { own, earlier, runs: alike } = comparison;
      let seen = new Uint8Array();
      const inOrder = alike.toSorted((a, b) => a.ids.runId.localeCompare(b.ids.runId));
      for (const [at, run] of inOrder.entries()) {
        if (run.ids.runId !== inOrder[at - 1]?.ids.runId) seen = new Uint8Array(run.source.total);
        const from = compared[run.name] ?? 0;
        const rows = await EarlierRows.of(run, own, comparison, { seen, from });
        if (rows.length === 0) continue;
        earlier.push(rows);
        repeats.compared[run.name] = rows.read;
      }
      earlier.sort((a, b) => (a.run.name < b.run.name ? 1 : -1));
    }
    await EarlierRows.findRecords(
      comparisons.flatMap(({ earlier }) => earlier),
      search,
    );

    const taken = new Uint8Array(total);
    for (const { own, earlier, ...comparison } of comparisons) {
      const take = own.taker(taken);
      for (const rows of earlier) repeats.#addRun(rows, own, take, comparison);
    }
    repeats.fresh = isLoadable.reduce((sum, it, index) => sum + Number(it && !taken[index]), 0);
    for (const { own, earlier, ownColumns, theirColumns } of comparisons) {
      const inDoubt = ownColumns || theirColumns ? [] : earlier.filter((it) => it.isInDoubt);
      for (const rows of inDoubt)
        repeats.unanswered += repeats.#pair(rows, own.taker(taken), false);
    }
    return repeats;
  }

  private constructor(total: number, compared: Readonly<Record<string, number>>) {
    this.compared = { ...compared };
    this.#ofRun = new Int32Array(total);
    this.#positions = new Uint32Array(total);
  }

  /** The record that an earlier run created for an equal row. */
  recordOf(rowIndex: number): string | undefined {
    return this.#idOf(rowIndex, 1);
  }

  /**
   * The id with which a killed run sent an equal row, whose record is not there. That request may
   * still land, so the row is created with the same id.
   */
  unansweredIdOf(rowIndex: number): string | undefined {
    return this.#idOf(rowIndex, -1);
  }

  #idOf(rowIndex: number, sign: 1 | -1): string | undefined {
    const place = (this.#ofRun[rowIndex] ?? 0) * sign;
    return place > 0 ? this.#earlier[place - 1]?.idAt(this.#positions[rowIndex] ?? 0) : undefined;
  }

  #addRun(
    rows: EarlierRows,
    own: HashedRows,
    take: (slot: number) => number,
    { ownColumns, theirColumns, isRemapped = false }: Comparison,
  ): void {
    const { run, created, existing } = rows;
    // Counted apart from the other runs, which may have taken the same rows.
    let alone = 0;
    if (existing * 2 > created) {
      const pairs = rows.pairs(own.taker(new Uint8Array(this.#ofRun.length)), true);
      while (!pairs.next().done) alone++;
    }
    // A few rows that agree in only some of their columns are likely other records.
    const isPartly = ownColumns !== undefined || theirColumns !== undefined;
    const isChance = alone <= MOST_BY_CHANCE && alone * 2 < this.#ofRun.length;
    if (isPartly && (alone * 2 <= created || isChance)) return;
    const paired = this.#pair(rows, take, true);
    this.repeated += paired;
    const repeated = Math.max(paired, alone);
    if (repeated === 0) return;
    const hadOtherMapping = isPartly || isRemapped;
    this.runs.push({ run, repeated, created: Math.max(created, repeated), hadOtherMapping });
  }

  #pair(rows: EarlierRows, take: (slot: number) => number, exists: boolean): number {
    const place = this.#earlier.push(rows) * (exists ? 1 : -1);
    let paired = 0;
    for (const [rowIndex, position] of rows.pairs(take, exists)) {
      this.#ofRun[rowIndex] = place;
      this.#positions[rowIndex] = position;
      paired++;
    }
    return paired;
  }
}
