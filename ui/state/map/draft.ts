import { systemClock } from '../../../engine/clock.ts';
import { isInstant, type Column, type Table } from '../../../engine/dataverse/metadata/table.ts';
import { diagnose, type Diagnosis } from '../../../engine/plan/check/diagnose.ts';
import { targetColumn } from '../../../engine/mapping/bind-mapping.ts';
import {
  withColumn,
  withMode,
  withoutTarget,
  withReplacement,
  type FixedValue,
  type ModeSettings,
} from '../../../engine/mapping/edit-mapping.ts';
import { headersRead, type ColumnMapping, type Mapping } from '../../../engine/mapping/mapping.ts';
import { findHeader } from '../../../engine/source/headers.ts';
import { samplesOf, suggestColumn, suggestMapping } from '../../../engine/suggest/suggest.ts';
import type { Suggestion } from '../../../engine/suggest/suggestion.ts';
import { Attempt } from '../attempt.ts';
import type { Sources } from '../source/sources.ts';
import type { Target } from '../target/target.ts';

/** A mapping of the user's own is never replaced unasked. One from last time is, if it does not fit. */
export type Origin = 'suggested' | 'remembered' | 'own';

interface Kept {
  readonly mapping: Mapping;
  readonly origin: Origin;
}

/** Lets a run of edits go by before every row is checked again. */
const CELL_CHECK_DELAY_MS = 250;

