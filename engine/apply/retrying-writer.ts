import type { DataverseClient } from '../dataverse/client.ts';
import type { DataverseError } from '../dataverse/dataverse-error.ts';
import { runPrivilege } from '../dataverse/explain-fault.ts';
import { takesEtags, type Write } from '../dataverse/gateway.ts';
import { columnsNamed, type Table } from '../dataverse/metadata/table.ts';
import { readByIds } from '../dataverse/records/find-records.ts';
import { bodyEncoder } from '../dataverse/records/record.ts';
import { PARTITION } from '../dataverse/request-parts.ts';
import type { Change, Fate } from '../changes/change.ts';
import { serverProblem } from '../changes/problem.ts';
import type { RunControl } from './run-control.ts';
import { Sender, type Answer } from './sender.ts';
import { findLanded } from './verify.ts';

/** One change on its way to a fate. */
interface Parcel {
  readonly change: Change;
  fate?: Fate;
  /** An earlier request may have written it, or may yet. */
  doubted: boolean;
  /** One such request got no answer at all, so it may still be on its way. */
  straggles: boolean;
  /** Dataverse is to be asked about it before anything else is done. */
  check: boolean;
  /** Its fate if the check finds that it was not written. Without one it is sent again. */
  otherwise?: Fate;
  /** That fate is only bad luck, which a request on its way may not share. */
  unlucky?: boolean;
  /** Its tries are used up: unless the check finds it written, this fault ends the run. */
  lastFault?: DataverseError;
  failures: number;
}

export interface CourierOptions {
  readonly client: DataverseClient;
  readonly control: RunControl;
  /** By logical name: the table written to, and those that its lookups point at. */
  readonly tables: ReadonlyMap<string, Table>;
  readonly batchSize?: number;
  /** Whether the caller can do anything about a change that was overtaken. */
  readonly plansAgain: boolean;
}

/** Once some rows have been written, it takes this many to show that the privilege has gone. */
const MOST_FORBIDDEN_IN_A_ROW = 100;

/**
 * Sees one table's creates, updates or deletes through to their fates, exactly once: nothing that
 * may have been written is sent again, or reported as failed, before Dataverse has been asked.
 */
export class Courier {
  readonly #client: DataverseClient;
  readonly #control: RunControl;
  readonly #table: Table;
  readonly #sender: Sender;
  readonly #plansAgain: boolean;
  readonly #takesEtags: boolean;
  readonly #encode: ReturnType<typeof bodyEncoder>;
  #forbiddenInARow = 0;
  #hasWritten = false;

  /** @param conditional Its changes go with an ETag, which no bulk message can carry. */
  constructor(
    table: Table,
    action: Change['action'],
    conditional: boolean,
    options: CourierOptions,
  ) {
    this.#client = options.client;
    this.#control = options.control;
    this.#table = table;
    this.#plansAgain = options.plansAgain;
    this.#takesEtags = takesEtags(table, options.client.gateway.flaws);
    const bulk = conditional ? { create: false, update: false } : table.bulk;
    this.#sender = new Sender(options.client, { ...table, bulk }, action, options.batchSize);
    this.#encode = bodyEncoder(table, options.tables);
  }

  /** How many changes to give `deliver` next. */
  get size(): number {
    return this.#sender.size;
  }

