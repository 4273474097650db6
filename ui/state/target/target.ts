import {
  listSolutions,
  tablesOfSolution,
  type ListedTable,
  type Solution,
} from '../../../engine/dataverse/metadata/directory.ts';
import type { Table } from '../../../engine/dataverse/metadata/table.ts';
import { noSuchTable } from '../../../engine/mapping/bind-mapping.ts';
import type { NamedAddress } from '../../../engine/sidecar-api.ts';
import type { Host } from '../../host.ts';
import { Attempt } from '../attempt.ts';
import { Connection } from './connection.ts';
import { SignIn } from './sign-in.ts';

/** The environment and the table that rows are to go into. */
export class Target {
  environment: NamedAddress | undefined;
  signIn: SignIn | undefined;
  connection: Connection | undefined;
  entitySet: string | undefined;
  solutionId = '';
  readonly tables: Attempt<ListedTable[]>;
  readonly solutions: Attempt<Solution[]>;
  /** The metadata ids of the chosen solution's tables. */
  readonly inSolution: Attempt<Set<string>>;
  readonly table: Attempt<Table>;
  readonly #host: Host;
  readonly #changed: () => void;
  readonly #chosen: () => void;

  constructor(host: Host, changed: () => void, chosen: () => void) {
    this.#host = host;
    this.#changed = changed;
    this.#chosen = chosen;
    this.tables = new Attempt(changed);
    this.solutions = new Attempt(changed);
    this.inSolution = new Attempt(changed);
    this.table = new Attempt(changed);
  }

  /** Why Dataverse cannot be asked just now; `undefined` when it can. */
  get obstacle(): string | undefined {
    if (!this.environment) return 'Choose an environment first.';
    const outage = this.#host.outage(this.environment.url);
    if (outage || !this.signIn || this.signIn.signedIn) return outage;
    return `Sign in to ${this.environment.name} first.`;
  }

  get isProduction(): boolean {
    return (this.environment && this.#host.isProduction?.(this.environment.url)) ?? false;
  }

  async choose(environment: NamedAddress): Promise<void> {
    const { accounts } = this.#host;
    this.environment = environment;
    this.connection = undefined;
    this.signIn?.session.reset();
    this.signIn =
      accounts && new SignIn(accounts, environment.url, this.#changed, () => void this.#connect());
    for (const attempt of [this.tables, this.solutions, this.table]) attempt.reset();
    await this.filterBy('');
    this.#chosen();
    await this.refresh();
  }

  /** Finds out afresh who is signed in, and reads the metadata again. */
  async refresh(): Promise<void> {
    if (!this.environment) return;
    if (this.signIn && !this.#host.outage(this.environment.url)) await this.signIn.ask('session');
    else await this.#connect();
  }

  async filterBy(solutionId: string): Promise<void> {
    const client = this.connection?.client;
    this.solutionId = solutionId;
    if (!solutionId || !client) return this.inSolution.reset();
    await this.inSolution.run(() => tablesOfSolution(client, solutionId));
  }

  async chooseTable(entitySet: string): Promise<void> {
    const { connection } = this;
    const keep = entitySet === this.entitySet;
    this.entitySet = entitySet;
    if (!connection) return this.table.reset();
    const read = async (): Promise<Table> => {
      const table = await connection.table(entitySet);
      if (!table) throw new Error(await noSuchTable('The table', entitySet, connection));
      return table;
    };
    await this.table.run(read, { keep });
    this.#chosen();
  }

  async #connect(): Promise<void> {
    if (!this.environment) return;
    const connection = new Connection(this.#host, this.environment.url, !this.obstacle);
    const { client } = connection;
    this.connection = connection;
    await Promise.all([
      this.tables.run(() => connection.tableNames(), { keep: true }),
      client ? this.solutions.run(() => listSolutions(client)) : this.solutions.reset(),
      this.entitySet && this.chooseTable(this.entitySet),
    ]);
  }
}
