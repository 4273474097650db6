import { systemClock } from '../../../engine/clock.ts';
import { isInstant, type Column, type Table } from '../../../engine/dataverse/metadata/table.ts';
import { diagnose, type Diagnosis } from '../../../engine/plan/check/diagnose.ts';
import { targetColumn } from '../../../engine/mapping/bind-mapping.ts';
import {
  withColumn,
  withMode,
  withoutReplacement,
  withoutTarget,
  withReplacement,
  type FixedValue,
} from '../../../engine/mapping/edit-mapping.ts';
import type { ColumnMapping, Mapping } from '../../../engine/mapping/mapping.ts';
import { samplesOf, suggestColumn, suggestMapping } from '../../../engine/suggest/suggest.ts';
import type { Suggestion } from '../../../engine/suggest/suggestion.ts';
import { Attempt } from '../attempt.ts';
import type { Sources } from '../source/sources.ts';
import type { Target } from '../target/target.ts';
import type { Remembered } from './last-mapping.ts';
import { SlowEdits } from './slow-edits.ts';
import { fits, holdsFor, TableDrafts, type Kept, type Origin, type Rows } from './table-drafts.ts';

/** Lets a run of edits go by before every row is checked again. */
const CELL_CHECK_DELAY_MS = 250;

/** The fields to change in a column, given the column as it is when they are known. */
export type LateEdit = Promise<(column: ColumnMapping) => Partial<ColumnMapping>>;

/** The mapping that is being made, and what is wrong with it. */
export class Draft {
  readonly suggesting: Attempt<Suggestion>;
  /** Of the mapping alone, and then with every cell too. */
  readonly quickCheck: Attempt<Diagnosis>;
  readonly cellCheck: Attempt<Diagnosis>;
  /** By entity set, so that looking at another table loses no work. */
  readonly #tables = new Map<string, TableDrafts>();
  readonly #slowEdits: SlowEdits;
  readonly #sources: Sources;
  readonly #target: Target;
  readonly #edited: () => void;

  constructor(sources: Sources, target: Target, changed: () => void, edited: () => void) {
    this.#sources = sources;
    this.#target = target;
    this.#edited = edited;
    this.suggesting = new Attempt(changed);
    this.quickCheck = new Attempt(changed);
    this.cellCheck = new Attempt(changed);
    this.#slowEdits = new SlowEdits(changed);
  }

  /** As the user opened or left it. */
  get own(): Mapping | undefined {
    return this.#current?.origin === 'own' ? this.#current.mapping : undefined;
  }

  /** The same, while it has met no rows that fit it. */
  get waiting(): Mapping | undefined {
    return this.#current?.rows ? undefined : this.own;
  }

  get origin(): Origin | undefined {
    return this.#current?.origin;
  }

  get fileName(): string | undefined {
    return this.#current?.fileName;
  }

  get hasEarlier(): boolean {
    return this.#drafts().hasEarlier;
  }

  /** The mapping that was put aside because the chosen rows have other headers. */
  get leftBehind(): Mapping | undefined {
    const rows = this.#rows;
    return rows && this.#drafts().leftBehind(rows);
  }

