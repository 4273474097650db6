import type { Mapping } from '../../../engine/mapping/mapping.ts';
import { Refusal } from '../../../engine/refusal.ts';
import { FAILED_ROWS_SHEET } from '../../../engine/source/failed-rows-mark.ts';
import type { SourceFile, SourceRequest } from '../../../engine/source/source.ts';
import { inspectSource, type Inspection } from '../../../engine/suggest/inspect.ts';
import type { NamedBlob } from '../../host.ts';
import type { OpenWorkbook } from '../../workbook.ts';
import { Attempt } from '../attempt.ts';
import { copyDocument, openDocument, type SourceDocument } from './documents.ts';

/** A file that was added or, with no `document`, the workbook that the host has open. */
export interface SourceHolder {
  readonly name: string;
  readonly document?: SourceDocument;
}

/** A table, a sheet or a text file that can be loaded. */
export interface SourceEntry {
  readonly holder: SourceHolder;
  readonly table?: string;
  readonly sheet?: string;
}

/** What the user has corrected about how the rows are read. */
export type ReadingSettings = Pick<Mapping, 'encoding' | 'delimiter' | 'headerRow'>;

export const SOURCE_EXTENSIONS = ['xlsx', 'xlsm', 'csv', 'tsv', 'txt'];
const FIRST_ROWS = 50;

/** The files that the user has added, and the rows that they have chosen. */
export class Sources {
  entries: readonly SourceEntry[] = [];
  selected: SourceEntry | undefined;
  /** Of the selected entry, once it has been read. */
  document: SourceDocument | undefined;
  settings: ReadingSettings = {};
  /** Its value is the reasons why some of the files could not be added. */
  readonly adding: Attempt<string[]>;
  readonly firstRows: Attempt<Inspection>;
  /** Comes later, as it reads every row. */
  readonly allRows: Attempt<Inspection>;
  /** `mappingFields` of the latest choice that was not a run's failed rows. */
  lastingFields: Partial<Mapping> = {};
  readonly #corrections = new WeakMap<SourceEntry, ReadingSettings>();
  readonly #mapping: () => Mapping | undefined;
  readonly #chosen: () => void;
  readonly #workbook: OpenWorkbook | undefined;

  /** @param mapping The user's own mapping, which says what to choose in a file. */
  constructor(
    changed: () => void,
    chosen: () => void,
    mapping: () => Mapping | undefined,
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

  /** A file replaces one of the same name, as that is how a corrected file comes back. */
  async add(files: readonly NamedBlob[]): Promise<void> {
    if (files.length === 0) return;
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
    const again = added.find((entry) => isSame(entry, this.selected));
    const own = this.#mapping();
    if (again) await this.select(again, this.settings);
    // How the last file was read is a part of the user's mapping, and so holds for the next one.
    else if (added.length > 0) await this.selectFor(own && { ...this.settings, ...own }, added);
  }

  /** Lists the open workbook's tables and sheets as they are now. */
  async listWorkbook(): Promise<void> {
    const listed = await this.#workbook?.list();
    if (!listed) return;
    const entries = entriesOf({ name: listed.name }, listed);
    this.entries = [...entries, ...this.entries.filter(({ holder }) => holder.document)];
    if (this.selected && !this.selected.holder.document) {
      this.selected = entries.find((entry) => isSame(entry, this.selected)) ?? this.selected;
    }
  }

  /** Whether the chosen rows can have been edited since they were read. */
  get areLive(): boolean {
    return this.selected !== undefined && !this.selected.holder.document;
  }

  readAgain(): Promise<void> {
    return this.select(this.selected, this.settings);
  }

  async remove(holder: SourceHolder): Promise<void> {
    this.entries = this.entries.filter((entry) => entry.holder !== holder);
    this.adding.reset();
    if (this.selected?.holder === holder) await this.select(this.entries[0]);
  }

  /** Chooses the rows that a mapping names, and reads them as it says. */
  selectFor(mapping: Mapping | undefined, among = this.entries): Promise<void> {
    const { sourceTable, sourceSheet, encoding, delimiter, headerRow } = mapping ?? {};
    const named = among.filter(({ table, sheet }) =>
      sourceTable ? alike(table, sourceTable) : alike(sheet, sourceSheet),
    );
    const candidates = named.length > 0 ? named : among;
    const entry = candidates.find((one) => one === this.selected) ?? candidates[0];
    return this.select(entry, { encoding, delimiter, headerRow });
  }

  /** Resolves once the first rows are in. */
  async select(entry: SourceEntry | undefined, corrected?: ReadingSettings): Promise<void> {
    const settings = corrected ?? (entry && this.#corrections.get(entry)) ?? {};
    if (entry) this.#corrections.set(entry, settings);
    this.selected = entry;
    this.document = undefined;
    this.settings = settings;
    if (!entry?.sheet?.startsWith(FAILED_ROWS_SHEET)) this.lastingFields = this.mappingFields;
    this.allRows.reset();
    this.firstRows.reset();
    this.#chosen();
    if (!entry) return;
    const expectedHeaders = this.#mapping()?.columns.flatMap(({ source }) => source ?? []);
    const { table, sheet, holder } = entry;
    const request: SourceRequest = { table, sheet, ...settings, expectedHeaders };
    let document = holder.document;
    const inspect = (firstRowsOnly: boolean) => async (signal: AbortSignal) => {
      if (this.#workbook)
        document ??= await copyDocument(this.#workbook, holder.name, { table, sheet: sheet ?? '' });
      if (!document) throw new Error('There is no open workbook.');
      return inspectSource(document.file, request, FIRST_ROWS, { signal, firstRowsOnly });
    };
    if (!(await this.firstRows.run(inspect(true)))) return;
    this.document = document;
    this.#chosen();
    void this.allRows.run(inspect(false));
  }

  /** The mapping's fields that name these rows. Text files ignore a table's name, so it stays. */
  get mappingFields(): Partial<Mapping> {
    if (!this.selected) return {};
    const { table, sheet } = this.selected;
    const { encoding, delimiter, headerRow } = this.settings;
    const place = { sourceTable: table, ...(table ? {} : { sourceSheet: sheet }) };
    const named = this.#mapping()?.sourceSheet;
    const staleSheet = table && !alike(sheet, named) && { sourceSheet: undefined };
    return { encoding, delimiter, headerRow, ...(sheet && place), ...staleSheet };
  }
}

/** A sheet that holds tables is offered as those tables, since a mapping would read them. */
function entriesOf(
  holder: SourceHolder,
  { tables, sheets }: Pick<SourceFile, 'tables' | 'sheets'>,
): SourceEntry[] {
  if (sheets.length === 0) return [{ holder }];
  const plain = sheets.filter((name) => !tables.some(({ sheet }) => sheet === name));
  return [
    ...tables.map(({ name, sheet }) => ({ holder, table: name, sheet })),
    ...plain.map((sheet) => ({ holder, sheet })),
  ];
}

function isSame({ holder, table, sheet }: SourceEntry, other: SourceEntry | undefined): boolean {
  return holder.name === other?.holder.name && table === other.table && sheet === other.sheet;
}

function alike(name: string | undefined, wanted: string | undefined): boolean {
  return name !== undefined && name.toLowerCase() === wanted?.toLowerCase();
}
