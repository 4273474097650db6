import { randomUUID } from 'node:crypto';
import { appPage } from './api/app-page.ts';
import { batch, isBatchUrl } from './api/batch.ts';
import { impersonate } from './api/caller.ts';
import { corsHeaders, hasToken, htmlError, turnAway } from './api/front-door.ts';
import type { Message, Reply } from './api/operation.ts';
import { errorReply } from './api/operation.ts';
import { route } from './api/router.ts';
import type { Clock } from './conditions/clock.ts';
import { systemClock } from './conditions/clock.ts';
import type { FaultOptions } from './conditions/faults.ts';
import { Faults } from './conditions/faults.ts';
import type { Latency, Work } from './conditions/latency.ts';
import { durationOf } from './conditions/latency.ts';
import type { Limits } from './conditions/service-protection.ts';
import { ServiceProtection } from './conditions/service-protection.ts';
import { apiRoot } from './odata/path.ts';
import { readPayload } from './odata/payload.ts';
import { plainValues } from './odata/representation.ts';
import { Pager } from './query/pager.ts';
import { manyToManyRelationships } from './schema/catalog.ts';
import type { Table } from './schema/table.ts';
import { Collation } from './store/collation.ts';
import type { KeyStatus } from './store/database.ts';
import { Database } from './store/database.ts';
import { environment, startingRecords } from './store/environment.ts';
import { createLink } from './store/links.ts';
import type { Plugin, Session } from './store/session.ts';
import { createRow } from './store/writes.ts';

export interface SandboxOptions {
  /** The one bearer token that is accepted. Random unless given. */
  readonly token?: string;
  /** Random unless given, as no two environments have the same. */
  readonly organizationId?: string;
  /** Whether `cafe` differs from `café`. Case and trailing spaces never matter. Default false. */
  readonly accentSensitive?: boolean;
  /** The value of `x-ms-dop-hint`. Default 4. */
  readonly dopHint?: number;
  readonly clock?: Clock;
  readonly latency?: Latency;
  /** Service protection is off without this; `{}` gives Microsoft's defaults. */
  readonly limits?: Limits;
  readonly faults?: FaultOptions;
  /** Such as `prvBypassCustomBusinessLogic` or `prvCreateAccount`. */
  readonly deniedPrivileges?: readonly string[];
  /** Alternate keys that are not Active, by logical name. */
  readonly keyStatuses?: Readonly<Record<string, KeyStatus>>;
  /** How long a new key takes to become active. Default 1,500. */
  readonly keyActivationMs?: number;
  /** How long a change takes to show in metadata read without `Consistency: Strong`. Default 0. */
  readonly metadataLagMs?: number;
  /** The base language. Default 1033; any other is then the only one installed. */
  readonly languageCode?: number;
  /** Every user's `usersettings`, such as `{ timezonebias: 300 }`. By default they live in UTC. */
  readonly userSettings?: Readonly<Record<string, number | string>>;
  readonly recordRequests?: boolean;
}

export interface SandboxHooks {
  /** A synchronous plug-in on every table. A string refuses the write with that message. */
  plugin?: Plugin;
  /** Accepts requests besides those that carry the sandbox's own token. */
  authenticate?: (request: Request) => boolean;
  /** Runs around each outer request. If it throws, no answer is given. */
  intercept?: (request: Request, proceed: () => Promise<Response>) => Promise<Response>;
}

export interface RecordedRequest {
  readonly method: string;
  readonly url: string;
  /** 0 until there is an answer, and for good if none is given. */
  status: number;
  /** By lower-case name, without `authorization`. */
  readonly headers: Record<string, string>;
}

/** A Dataverse environment in memory. It opens no socket; `startSandbox` puts it behind one. */
export class Sandbox {
  readonly token: string;
  /** Outer requests in order of arrival. Empty unless `recordRequests` is set. */
  readonly requests: RecordedRequest[] = [];
  hooks: SandboxHooks = {};

  readonly #options: SandboxOptions;
  readonly #clock: Clock;
  readonly #database: Database;
  readonly #faults: Faults;
  readonly #protection: ServiceProtection | undefined;
  readonly #pager = new Pager();

