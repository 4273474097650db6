import { dealIntoRounds, groupBy } from '../collections.ts';
import { evenBlocks } from '../source/grid.ts';
import type { Source, SourceRow } from '../source/source.ts';
import { count } from '../wording.ts';
import type { Settled, Writer } from '../apply/write-queue.ts';
import type { Change, Decision, Fate } from '../changes/change.ts';
import type { ConvertedRow } from './convert.ts';
import type { PlanObserver } from '../jobs/job.ts';
import type { Journal } from '../journal/journal.ts';
import { linkRows, unreachableLink } from './lookups/link-rows.ts';
import { changesOwner, NEW_OWNER, NoticeTally } from './notices.ts';
import type { PlannedRow } from './row-planner.ts';
import type { Resolution } from './resolve.ts';
import type { RunControl, Stop } from '../apply/run-control.ts';

export interface RowFlowOptions extends Resolution {
  readonly journal: Journal;
  readonly control: RunControl;
  readonly dryRun: boolean;
  /** 0 for no limit. */
  readonly maxErrors: number;
  readonly observer?: PlanObserver;
  /** Without a key there is no other record that an overtaken row could turn out to mean. */
  readonly hasKey: boolean;
  createWriter(plansAgain: boolean, onSettled: (settled: readonly Settled[]) => void): Writer;
  onProgress(): void;
}

interface Planned extends PlannedRow {
  readonly converted: ConvertedRow;
}

const ROWS_PER_BLOCK = 2000;
/** Rows with a repeated key are gathered, since sending them means waiting for all before. */
const MOST_ROWS_HELD = 5000;
const MOST_PLANS_PER_ROW = 3;

/** Takes the source's rows through convert, plan and apply, in an order that is safe. */
export class RowFlow {
  readonly notices = new NoticeTally();
  readonly #options: RowFlowOptions;
  readonly #writer: Writer;
  /** Apart from the rows' writer, so that waiting for lookup records leaves rows flowing. */
  readonly #lookupWriter: Writer;
  readonly #lookupFates = new Map<Change, Fate>();
  readonly #failedBefore: number;
  #overtaken: Settled[] = [];
  #isLastPass = false;

