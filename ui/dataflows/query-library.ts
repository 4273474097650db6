import {
  listDataflows,
  readDataflow,
  STAYS_BEHIND,
  type ListedDataflow,
} from '../../engine/powerquery/dataflows.ts';
import {
  importQueries,
  mappedQueries,
  type ImportedQuery,
} from '../../engine/powerquery/import-queries.ts';
import { readTemplate, tableOf, type Template } from '../../engine/powerquery/template.ts';
import { readWorkbookQueries } from '../../engine/powerquery/workbook-queries.ts';
import type { NamedBlob } from '../host.ts';
import { Attempt } from '../state/attempt.ts';
import { mappingFile } from '../state/run/downloads.ts';
import type { WindowSession } from '../state/session.ts';
import type { Connection } from '../state/target/connection.ts';

export interface OpenQueries {
  readonly template: Template;
  /** Where they came from, as a sentence. */
  readonly origin: string;
  readonly warnings: readonly string[];
  /** Present when they are a workbook's, which then holds their rows too. */
  readonly workbook?: NamedBlob;
}

export const QUERY_EXTENSIONS = ['pqt', 'xlsx', 'xlsm'];

/** The chosen environment's dataflows, and the queries that the user has open. */
export class QueryLibrary {
  showsDrafts = false;
  readonly dataflows: Attempt<ListedDataflow[]>;
  readonly opened: Attempt<OpenQueries>;
  /** Of the open queries, for the chosen environment, which need not be the one they came from. */
  readonly mappings: Attempt<ImportedQuery[]>;
  readonly #session: WindowSession;
  #followed: Connection | undefined;

  constructor(session: WindowSession) {
    this.#session = session;
    this.dataflows = new Attempt(session.changed);
    this.opened = new Attempt(session.changed);
    this.mappings = new Attempt(session.changed);
  }

  /** Catches up with a change of environment or sign-in. Only the tab calls it, so no other asks. */
  follow(): void {
    const { connection } = this.#session.target;
    if (connection === this.#followed) return;
    this.#followed = connection;
    void this.list();
    void this.makeMappings();
  }

  async list(): Promise<void> {
    const client = this.#session.target.connection?.client;
    if (!client) return this.dataflows.reset();
    await this.dataflows.run(() => listDataflows(client, { drafts: true }));
  }

  showDrafts(shown: boolean): void {
    this.showsDrafts = shown;
    this.#session.changed();
  }

  async openDataflow({ id, state }: ListedDataflow): Promise<void> {
    const { connection, environment } = this.#session.target;
    const client = connection?.client;
    if (!client) return;
    await this.#open(async () => ({
      template: await readDataflow(client, id),
      origin: `A ${state} dataflow of ${environment?.name}. ${STAYS_BEHIND}`,
      warnings: [],
    }));
  }

  openFile(file: NamedBlob): Promise<void> {
    const { name, blob } = file;
    const origin = `The queries of ${name}.`;
    return this.#open(async () =>
      /\.pqt$/i.test(name)
        ? { template: await readTemplate(name, blob), origin, warnings: [] }
        : { ...(await readWorkbookQueries(name, blob)), origin, workbook: file },
    );
  }

  close(): void {
    this.opened.reset();
    this.mappings.reset();
    this.#session.action.reset();
  }

  async makeMappings(): Promise<void> {
    const { connection } = this.#session.target;
    const template = this.opened.value?.template;
    if (!template || !connection?.client) return this.mappings.reset();
    const options = { environmentUrl: connection.url, catalog: connection };
    await this.mappings.run(() => importQueries(template, mappedQueries(template), options));
  }

  /** Goes to Map if Import has the query's rows, and else to Source, where they are added. */
  async useMapping({ mapping, fileName }: ImportedQuery): Promise<void> {
    const session = this.#session;
    await session.openMapping(mappingFile(mapping, fileName));
    const table = session.sources.selected?.table;
    session.open(table?.toLowerCase() === mapping.sourceTable?.toLowerCase() ? 'map' : 'source');
  }

  async useRows(query: string): Promise<void> {
    const { template, workbook } = this.opened.value ?? {};
    if (!template || !workbook) return;
    const { sources } = this.#session;
    await sources.add([workbook]);
    const entry = sources.entries.find(
      ({ holder, table }) =>
        holder.document?.name === workbook.name && table === tableOf(template, query),
    );
    if (!entry) {
      throw new Error(
        `${workbook.name} has no table ${tableOf(template, query)}. Load the query to a table in Excel, save, and open it again.`,
      );
    }
    await sources.select(entry);
    this.#session.open('source');
  }

  async #open(read: () => Promise<OpenQueries>): Promise<void> {
    this.mappings.reset();
    if (await this.opened.run(read)) await this.makeMappings();
  }
}
