import { headersRead, type Mapping } from '../../../engine/mapping/mapping.ts';
import { Refusal } from '../../../engine/refusal.ts';
import { FAILED_ROWS_SHEET } from '../../../engine/source/failed-rows-mark.ts';
import type { Source } from '../../../engine/source/source.ts';
import { inspectSource, type Inspection } from '../../../engine/suggest/inspect.ts';
import type { NamedBlob } from '../../host.ts';
import type { OpenWorkbook } from '../../workbook.ts';
import { Attempt } from '../attempt.ts';
import { copyDocument, openDocument, type SourceDocument } from './documents.ts';
import {
  alike,
  entriesOf,
  entryFor,
  isSame,
  namedEntry,
  wholeSheetOf,
  type SourceEntry,
  type SourceHolder,
} from './entries.ts';
import { holdsMostOf, Readings, type ReadingSettings } from './reading-settings.ts';

export const SOURCE_EXTENSIONS = ['xlsx', 'xlsm', 'csv', 'tsv', 'txt'];
const FIRST_ROWS = 50;

/** The user's own mapping, which says what to choose in a file. */
export interface OwnMapping {
  readonly own: Mapping | undefined;
  /** The same, while it has been opened and has met no rows that fit it. */
  readonly waiting: Mapping | undefined;
}

/** The files that the user has added, and the rows that they have chosen. */
export class Sources {
  entries: readonly SourceEntry[] = [];
  selected: SourceEntry | undefined;
  /** Of the selected entry, once it has been read. */
  document: SourceDocument | undefined;
  /** Opens the rows that `inspection` is of. */
  openRows: (() => Promise<Source>) | undefined;
  settings: ReadingSettings = {};
  /** Its value is the reasons why some of the files could not be added. */
  readonly adding: Attempt<string[]>;
  readonly firstRows: Attempt<Inspection>;
  /** Comes later, as it reads every row. */
  readonly allRows: Attempt<Inspection>;
  readonly readings = new Readings();
  /** The latest choice that was not a run's failed rows, and its `mappingFields`. */
  lasting: { readonly entry?: SourceEntry; readonly fields?: Partial<Mapping> } = {};
  /** What the user last chose by hand. A new object each time, so that slow work can tell. */
  #pick: { readonly entry?: SourceEntry } = {};
  /** The mapping that was opened over the chosen rows. */
  #opened: Mapping | undefined;
  #opening: Promise<unknown> = Promise.resolve();
  readonly #mapping: () => OwnMapping;
  readonly #chosen: () => void;
  readonly #workbook: OpenWorkbook | undefined;

  constructor(
    changed: () => void,
    chosen: () => void,
    mapping: () => OwnMapping,
    workbook?: OpenWorkbook,
  ) {
    this.#workbook = workbook;
    this.adding = new Attempt(changed);
    this.firstRows = new Attempt(changed);
    this.allRows = new Attempt(changed);
    this.#chosen = chosen;
    this.#mapping = mapping;
  }

  get inspection(): Inspection | undefined {
    return this.allRows.value ?? this.firstRows.value;
  }

  /** Why the chosen rows cannot be read. */
  get error(): unknown {
    return this.firstRows.error ?? this.allRows.error;
  }