  constructor(options: RowFlowOptions) {
    this.#options = options;
    this.#failedBefore = options.journal.state.failedRows.length;
    this.#writer = options.createWriter(options.hasKey, (settled) => this.#settled(settled));
    this.#lookupWriter = options.createWriter(true, (settled) => {
      for (const { change, fate } of settled) this.#lookupFates.set(change, fate);
    });
  }

  /** Never throws, and returns only once no request is under way. */
  async run(source: Source): Promise<void> {
    const { links, matches, control } = this.#options;
    try {
      if (links) {
        // Parents go first. A repeated key waits for the links, or one of those could undo it.
        const last = links.passes.reduce((most, pass) => Math.max(most, pass), 0);
        for (let pass = 0; pass <= last; pass++) {
          await this.#pass(source, (row) => links.passes[row] === pass && !matches.waitsIn(row));
        }
        if (!control.stop) await linkRows(this.#options);
      }
      this.#isLastPass = true;
      await this.#pass(source, () => true);
      if (!control.stop) await linkRows(this.#options);
    } catch (error) {
      control.fail(error);
      await this.#writer.drain();
    }
  }

  /** Reads the source, and sees those of its open rows through that are `due`. */
  async #pass(source: Source, due: (rowIndex: number) => boolean): Promise<void> {
    const { journal, matches, control } = this.#options;
    const { state } = journal;
    if (control.stop || state.settledRows === state.run.source.total) return;
    const held: SourceRow[] = [];
    for await (const block of evenBlocks(source, ROWS_PER_BLOCK)) {
      const rows = block.filter(({ index }) => !state.isSettled(index) && due(index));
      held.push(...rows.filter(({ index }) => matches.waitsIn(index)));
      await this.#load(rows.filter(({ index }) => !matches.waitsIn(index)));
      if (control.stop) break;
      if (held.length >= MOST_ROWS_HELD) await this.#loadInTurn(held.splice(0));
      // Overtaken rows may all turn out to have failed, so they must not pile up unseen.
      const overtaken = this.#overtaken.length;
      if (overtaken >= Math.min(MOST_ROWS_HELD, this.#errorsLeft())) await this.#finishWrites();
    }
    await this.#loadInTurn(held);
    await this.#finishWrites();
  }

  async #loadInTurn(rows: readonly SourceRow[]): Promise<void> {
    const { matches } = this.#options;
    const rounds = await dealIntoRounds(rows, ({ index }) => matches.waitsIn(index)?.name ?? '');
    for (const round of rounds) {
      await this.#finishWrites();
      await this.#load(round);
    }
  }

  async #load(rows: readonly SourceRow[]): Promise<void> {
    const planned = await this.#plan(rows);
    for (const { decision, notices } of planned) {
      for (const notice of notices) this.notices.add(notice, decision.row.number);
      if (changesOwner(decision)) this.notices.add(NEW_OWNER, decision.row.number);
    }
    await this.#commit(planned.map(({ decision }) => decision));
  }

  async #plan(rows: readonly SourceRow[]): Promise<Planned[]> {
    const { converter, matches, planner, control, dryRun } = this.#options;
    if (control.stop || rows.length === 0) return [];
    const converted = rows.map((row) => converter.convert(row));
    const records = await matches.recordsFor(converted);
    const planned = this.#upToErrorLimit(
      converted.flatMap((row, at) =>
        this.#ifReady({ converted: row, ...planner.plan(row, records[at] ?? []) }),
      ),
    );
    // A missing lookup record is created only for a row that is going to be written.
    const missing = planned.flatMap(({ decision, converted: row }) =>
      decision.kind === 'write' ? row.missing : [],
    );
    if (missing.length === 0) return planned;
    for (const [index, records] of groupBy(missing, (record) => record.index)) {
      const entries = new Set(records.map(({ entry }) => entry));
      await index.create(entries, (changes) => this.#writeLookupRecords(changes), dryRun);
    }
    // Each of them now exists or has been refused, which may change what its rows do.
    return this.#plan(planned.map(({ decision }) => decision.row));
  }

  /** Only a create can leave a link for later. An update is put off until the last pass. */
  #ifReady(planned: Planned): Planned | [] {
    const { decision, converted } = planned;
    this.#options.links?.records.planned(decision);
    if (decision.kind !== 'write' || decision.change.action !== 'update') return planned;
    const { row, change } = decision;
    const link = converted.awaited.find(({ input }) => input.column.name in change.values);
    if (!link) return planned;
    if (!this.#isLastPass) return [];
    const problems = [unreachableLink(link.input, converted)];
    return { ...planned, decision: { kind: 'failed', row, problems } };
  }

  async #writeLookupRecords(changes: readonly Change[]): Promise<Fate[]> {
    this.#options.observer?.others(changes);
    this.#lookupFates.clear();
    await this.#lookupWriter.submit(changes);
    await this.#lookupWriter.drain();
    return changes.map((change) => this.#lookupFates.get(change) ?? { kind: 'withdrawn' });
  }

  async #commit(decisions: readonly Decision[]): Promise<void> {
    const { journal, control, observer, matches } = this.#options;
    if (decisions.length === 0) return;
    observer?.rows(decisions);
    await journal.decide(decisions);
    if (this.#errorsLeft() <= 0) control.windDown(this.#errorStop());
    this.#options.onProgress();
    await this.#writer.submit(
      decisions.flatMap((decision) => {
        if (decision.kind !== 'write') return [];
        const { row, change } = decision;
        return matches.hasLaterRows(row.index) ? { ...change, isFollowed: true } : change;
      }),
    );
  }

  #settled(settled: readonly Settled[]): void {
    const { matches, control } = this.#options;
    for (const entry of settled) {
      if (entry.fate.kind === 'written') matches.written(entry.change);
      else if (entry.fate.kind === 'overtaken') this.#overtaken.push(entry);
    }
    const refused = settled.some(({ fate }) => fate.kind === 'refused');
    if (refused && this.#errorsLeft() <= 0) control.halt(this.#errorStop());
    this.#options.onProgress();
  }

  /** Waits for every write, and plans again the rows whose record came or went meanwhile. */
  async #finishWrites(): Promise<void> {
    const { converter, matches, control } = this.#options;
    await this.#writer.drain();
    for (let plans = 1; this.#overtaken.length > 0 && !control.stop; plans++) {
      const overtaken = new Map(
        this.#overtaken
          .splice(0)
          .flatMap((entry) => (entry.change.row ? [[entry.change.row, entry] as const] : [])),
      );
      const rows = [...overtaken.keys()];
      await matches.askAgain(rows.map((row) => converter.convert(row)));
      const decisions = (await this.#plan(rows)).map(({ decision }) =>
        unlessRepeated(decision, overtaken.get(decision.row), plans >= MOST_PLANS_PER_ROW),
      );
      await this.#commit(decisions);
      await this.#writer.drain();
    }
  }

  #upToErrorLimit(planned: Planned[]): Planned[] {
    let left = this.#errorsLeft();
    const last = planned.findIndex(({ decision }) => decision.kind === 'failed' && --left <= 0);
    return last < 0 ? planned : planned.slice(0, last + 1);
  }

  /** A resumed run gets its own allowance, or it could never get past the same errors. */
  #errorsLeft(): number {
    const { maxErrors, journal } = this.#options;
    if (maxErrors === 0) return Infinity;
    return maxErrors - (journal.state.failedRows.length - this.#failedBefore);
  }

  #errorStop(): Stop {
    const message = `Stopped after ${count(this.#options.maxErrors, 'failed row')}, the limit that maxErrors sets.`;
    return { reason: 'max-errors', message };
  }
}

/** When the new plan is the old one, nobody overtook it: Dataverse's refusal stands. */
function unlessRepeated(decision: Decision, before: Settled | undefined, last: boolean): Decision {
  if (decision.kind !== 'write' || before?.fate.kind !== 'overtaken') return decision;
  const repeated = (['action', 'id', 'etag'] as const).every(
    (part) => decision.change[part] === before.change[part],
  );
  if (!repeated && !last) return decision;
  return { kind: 'failed', row: decision.row, problems: [before.fate.problem] };
}
