import type { Table } from '../../engine/dataverse/metadata/table.ts';
import { noSuchTable } from '../../engine/mapping/bind-mapping.ts';
import { Attempt } from '../state/attempt.ts';
import type { WindowSession } from '../state/session.ts';
import type { Connection } from '../state/target/connection.ts';

/** The records that the Export tab is about. Its table is its own, and Import's stays as it is. */
export class RecordChoice {
  entitySet: string | undefined;
  readonly table: Attempt<Table>;
  readonly #session: WindowSession;
  #connection: Connection | undefined;

  constructor(session: WindowSession) {
    this.#session = session;
    this.table = new Attempt(session.changed);
  }

  /** `undefined` while the choice is unfinished or refused. */
  get request(): { readonly entitySet: string } | undefined {
    const { value: table } = this.table;
    return table && { entitySet: table.entitySet };
  }

  /** To call before drawing: another connection has other tables and records. */
  follow(): void {
    const { connection } = this.#session.target;
    if (connection === this.#connection) return;
    this.#connection = connection;
    if (this.entitySet) void this.chooseTable(this.entitySet);
  }

  async chooseTable(entitySet: string): Promise<void> {
    const connection = this.#connection;
    this.entitySet = entitySet;
    if (!connection) return this.table.reset();
    await this.table.run(async () => {
      const table = await connection.table(entitySet);
      if (!table) throw new Error(await noSuchTable('The table', entitySet, connection));
      return table;
    });
  }
}