  /**
   * Never throws: whatever goes wrong halts the run and leaves honest fates.
   *
   * @param doubted An interrupted run may have sent these changes.
   * @param underWay They finish rows that have been started, so a halt lets them go out once.
   */
  async deliver(
    changes: readonly Change[],
    { doubted = false, underWay = false }: { doubted?: boolean; underWay?: boolean },
  ): Promise<Fate[]> {
    const parcels = changes.map((change): Parcel => {
      return { change, doubted, straggles: doubted, check: doubted, failures: 0 };
    });
    const open = (): Parcel[] => parcels.filter(({ fate }) => !fate);
    try {
      for (let round = 0; open().length > 0; round++) {
        await this.#check(open().filter(({ check }) => check));
        if (this.#control.halted && !(underWay && round === 0)) break;
        if (round > 0 && open().length > 0) this.#client.retries++;
        await this.#send(round === 0 ? open() : open().slice(0, this.size));
      }
    } catch (error) {
      this.#control.fail(error);
    }
    await this.#waitOutLateRequests(parcels);
    return parcels.map(
      ({ fate, doubted: sent }) => fate ?? { kind: sent ? 'unknown' : 'withdrawn' },
    );
  }

  /** With no ETag to stop a request that lands late, the record's next row has to wait it out. */
  async #waitOutLateRequests(parcels: readonly Parcel[]): Promise<void> {
    if (this.#takesEtags) return;
    const exposed = parcels.filter(({ change, straggles }) => straggles && mustNotLandLate(change));
    if (exposed.length === 0) return;
    await this.#client.waitOutLateRequests().catch(() => {
      for (const parcel of exposed) parcel.fate = undefined;
    });
  }

  async #writesFor(changes: readonly Change[]): Promise<Write[]> {
    const [client, table, withEtags] = [this.#client, this.#table, this.#takesEtags];
    const columns = table.elastic ? columnsNamed(table, [PARTITION]) : [];
    const needsEtag = (change: Change): boolean => withEtags && mustNotLandLate(change);
    const needsPartition = ({ action }: Change): boolean =>
      columns.length > 0 && action !== 'create';
    const current = await readByIds(
      { client, table, columns, withEtags },
      changes.filter((change) => needsEtag(change) || needsPartition(change)).map(({ id }) => id),
    );
    return changes.map((change) => {
      const { action, id, values, old } = change;
      const record = current.get(id);
      const etag = change.etag ?? (needsEtag(change) ? record?.etag : undefined);
      return {
        action,
        table,
        id,
        body: this.#encode(values, old),
        etag: withEtags ? etag : undefined,
        partition: (record?.fields[PARTITION] as string | null) ?? undefined,
      };
    });
  }

  async #check(parcels: readonly Parcel[]): Promise<void> {
    if (parcels.length === 0) return;
    if (parcels.some(({ straggles, unlucky }) => straggles && unlucky)) {
      await this.#client.waitOutLateRequests();
    }
    const changes = parcels.map(({ change }) => change);
    const landed = await findLanded(this.#client, this.#table, changes);
    for (const parcel of parcels) {
      parcel.check = false;
      parcel.fate = landed.has(parcel.change) ? { kind: 'written' } : parcel.otherwise;
      if (!parcel.fate && parcel.lastFault) this.#control.fail(parcel.lastFault);
    }
  }

  async #send(parcels: readonly Parcel[]): Promise<void> {
    if (parcels.length === 0) return;
    const writes = await this.#writesFor(parcels.map(({ change }) => change));
    // A fault that keeps coming back may be one row's, and a bulk message would hide whose.
    const apart = parcels.some(({ failures }) => failures > 1);
    const wereDoubted = parcels.map(({ doubted }) => doubted);
    // Should sending throw, the request may have left all the same.
    for (const parcel of parcels) parcel.doubted = true;
    const answers = await this.#sender.send(writes, apart);
    const lacksPrivilege = this.#lacksPrivilege(answers);
    this.#hasWritten ||= answers.some(({ kind }) => kind === 'written');
    const failuresBefore = mostFailures(parcels);
    parcels.forEach((parcel, position) => {
      const answer = answers[position] ?? { kind: 'unsent' };
      parcel.doubted = wereDoubted[position] ?? true;
      if (answer.kind === 'written') parcel.fate = answer;
      else if (answer.kind === 'unsent') return;
      else if (lacksPrivilege || runPrivilege(answer.error)) this.#control.fail(answer.error);
      else this.#failed(parcel, answer.error, answer.own);
    });
    const failures = mostFailures(parcels.filter(({ fate, otherwise }) => !fate && !otherwise));
    if (failures > failuresBefore && !this.#control.halted) await this.#client.backOff(failures);
  }

  /** One forbidden row may be special. Several, with none written between, speak for them all. */
  #lacksPrivilege(answers: readonly Answer[]): boolean {
    this.#forbiddenInARow = answers.every(isForbidden) ? this.#forbiddenInARow + answers.length : 0;
    return this.#forbiddenInARow > (this.#hasWritten ? MOST_FORBIDDEN_IN_A_ROW : 1);
  }

  #failed(parcel: Parcel, error: DataverseError, own: boolean): void {
    // The pacer is waiting already, and throttling never counts against a row.
    if (error.kind === 'throttled') return;
    if (error.kind === 'stale') return this.#outdated(parcel, error);
    if (error.kind === 'unanswered') parcel.straggles = true;
    if (error.mayHaveWritten) parcel.doubted = parcel.check = true;
    const attempts = own && error.kind === 'unexpected' ? 2 : this.#client.maxAttempts;
    if (error.isTemporary && ++parcel.failures < Math.min(attempts, this.#client.maxAttempts))
      return;
    if (!own || error.kind === 'unanswered' || error.kind === 'unauthorized') {
      if (parcel.check) parcel.lastFault = error;
      else this.#control.fail(error);
      return;
    }
    const { action, provedBy, purpose } = parcel.change;
    const overtaken = error.kind === (action === 'create' ? 'duplicate' : 'missing');
    const kind = overtaken && this.#plansAgain ? 'overtaken' : 'refused';
    const fate: Fate = { kind, problem: serverProblem(error) };
    // An earlier request may have landed meanwhile, and be the very reason for this refusal.
    const removes = purpose === 'removal' || action === 'delete';
    const mayBeDone = overtaken && (removes || (action === 'create' && !provedBy));
    if (parcel.doubted || mayBeDone) {
      parcel.check = true;
      parcel.otherwise = fate;
      parcel.unlucky = error.kind === 'busy' || error.kind === 'timeout';
    } else parcel.fate = fate;
  }

  /** The record has changed, perhaps through an earlier request of ours. */
  #outdated(parcel: Parcel, error: DataverseError): void {
    parcel.check = parcel.doubted;
    // An ETag that was read only for sending is simply read again.
    if (!parcel.change.etag && ++parcel.failures < this.#client.maxAttempts) return;
    const kind = parcel.change.etag && this.#plansAgain ? 'overtaken' : 'refused';
    const cause = 'The record kept changing while dvload was writing it, and was left as it is.';
    parcel[parcel.check ? 'otherwise' : 'fate'] = {
      kind,
      problem: { ...serverProblem(error), cause },
    };
  }
}

/** A create that lands late is a duplicate, and does no harm. */
export function mustNotLandLate({ action, isFollowed = false }: Change): boolean {
  return isFollowed && action === 'update';
}

function isForbidden(answer: Answer): boolean {
  return answer.kind === 'failed' && answer.error.kind === 'forbidden';
}

function mostFailures(parcels: readonly Parcel[]): number {
  return parcels.reduce((most, { failures }) => Math.max(most, failures), 0);
}