  /** Other rows of the chosen file, which an opened mapping names. */
  get passedOver(): SourceEntry | undefined {
    const { selected } = this;
    const isNamed = selected && namedEntry([selected], this.#opened);
    if (isNamed && !selected.wholeSheet === !this.#opened?.wholeSheet) return undefined;
    const named = namedEntry(this.#besideSelected, this.#opened);
    return named === selected ? undefined : named;
  }

  /** All of the sheet that the chosen table is on. */
  get wholeSheet(): SourceEntry | undefined {
    return wholeSheetOf(this.entries, this.selected);
  }

  async add(files: readonly NamedBlob[]): Promise<void> {
    const { own, waiting } = this.#mapping();
    const entry = await this.open(files, waiting ?? (own && { ...own, ...this.lasting.fields }));
    if (entry) await this.#moveTo(entry);
  }

  /**
   * Lists files, and gives the rows to choose among them, unless the user has chosen meanwhile. A
   * file replaces one of the same name, as that is how a corrected file comes back.
   */
  open(files: readonly NamedBlob[], mapping?: Mapping): Promise<SourceEntry | undefined> {
    if (files.length === 0) return Promise.resolve(undefined);
    const pick = this.#pick;
    // In turn, or a large file would take the place of a small one that was added after it.
    const opening = this.#opening.then(async () => {
      const added = await this.#list(files);
      const usual = await entryFor(added, mapping);
      const again = added.find((entry) => isSame(entry, this.selected));
      const isGone = !this.entries.some((entry) => entry === this.selected);
      return again ?? (pick === this.#pick || isGone ? usual : undefined);
    });
    return (this.#opening = opening);
  }

  /** Lists the open workbook's tables and sheets as they are now. */
  async listWorkbook(): Promise<void> {
    const listed = await this.#workbook?.list();
    if (!listed) return;
    const entries = entriesOf({ name: listed.name }, listed);
    this.entries = [...entries, ...this.entries.filter(({ holder }) => holder.document)];
    if (this.selected && !this.selected.holder.document) {
      this.selected = entries.find((entry) => isSame(entry, this.selected)) ?? this.selected;
      this.#noteLasting();
    }
  }

  /** Whether the chosen rows can have been edited since they were read. */
  get areLive(): boolean {
    return this.selected !== undefined && !this.selected.holder.document;
  }

  readAgain(): Promise<void> {
    return this.#read(this.selected, this.settings);
  }

  async remove(holder: SourceHolder): Promise<void> {
    this.entries = this.entries.filter((entry) => entry.holder !== holder);
    this.adding.reset();
    if (this.selected?.holder !== holder) return;
    await this.#moveTo(undefined);
    await this.selectFor(this.#mapping().own);
  }

  /** Chooses rows where none are chosen yet. */
  async selectFor(mapping: Mapping | undefined): Promise<void> {
    const entry = await entryFor(this.entries, mapping);
    if (!this.selected) await this.#moveTo(entry);
  }

  /**
   * Reads the chosen rows, or `entry`, as a mapping that was just opened says. It moves to other
   * rows of that file only when the user has not picked these, and they are plainly not its own.
   */
  async readFor(mapping: Mapping, entry = this.selected): Promise<void> {
    this.lasting = {};
    if (!entry) return this.selectFor(mapping);
    const pick = this.#pick;
    // A table has its sheet's headers, so they cannot show that the mapping wants more rows.
    if (mapping.wholeSheet) entry = wholeSheetOf(this.entries, entry) ?? entry;
    this.#opened = mapping;
    await this.#read(entry);
    const { headers = [] } = this.inspection ?? {};
    if (isSame(entry, pick.entry) || holdsMostOf(mapping, headers)) return;
    const better = await entryFor(this.#besideSelected, mapping);
    const isCurrent = this.#opened === mapping && isSame(entry, this.selected);
    if (better && isCurrent && !isSame(better, entry)) await this.#moveTo(better);
  }

  /** The user's own choice or correction. Resolves once the first rows are in. */
  select(entry: SourceEntry | undefined, corrected?: ReadingSettings): Promise<void> {
    this.#pick = { entry };
    if (entry && corrected) this.readings.correct(entry, corrected);
    return this.#moveTo(entry, corrected);
  }

  /** Changes some of the settings for the chosen rows. */
  correct(fields: ReadingSettings): Promise<void> {
    return this.select(this.selected, { ...this.settings, ...fields });
  }

  /** The mapping's fields that name these rows. Text files ignore a table's name, so it stays. */
  get mappingFields(): Partial<Mapping> {
    if (!this.selected) return {};
    const { table, sheet, wholeSheet, toName } = this.selected;
    const { encoding, delimiter, headerRow, lastRow } = this.settings;
    const named = this.#mapping().own?.sourceSheet;
    const sourceSheet = table && alike(sheet, named) ? named : toName.sheet;
    const place = sheet && { sourceTable: table, sourceSheet, wholeSheet };
    return { encoding, delimiter, headerRow, lastRow, ...place };
  }

  get #besideSelected(): SourceEntry[] {
    return this.entries.filter(({ holder }) => holder === this.selected?.holder);
  }

  async #list(files: readonly NamedBlob[]): Promise<SourceEntry[]> {
    const added: SourceEntry[] = [];
    await this.adding.run(async () => {
      const refusals: string[] = [];
      for (const file of files) {
        try {
          const document = await openDocument(file);
          const entries = entriesOf({ name: file.name, document }, document.file);
          const stays = ({ holder }: SourceEntry): boolean =>
            !holder.document || holder.name !== file.name;
          this.entries = [...this.entries.filter(stays), ...entries];
          added.push(...entries);
        } catch (error) {
          refusals.push(error instanceof Refusal ? error.message : `${file.name} cannot be read.`);
        }
      }
      return refusals;
    });
    return added.filter((entry) => this.entries.includes(entry));
  }

  #moveTo(entry: SourceEntry | undefined, settings?: ReadingSettings): Promise<void> {
    this.#opened = undefined;
    return this.#read(entry, settings);
  }

  #noteLasting(): void {
    const entry = this.selected;
    if (!entry?.sheet?.startsWith(FAILED_ROWS_SHEET))
      this.lasting = { entry, fields: this.mappingFields };
  }

  /** With no `given` settings, it finds those that can be carried to these rows. */
  async #read(entry: SourceEntry | undefined, given?: ReadingSettings): Promise<void> {
    // First, as each tells of its change, and nobody may take the old rows for the new entry's.
    this.allRows.reset();
    this.firstRows.reset();
    this.selected = entry;
    this.document = undefined;
    this.openRows = undefined;
    this.settings = given ?? {};
    this.#noteLasting();
    this.#chosen();
    if (!entry) return;
    const { own, waiting } = this.#mapping();
    const { table, sheet, wholeSheet, holder } = entry;
    const request = { table, sheet, wholeSheet, expectedHeaders: own && headersRead(own) };
    let { document } = holder;
    let settings = given;
    const inspect = (firstRowsOnly: boolean) => async (signal: AbortSignal) => {
      if (this.#workbook)
        document ??= await copyDocument(this.#workbook, holder.name, { table, sheet: sheet ?? '' });
      if (!document) throw new Error('There is no open workbook.');
      const { file } = document;
      settings ??= await this.readings.settingsFor(entry, file, request, waiting);
      signal.throwIfAborted();
      this.settings = settings;
      this.#noteLasting();
      return inspectSource(file, { ...request, ...settings }, FIRST_ROWS, {
        signal,
        firstRowsOnly,
      });
    };
    const first = await this.firstRows.run(inspect(true));
    if (!first) return;
    this.readings.note(first.headers, this.settings, entry);
    this.document = document;
    this.openRows = document?.file.open.bind(document.file, { ...request, ...settings });
    this.#chosen();
    void this.allRows.run(inspect(false));
  }
}
