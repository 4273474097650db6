import { systemClock } from '../../engine/clock.ts';
import { connectClient } from '../../engine/dataverse/client.ts';
import { findColumn, type Column, type Table } from '../../engine/dataverse/metadata/table.ts';
import { shownField } from '../../engine/dataverse/records/record.ts';
import { userTimeZone } from '../../engine/dataverse/user-zone.ts';
import { exportCell } from '../../engine/export/export-cell.ts';
import type { RecordCount } from '../../engine/export/records/count.ts';
import { openSelection, type Selection, type TableRequest } from '../../engine/export/selection.ts';
import { listViews, type View } from '../../engine/export/views.ts';
import { noSuchTable } from '../../engine/mapping/bind-mapping.ts';
import type { Cell } from '../../engine/source/cell.ts';
import { openTimeZone } from '../../engine/values/dates/time-zone.ts';
import { Attempt } from '../state/attempt.ts';
import { ownZone } from '../state/map/suggestions.ts';
import type { WindowSession } from '../state/session.ts';
import type { Connection } from '../state/target/connection.ts';
import { conditionFilter, type Condition } from './conditions.ts';

export type FileKind = 'xlsx' | 'csv' | 'template';

/** What the user has chosen of one table. */
export interface TableChoice {
  readonly view?: Pick<View, 'id' | 'name'>;
  /** Logical names. Without them, the view's columns or else the usual ones. */
  readonly columns?: readonly string[];
  readonly conditions: readonly Condition[];
  /** One condition is enough. */
  readonly matchesAny?: boolean;
  /** Records have to match it as well as the conditions. */
  readonly odata?: string;
}

interface OpenTable {
  readonly table: Table;
  readonly views: readonly View[];
  /** Why there are no views to choose from. Records can be exported without one. */
  readonly viewsError?: unknown;
  readonly userZone: string;
}

export interface Preview {
  readonly selection: Selection;
  readonly rows: readonly (readonly Cell[])[];
}

const FIRST_ROWS = 20;
const TYPING_PAUSE_MS = 400;

/** The records that the Export tab is about. Its table is its own, and Import's stays as it is. */
export class RecordChoice {
  entitySet: string | undefined;
  kind: FileKind = 'xlsx';
  readonly opened: Attempt<OpenTable>;
  readonly preview: Attempt<Preview>;
  /** Comes later, and may fail where the rows do not. */
  readonly count: Attempt<RecordCount>;
  #zone: string | undefined;
  #lastSeen: { readonly key: string; readonly columns: readonly Column[] } | undefined;
  /** By entity set, so that looking at another table loses no work. */
  readonly #tables = new Map<string | undefined, TableChoice>();
  readonly #session: WindowSession;
  #connection: Connection | undefined;
  #url: string | undefined;

  constructor(session: WindowSession) {
    this.#session = session;
    this.opened = new Attempt(session.changed);
    this.preview = new Attempt(session.changed);
    this.count = new Attempt(session.changed);
  }

  get chosen(): TableChoice {
    return this.#tables.get(this.entitySet) ?? { conditions: [] };
  }

  get timeZone(): string {
    return this.#zone ?? this.opened.value?.userZone ?? 'UTC';
  }

  /** The chosen view as this environment has it. Another environment's copy has another id. */
  get view(): View | undefined {
    const [{ view }, views] = [this.chosen, this.opened.value?.views];
    return (
      views?.find(({ id }) => id === view?.id) ?? views?.find(({ name }) => name === view?.name)
    );
  }

  /** As last seen for this table and view, so that they stay on show while a filter is unfinished. */
  get columns(): readonly Column[] | undefined {
    return this.#lastSeen?.key === this.#columnsKey ? this.#lastSeen.columns : undefined;
  }

