import { readRun } from '../../engine/journal/earlier-run.ts';
import { deleteJournals, listRuns, type PastRun } from '../../engine/jobs/history.ts';
import { replay } from '../../engine/journal/replay.ts';
import { parseMapping } from '../../engine/mapping/parse-mapping.ts';
import { loadResult } from '../../engine/report/result.ts';
import { Attempt } from '../state/attempt.ts';
import type { Reported } from '../state/run/downloads.ts';
import { PLAN_PREFIX } from '../state/run/unfinished-runs.ts';
import type { WindowSession } from '../state/session.ts';

const DELETED = 'The journal of this run has been deleted in another window.';

/** A run, and the key under which the host keeps its mapping's journals. */
export interface ListedRun extends PastRun {
  readonly key: string;
}

export interface Listing {
  readonly runs: readonly ListedRun[];
  readonly warnings: readonly string[];
}

/** The runs of every mapping that this host has journals of. */
export class History {
  readonly listing: Attempt<Listing>;
  readonly #session: WindowSession;

  constructor(session: WindowSession) {
    this.#session = session;
    this.listing = new Attempt(session.changed);
  }

  async refresh(): Promise<void> {
    await this.listing.run(() => this.#list(), { keep: true });
  }

  /** What a run's log and its failed rows are made from. */
  async reported({ key, journal, startedAt, finishedAt }: ListedRun): Promise<Reported> {
    const stored = await readRun(this.#session.host.journals(key), journal);
    if (!stored) throw new Error(DELETED);
    const { state } = stored;
    const ending = {
      dryRun: false,
      warnings: state.end?.warnings ?? [],
      finishedAt: finishedAt ?? startedAt,
    };
    return { state, journal, result: await loadResult(state, ending) };
  }

  /** Opens the mapping in Import as its run had it, less the webhook's address. */
  async openMapping({ key, journal, table }: ListedRun): Promise<void> {
    const session = this.#session;
    for await (const { state } of replay(session.host.journals(key), journal, [])) {
      await session.useMapping(parseMapping(state.run.mapping), { name: `${table}.dvmap.json` });
      return session.open('map');
    }
    throw new Error(DELETED);
  }

  async forget(runs: readonly ListedRun[]): Promise<void> {
    const { host, unfinished } = this.#session;
    try {
      for (const { key, journal } of runs) await deleteJournals(host.journals(key), [journal]);
    } finally {
      await unfinished.refresh();
      await this.refresh();
    }
  }

  async #list(): Promise<Listing> {
    const { host } = this.#session;
    const runs: ListedRun[] = [];
    const warnings: string[] = [];
    // A plan's own journal only names its steps, whose runs are under their mappings.
    for (const key of (await host.journalKeys()).filter((it) => !it.startsWith(PLAN_PREFIX))) {
      const past = await listRuns(host.journals(key), (warning) => warnings.push(warning));
      for (const run of past) runs.push({ ...run, key });
    }
    return { runs: runs.sort((a, b) => b.startedAt.localeCompare(a.startedAt)), warnings };
  }
}