/** The mapping that is being made, and what is wrong with it. */
export class Draft {
  readonly suggesting: Attempt<Suggestion>;
  /** Of the mapping alone, and then with every cell too. */
  readonly quickCheck: Attempt<Diagnosis>;
  readonly cellCheck: Attempt<Diagnosis>;
  /** By entity set, so that looking at another table loses no work. */
  readonly #drafts = new Map<string, Kept>();
  /** What a suggestion or an opened file took the place of, by entity set. */
  readonly #earlier = new Map<string, Kept>();
  /** What a change of mode has dropped, by entity set, for when that mode is chosen again. */
  readonly #dropped = new Map<string, ModeSettings>();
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
  }

  /** As the user opened or left it. */
  get own(): Mapping | undefined {
    return this.#current?.origin === 'own' ? this.#current.mapping : undefined;
  }

  get origin(): Origin | undefined {
    return this.#current?.origin;
  }

  get hasEarlier(): boolean {
    return this.#earlier.has(this.#target.entitySet ?? '');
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
    return { ...kept, ...this.#sources.lastingFields, environmentUrl: mapping.environmentUrl };
  }

  get diagnosis(): Diagnosis | undefined {
    return this.cellCheck.value ?? this.quickCheck.value;
  }

  get #current(): Kept | undefined {
    return this.#drafts.get(this.#target.entitySet ?? '');
  }

  /** Takes effect once its table is the chosen one. */
  keep(mapping: Mapping, origin: Origin): void {
    this.#drafts.set(mapping.targetEntitySet, { mapping, origin });
  }

  /** Like `keep`, for a mapping that is no edit of the present one, which can be had back. */
  replaceWith(mapping: Mapping, origin: Origin): void {
    const entitySet = mapping.targetEntitySet;
    const present = this.#drafts.get(entitySet);
    if (present && present.origin !== 'suggested') this.#earlier.set(entitySet, present);
    this.#dropped.delete(entitySet);
    this.keep(mapping, origin);
  }

  /** A suggestion that is run stays, as its failed rows alone would suggest other lookups. */
  settle(): void {
    if (this.#current?.origin === 'suggested') this.keep(this.#current.mapping, 'remembered');
  }

  startAgain(): Promise<void> {
    // As the user's own, it comes back only when they ask for it.
    if (this.#current) this.keep(this.#current.mapping, 'own');
    return this.#suggest();
  }

  goBack(): void {
    const mapping = this.#takeEarlier()?.mapping;
    if (!mapping) return;
    this.replaceWith(mapping, 'own');
    this.#afterChange();
  }

  /** Whether the chosen rows have every header that a mapping reads. */
  fits(mapping: Mapping): boolean {
    const headers = this.#sources.inspection?.headers;
    return headersRead(mapping).every(
      (read) => !headers || findHeader(headers, read).kind === 'found',
    );
  }

  /** Follows a new choice of rows or of table. */
  async follow(): Promise<void> {
    const { headers, exportNote } = this.#sources.inspection ?? {};
    // An export says how it is loaded, and last time's mapping may lack some of its columns.
    const isExport = exportNote && exportNote.table === this.#target.table.value?.logicalName;
    const applies = (kept: Kept | undefined): kept is Kept =>
      kept?.origin === 'remembered' && !isExport && this.fits(kept.mapping);
    const earlier = this.#earlier.get(this.#target.entitySet ?? '');
    if (headers && this.origin === 'suggested' && applies(earlier)) {
      this.#takeEarlier();
      this.keep(earlier.mapping, earlier.origin);
    }
    if (this.origin === 'own' || applies(this.#current)) this.suggesting.reset();
    else await this.#suggest();
    this.#check();
  }

  async #suggest(): Promise<void> {
    const [inspection, table] = [this.#sources.inspection, this.#target.table.value];
    const { connection } = this.#target;
    if (!inspection || !table || !connection) return this.suggesting.reset();
    const { url: environmentUrl, client } = connection;
    const input = { inspection, table, environmentUrl, catalog: connection, client };
    const suggestion = await this.suggesting.run(() => suggestMapping(input));
    if (!suggestion) return;
    this.replaceWith(withOwnZone(suggestion.mapping, table), 'suggested');
    this.#afterChange();
  }

  edit(fields: Partial<Mapping>): void {
    if (!this.#current) return;
    this.keep({ ...this.#current.mapping, ...fields }, 'own');
    this.#afterChange();
  }

  chooseMode(mode: Mapping['conflictMode']): void {
    const [mapping, table] = [this.#current?.mapping, this.#target.table.value];
    if (!mapping || !table) return;
    const changed = withMode(mapping, table, mode, this.#dropped.get(mapping.targetEntitySet));
    this.#dropped.set(mapping.targetEntitySet, changed.settings);
    this.edit(changed.mapping);
  }

  /** `undefined` removes the column. */
  editColumn(position: number, fields: Partial<ColumnMapping> | undefined): void {
    const mapping = this.#current?.mapping;
    const column = mapping?.columns[position];
    if (column) this.edit(withColumn(mapping, position, fields && { ...column, ...fields }));
  }

  /** Points a header, or with none a fixed value, at a column. `position` is the one to replace. */
  async mapTo(column: Column, source: string | undefined, position?: number): Promise<void> {
    const [{ connection }, table] = [this.#target, this.#target.table.value];
    const { inspection } = this.#sources;
    if (!connection || !table) return;
    const at = source === undefined ? -1 : (inspection?.headers.indexOf(source) ?? -1);
    const samples = inspection ? samplesOf(inspection, at) : [];
    const input = { catalog: connection, client: connection.client };
    const { mapped } = await suggestColumn(column, samples, input);
    const byId =
      mapped.kind === 'lookup' && ({ lookupResolution: 'guid', keyAttribute: undefined } as const);
    const made =
      source === undefined ? { constant: '', ...mapped, ...byId } : { source, ...mapped };
    const mapping = this.#current?.mapping;
    if (!mapping || table !== this.#target.table.value) return;
    const before = mapping.columns[position ?? -1];
    const columns = mapping.columns.toSpliced(position ?? Infinity, 1, {
      ...made,
      ...(before && withoutTarget(before)),
    });
    // Times that are mapped already would shift if a zone came with some other column.
    const edited = { ...mapping, columns };
    this.edit(hasInstants(mapping, table) ? edited : withOwnZone(edited, table));
  }

  replace(target: string, text: string, replacement: FixedValue | null): void {
    const columns = this.#current?.mapping.columns ?? [];
    const position = columns.findIndex((column) => column.target === target);
    const column = columns[position];
    if (column) this.editColumn(position, withReplacement(column, text, replacement));
  }

  #takeEarlier(): Kept | undefined {
    const entitySet = this.#target.entitySet ?? '';
    const earlier = this.#earlier.get(entitySet);
    this.#earlier.delete(entitySet);
    return earlier;
  }

  #afterChange(): void {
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