  constructor(options: SandboxOptions = {}) {
    this.token = options.token ?? `sandbox-${randomUUID()}`;
    this.#options = options;
    this.#clock = options.clock ?? systemClock;
    this.#database = new Database(
      options.organizationId ?? randomUUID(),
      new Collation(options.accentSensitive ?? false),
      options.keyStatuses ?? {},
      {
        keyActivationMs: options.keyActivationMs ?? 1500,
        metadataLagMs: options.metadataLagMs ?? 0,
      },
    );
    this.#faults = new Faults(options.faults);
    this.#protection = options.limits && new ServiceProtection(options.limits, this.#clock);
    const organizations = startingRecords.organizations?.map((organization) => ({
      ...organization,
      organizationid: this.#database.organizationId,
      languagecode: options.languageCode ?? organization.languagecode,
    }));
    const usersettingscollection = startingRecords.usersettingscollection?.map((settings) => ({
      ...settings,
      ...options.userSettings,
    }));
    const records = { ...startingRecords, organizations, usersettingscollection };
    for (const [entitySet, bodies = []] of Object.entries(records)) {
      this.seed(entitySet, bodies);
    }
  }

  /** Answers a Web API request to any origin. Rejects, as `fetch` does, when the reply is lost. */
  async fetch(request: Request): Promise<Response> {
    const record = this.#record(request);
    const proceed = (): Promise<Response> => this.#respond(request);
    const response = await (this.hooks.intercept?.(request, proceed) ?? proceed());
    if (record) record.status = response.status;
    return response;
  }

  /**
   * A table's rows, oldest first, with the names and values of a GET. A number that a JS number
   * cannot hold exactly is a string.
   */
  records(entitySet: string): Record<string, unknown>[] {
    const table = tableOf(this.#database, entitySet);
    return Array.from(this.#database.rows(table).inCreationOrder(), (row) =>
      plainValues(row, table.properties.values()),
    );
  }

  /**
   * Creates all of the rows or none, and returns their ids. They are checked like a POST's, but may
   * be inactive, and meet no plug-in, fault or missing privilege. A row of an intersect table links
   * the two records whose ids it holds.
   */
  seed(entitySet: string, bodies: Record<string, unknown>[]): string[] {
    const table = tableOf(this.#database, entitySet);
    const database = this.#database;
    const session: Session = {
      ...this.#session(),
      deniedPrivileges: new Set(),
      plugin: undefined,
      seeding: true,
    };
    const relationship = manyToManyRelationships.find(({ intersect }) => intersect === table);
    return database.transaction(() =>
      bodies.map((body) => {
        const changes = readPayload(database, table, body);
        if (!relationship) return createRow(session, table, changes);
        return createLink(session, relationship, ({ primaryId }) =>
          String(changes.get(table.column(primaryId.name))?.value),
        );
      }),
    );
  }

  #record({ method, url, headers }: Request): RecordedRequest | undefined {
    if (!this.#options.recordRequests) return undefined;
    const kept = [...headers].filter(([name]) => name !== 'authorization');
    const record = { method, url, status: 0, headers: Object.fromEntries(kept) };
    this.requests.push(record);
    return record;
  }

  async #respond(request: Request): Promise<Response> {
    const page = await appPage(request, this.#database.tables, (entitySet) =>
      this.records(entitySet),
    );
    if (page) return new Response(page.body, page);
    const known = hasToken(request, this.token) || (this.hooks.authenticate?.(request) ?? false);
    const { status, headers, body } =
      turnAway(request, known) ?? (await this.#throughGateway(request));
    return new Response(body, { status, headers: { ...headers, ...corsHeaders(request) } });
  }

  async #throughGateway(request: Request): Promise<Reply> {
    const { method, url, headers } = request;
    const message = { method, url: new URL(url), headers, body: await request.text() };
    const before = this.#faults.outage('unavailableBeforeCommit');
    if (before) return htmlError(before);
    const reply = await this.#withinLimits(message).catch(errorReply);
    if (this.#faults.losesReply()) throw new TypeError('fetch failed: the reply was lost');
    const after = this.#faults.outage('unavailableAfterCommit');
    if (after) return htmlError(after);
    return {
      ...reply,
      headers: {
        ...reply.headers,
        ...this.#protection?.headers(),
        'OData-Version': '4.0',
        'x-ms-dop-hint': String(this.#options.dopHint ?? 4),
      },
    };
  }

  /** The request's own cost passes before it takes effect, and the cost of its work after. */
  async #withinLimits(message: Message): Promise<Reply> {
    this.#faults.beforeRequest();
    const release = this.#protection?.admit();
    const { latency = {} } = this.#options;
    const work: Work = { operations: 0, bulkRecords: 0, rowsRead: 0 };
    try {
      if (latency.request) await this.#clock.sleep(latency.request);
      const session = impersonate(this.#session(), message.headers);
      const { pathname } = message.url;
      const handle = apiRoot.test(pathname) && isBatchUrl(pathname) ? batch : route;
      return handle(message, { session, work, pager: this.#pager, faults: this.#faults });
    } finally {
      const duration = durationOf(work, latency);
      if (duration > 0) await this.#clock.sleep(duration);
      release?.();
    }
  }

  #session(): Session {
    return {
      database: this.#database,
      now: this.#clock.now(),
      userId: environment.userId,
      deniedPrivileges: new Set(this.#options.deniedPrivileges?.map((name) => name.toLowerCase())),
      plugin: this.hooks.plugin,
    };
  }
}

function tableOf({ tables }: Database, entitySet: string): Table {
  const table = tables.withEntitySet(entitySet);
  if (!table) throw new Error(`The sandbox has no entity set named ${entitySet}.`);
  return table;
}