  get #columnsKey(): string {
    const { view, columns } = this.chosen;
    return JSON.stringify([this.#url, this.entitySet, view?.id, columns, this.kind === 'template']);
  }

  /** What the user has yet to do before there is a `request`. */
  get unfinished(): string | undefined {
    const table = this.opened.value?.table;
    if (!table) return 'Choose a table';
    if (this.chosen.columns?.length === 0) return 'Add a column';
    const open = this.chosen.conditions[this.#filters(table).indexOf(undefined)];
    if (!open) return undefined;
    const column = findColumn(table, open.column);
    return column
      ? `Give the condition on ${column.displayName} a value that the column can hold, or remove it`
      : `Remove the condition on ${open.column}, which this environment's table lacks`;
  }

  /** `undefined` while the choice is unfinished. Leaving a condition out would give more records. */
  get request(): TableRequest | undefined {
    const table = this.opened.value?.table;
    if (!table || this.unfinished) return undefined;
    const { view, columns, matchesAny, odata = '' } = this.chosen;
    const template = this.kind === 'template';
    const listed = this.#filters(table).join(matchesAny ? ' or ' : ' and ');
    const parts = template ? [] : [listed, odata.trim()].filter(Boolean);
    return {
      ...{ entitySet: table.entitySet, view: this.view?.id ?? view?.name, columns, template },
      filter: parts.length > 1 ? parts.map((part) => `(${part})`).join(' and ') : parts[0],
      timeZone: this.timeZone,
    };
  }

  /** To call before drawing: another connection has other tables and records. */
  follow(): void {
    const { connection } = this.#session.target;
    if (connection === this.#connection) return;
    this.#connection = connection;
    if (connection && connection.url !== this.#url) {
      this.#url = connection.url;
      this.#forgetRecords();
    }
    if (this.entitySet) void this.chooseTable(this.entitySet);
  }

  async chooseTable(entitySet: string): Promise<void> {
    const connection = this.#connection;
    const client = connection?.client;
    this.entitySet = entitySet;
    this.preview.reset();
    this.count.reset();
    if (!connection || !client) return this.opened.reset();
    const opened = await this.opened.run(async () => {
      const table = await connection.table(entitySet);
      if (!table) throw new Error(await noSuchTable('The table', entitySet, connection));
      const [listed, zone] = await Promise.all([
        listViews(client, table).then(
          (views) => ({ views }),
          (viewsError: unknown) => ({ views: [], viewsError }),
        ),
        userTimeZone(client),
      ]);
      return { table, ...listed, userZone: ownZone(zone) };
    });
    if (!opened) return;
    const usual = opened.views.find(({ isDefault, kind }) => isDefault && kind === 'system');
    this.edit(this.#tables.has(entitySet) ? {} : { view: usual });
  }

  /** @param isTyped More keys may follow, so Dataverse is asked after a pause. */
  edit(fields: Partial<TableChoice>, isTyped = false): void {
    this.#tables.set(this.entitySet, { ...this.chosen, ...fields });
    void this.look(isTyped ? TYPING_PAUSE_MS : 0);
  }

  chooseZone(zone: string): void {
    this.#zone = zone;
    void this.look();
  }

  chooseKind(kind: FileKind): void {
    const isOtherRequest = [kind, this.kind].includes('template');
    this.kind = kind;
    if (isOtherRequest) void this.look();
    else this.#session.changed();
  }

  /** Reads the first rows and then the count. */
  async look(pauseMs = 0): Promise<void> {
    const [{ request }, catalog] = [this, this.#connection];
    this.count.reset();
    if (!request || !catalog) return this.preview.reset();
    const read = async (signal: AbortSignal): Promise<Preview> => {
      await systemClock.sleep(pauseMs, signal);
      const environment = this.#session.host.connect(catalog.url);
      const client = connectClient(environment, { onlyBrowses: true }, { maxAttempts: 2, signal });
      const selection = await openSelection(request, { client, catalog });
      signal.throwIfAborted();
      this.#lastSeen = { key: this.#columnsKey, columns: selection.columns };
      const zone = openTimeZone(selection.timeZone);
      const rows = (await selection.first(FIRST_ROWS)).map((record) =>
        selection.columns.map((column) => exportCell(column, shownField(record, column), zone)),
      );
      return { selection, rows };
    };
    const preview = await this.preview.run(read, { keep: true });
    if (!preview || request.template) return;
    const { rows, selection } = preview;
    await this.count.run(async () =>
      rows.length < FIRST_ROWS ? { count: rows.length, is: 'exact' } : selection.count(),
    );
  }

  #filters(table: Table): (string | undefined)[] {
    if (this.kind === 'template') return [];
    const calendar = { zone: openTimeZone(this.timeZone), now: Date.now() };
    return this.chosen.conditions.map((condition) => {
      const column = findColumn(table, condition.column);
      return column && conditionFilter(condition, column, calendar);
    });
  }

  /** A record that was picked in one environment would match nothing in another, under its name. */
  #forgetRecords(): void {
    for (const [entitySet, chosen] of this.#tables) {
      const conditions = chosen.conditions.map((it) =>
        it.name === undefined ? it : { ...it, value: undefined, name: undefined },
      );
      this.#tables.set(entitySet, { ...chosen, conditions });
    }
  }
}