  /** Whether the user's own mapping is for the chosen rows. */
  get isSpokenFor(): boolean {
    const [kept, rows] = [this.#current, this.#rows];
    return kept?.origin === 'own' && !!rows && holdsFor(kept, rows) && fits(kept.mapping, rows);
  }

  /** Whether an answer from Dataverse is about to change the mapping. */
  get pending(): boolean {
    return this.suggesting.pending || this.#slowEdits.pending;
  }

  /** As it would be run: in the chosen environment, on the chosen rows. */
  get mapping(): Mapping | undefined {
    const mapping = this.#current?.mapping;
    const environmentUrl = this.#target.environment?.url ?? mapping?.environmentUrl ?? '';
    return mapping && { ...mapping, ...this.#sources.mappingFields, environmentUrl };
  }

  /** The same, but still for the whole source while its failed rows are being loaded. */
  get toSave(): Mapping | undefined {
    const [kept, mapping] = [this.#current?.mapping, this.mapping];
    if (!kept || !mapping) return undefined;
    return { ...kept, ...this.#sources.lasting.fields, environmentUrl: mapping.environmentUrl };
  }

  /** In the open workbook it names even an only sheet, since the user may add others. */
  get toRemember(): Remembered | undefined {
    const [mapping, { entry }] = [this.toSave, this.#sources.lasting];
    const isLiveSheet = entry && !entry.holder.document && !entry.table;
    const place = isLiveSheet && { sourceSheet: entry.sheet };
    return mapping && { mapping: { ...mapping, ...place }, headers: this.#current?.rows?.headers };
  }

  get diagnosis(): Diagnosis | undefined {
    return this.cellCheck.value ?? this.quickCheck.value;
  }

  #drafts(entitySet = this.#target.entitySet ?? ''): TableDrafts {
    const drafts = this.#tables.get(entitySet) ?? new TableDrafts();
    this.#tables.set(entitySet, drafts);
    return drafts;
  }

  get #current(): Kept | undefined {
    return this.#drafts().current;
  }

  get #rows(): Rows | undefined {
    const { inspection, selected: entry } = this.#sources;
    if (!inspection) return undefined;
    const { headers, exportNote } = inspection;
    const isExport = exportNote && exportNote.table === this.#target.table.value?.logicalName;
    return { headers, entry, isExport };
  }

  /** Takes effect once its table is the chosen one. With `headers`, only for rows that have them. */
  keep(mapping: Mapping, origin: Origin, headers?: readonly string[]): void {
    this.#drafts(mapping.targetEntitySet).current = {
      mapping,
      origin,
      rows: headers && { headers },
    };
  }

  /** Like `keep`, for a mapping that is no edit of the present one, which can be had back. */
  replaceWith(mapping: Mapping, origin: Origin, fileName?: string): void {
    this.#dropLateAnswers();
    this.#drafts(mapping.targetEntitySet).replace({ mapping, origin, fileName });
  }

  /** For the chosen rows, which are failed rows. The present mapping comes back for other rows. */
  carry(mapping: Mapping): void {
    this.#dropLateAnswers();
    this.#drafts(mapping.targetEntitySet).replace(
      { mapping, origin: 'carried', rows: this.#rows },
      true,
    );
    this.#afterChange();
  }

  /** A suggestion that is run stays, as its failed rows alone would suggest other lookups. */
  settle(): void {
    const kept = this.#current;
    if (kept?.origin === 'suggested') this.#drafts().current = { ...kept, origin: 'remembered' };
  }

  startAgain(): Promise<void> {
    return this.#suggest();
  }

  goBack(): void {
    this.#dropLateAnswers();
    this.#drafts().goBack();
    this.#afterChange();
  }

  /** Follows a new choice of rows or of table. */
  async follow(): Promise<void> {
    const rows = this.#rows;
    this.#dropLateAnswers();
    if (rows) this.#drafts().follow(rows);
    if ((this.origin ?? 'suggested') === 'suggested') await this.#suggest();
    this.#check();
  }

  #dropLateAnswers(): void {
    this.#slowEdits.dropAll();
    this.suggesting.reset();
  }

  async #suggest(): Promise<void> {
    const [inspection, table] = [this.#sources.inspection, this.#target.table.value];
    const { connection } = this.#target;
    if (!inspection || !table || !connection) return this.suggesting.reset();
    const { url: environmentUrl, client } = connection;
    const input = { inspection, table, environmentUrl, catalog: connection, client };
    const suggestion = await this.suggesting.run(() => suggestMapping(input));
    if (!suggestion) return;
    this.#slowEdits.dropAll();
    const mapping = withOwnZone(suggestion.mapping, table);
    this.#drafts(table.entitySet).replace({ mapping, origin: 'suggested' });
    this.#afterChange();
  }

  edit(fields: Partial<Mapping>): void {
    const kept = this.#current;
    if (!kept) return;
    const mapping = { ...kept.mapping, ...fields };
    this.#slowEdits.follow(kept.mapping.columns, mapping.columns);
    this.#drafts().current = { ...kept, mapping, origin: 'own' };
    this.#afterChange();
  }

  chooseMode(mode: Mapping['conflictMode']): void {
    const [mapping, table] = [this.#current?.mapping, this.#target.table.value];
    if (!mapping || !table) return;
    const changed = withMode(mapping, table, mode, this.#drafts().dropped);
    this.#drafts().dropped = changed.settings;
    this.edit(changed.mapping);
  }

  /** `undefined` removes the column. */
  editColumn(position: number, fields: Partial<ColumnMapping> | undefined): void {
    const mapping = this.#current?.mapping;
    const column = mapping?.columns[position];
    if (column) this.edit(withColumn(mapping, position, fields && { ...column, ...fields }));
  }

  /** Like `editColumn`, for fields that Dataverse has to be asked about first. */
  async editColumnLater(position: number, late: LateEdit): Promise<void> {
    await this.#slowEdits.run(this.#columns[position], late, (fieldsFor, column) => {
      if (column) this.editColumn(this.#columns.indexOf(column), fieldsFor(column));
    });
  }

  /** Points a header, or with none a fixed value, at a column. `position` is the one to replace. */
  async mapTo(column: Column, source: string | undefined, position?: number): Promise<void> {
    const [{ connection }, table] = [this.#target, this.#target.table.value];
    const { inspection } = this.#sources;
    if (!connection || !table) return;
    const replaced = this.#columns[position ?? -1];
    if (replaced && targetColumn(table, replaced.target) === column)
      return this.#slowEdits.drop(replaced);
    const isMapped = this.#columns.some((other) => other.source === source);
    const at = source === undefined ? -1 : (inspection?.headers.indexOf(source) ?? -1);
    const samples = inspection ? samplesOf(inspection, at) : [];
    const input = { catalog: connection, client: connection.client };
    const line = replaced ?? (isMapped ? undefined : source);
    await this.#slowEdits.run(line, suggestColumn(column, samples, input), ({ mapped }, before) => {
      const mapping = this.#current?.mapping;
      if (!mapping || table !== this.#target.table.value) return;
      const header = before?.source ?? source;
      const byId =
        mapped.kind === 'lookup' &&
        ({ lookupResolution: 'guid', keyAttribute: undefined } as const);
      // A fixed value starts with no constant at all, which is a problem until the user gives one.
      const made = header === undefined ? { ...mapped, ...byId } : { source: header, ...mapped };
      const place = before ? mapping.columns.indexOf(before) : Infinity;
      const columns = mapping.columns.toSpliced(place, 1, {
        ...made,
        ...(before && withoutTarget(before)),
      });
      // Times that are mapped already would shift if a zone came with some other column.
      const edited = { ...mapping, columns };
      this.edit(hasInstants(mapping, table) ? edited : withOwnZone(edited, table));
    });
  }

  replace(target: string, text: string, replacement: FixedValue | null): void {
    const position = this.#columns.findIndex((column) => column.target === target);
    const column = this.#columns[position];
    if (column) this.editColumn(position, withReplacement(column, text, replacement));
  }

  removeReplacement(position: number, text: string): void {
    const mapping = this.#current?.mapping;
    if (mapping) this.edit(withoutReplacement(mapping, position, text));
  }

  get #columns(): readonly ColumnMapping[] {
    return this.#current?.mapping.columns ?? [];
  }

  #afterChange(): void {
    const rows = this.#rows;
    if (rows) this.#drafts().bind(rows);
    this.#check();
    this.#edited();
  }

  #check(): void {
    const { mapping } = this;
    const catalog = this.#target.table.value && this.#target.connection;
    const file = this.#sources.document?.file;
    this.cellCheck.reset();
    if (!mapping) return this.quickCheck.reset();
    void this.quickCheck.run(() => diagnose(mapping, { catalog }), { keep: true });
    if (!catalog || !file) return;
    void this.cellCheck.run(async (signal) => {
      await systemClock.sleep(CELL_CHECK_DELAY_MS, signal);
      signal.throwIfAborted();
      return diagnose(mapping, { catalog, file, signal });
    });
  }
}

function hasInstants({ columns }: Mapping, table: Table): boolean {
  return columns.some(({ target }) => {
    const column = targetColumn(table, target);
    return column !== undefined && isInstant(column);
  });
}

/** Whoever types a time means their own. It goes into the mapping, where it shows and stays. */
function withOwnZone(mapping: Mapping, table: Table): Mapping {
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  return hasInstants(mapping, table)
    ? { ...mapping, timeZone: mapping.timeZone ?? timeZone }
    : mapping;
}
