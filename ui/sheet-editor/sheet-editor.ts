import { isSameAddress } from '../../engine/dataverse/environment-id.ts';
import { explainFault } from '../../engine/dataverse/explain-fault.ts';
import type { TableRequest } from '../../engine/export/selection.ts';
import type { StoredRun } from '../../engine/journal/earlier-run.ts';
import { findOriginalColumn } from '../../engine/source/own-export.ts';
import type { OriginalColumn, OwnNote, OwnNotes } from '../../engine/source/own-export.ts';
import { Tracker } from '../../engine/report/tracker.ts';
import { count, quote } from '../../engine/wording.ts';
import { Attempt } from '../state/attempt.ts';
import type { Ended } from '../state/run/ended.ts';
import { isPublished } from '../state/run/write-back.ts';
import type { WindowSession } from '../state/session.ts';
import type { ActiveCell, OpenWorkbook, Place } from '../workbook.ts';
import { exportedSheet, type Editing, type ExportedSheet } from './live-sheet.ts';
import type { Progress } from './refresh-sheet.ts';

export interface Selected {
  readonly sheet: ExportedSheet;
  readonly cell: ActiveCell;
}

interface Work {
  readonly title: string;
  readonly tracker: Tracker;
  readonly again: () => Promise<void>;
  /** Absent where it cannot be stopped. */
  readonly cancel?: () => void;
}

/** The open workbook's sheets of exported records. It does one thing to them at a time. */
export class SheetEditor {
  /** Has no value while the sheet in view holds no export. */
  readonly selected: Attempt<Selected | undefined>;
  /** What the latest work has to say. */
  readonly outcome: Attempt<{ readonly text?: string; readonly warnings: readonly string[] }>;
  work: Work | undefined;
  readonly #session: WindowSession;
  readonly #context: Promise<Editing>;
  #notes: OwnNotes = {};
  #latestRun: Ended | undefined;
  #lastLook: Promise<void> = Promise.resolve();
  #nextLook: Promise<void> | undefined;
  #queue: Promise<void> = Promise.resolve();

  constructor(session: WindowSession) {
    const { host, changed } = session;
    const workbook = host.workbook as OpenWorkbook;
    this.#session = session;
    this.selected = new Attempt(changed);
    this.outcome = new Attempt(changed);
    this.#context = workbook.editing().then((editing) => {
      editing.onSelectionChange(() => void this.look());
      return { host, workbook, editing };
    });
    session.addEventListener('change', () => this.#followRun());
    void this.look();
  }

  /** Finds out which sheet and cell the user is on. Holding an arrow key down starts one at a time. */
  look(): Promise<void> {
    return (this.#nextLook ??= this.#lastLook.then(() => {
      this.#nextLook = undefined;
      return (this.#lastLook = this.selected.run(() => this.#selection(), { keep: true }).then());
    }));
  }

  /** A template is for whichever environment is chosen. */
  withEnvironment(
    sheet: ExportedSheet,
    url = this.#session.target.environment?.url,
  ): ExportedSheet {
    if (!sheet.isTemplate || !url) return sheet;
    return { ...sheet, mapping: { ...sheet.mapping, environmentUrl: url } };
  }

  /** The sheet's environment, where that is not the chosen one. */
  elsewhere(sheet: ExportedSheet): string | undefined {
    const here = this.#session.target.environment?.url;
    const url = new URL(this.withEnvironment(sheet).mapping.environmentUrl).origin;
    return here && isSameAddress(url, here) ? undefined : url;
  }

  get(request: TableRequest): Promise<void> {
    const { host, target } = this.#session;
    const environment = host.connect(target.environment?.url ?? '');
    return this.#do('Getting the records', true, async ({ editing }, progress) => {
      const { openTableExport } = await import('../../engine/jobs/export-table.ts');
      const opened = await openTableExport({ ...progress, environment, request, form: 'xlsx' });
      const { sheet } = await editing
        .addExport(opened.sheet, opened.rows())
        .catch((cause: unknown) => {
          progress.signal?.throwIfAborted();
          throw new Error(`No sheet was added. ${explainFault(cause)}`, { cause });
        });
      if (request.template) return `Fill in ${quote(sheet)}, and press Publish.`;
      return `${quote(sheet)} has ${count(opened.total, 'record')}. Edit cells or add rows there, and press Publish.`;
    });
  }

  refresh(): Promise<void> {
    return this.#do('Refreshing', true, async (context, progress) => {
      const sheet = await this.#sheetInView();
      const { refreshSheet } = await import('./refresh-sheet.ts');
      const text = await refreshSheet(context, sheet, progress);
      // What Review shows was planned from the cells as they were.
      if (this.#session.sources.areLive) void this.#session.sources.readAgain();
      return text;
    });
  }

  /** Opens the sheet's review. Nothing is written to Dataverse until the user confirms that. */
  publish(): Promise<void> {
    return this.#do('Reading the sheet', false, async (context) => {
      const [session, sheet] = [this.#session, await this.#sheetInView()];
      const { sources, target } = session;
      const { prepareSheet } = await import('./prepare-sheet.ts');
      // A sheet that takes no labels can still be published, and one that cannot be read says so.
      await prepareSheet(context, sheet).catch(() => undefined);
      session.open('source');
      await sources.listWorkbook();
      const entry = sources.entries.find((it) => !it.holder.document && isAt(it, sheet.place));
      await Promise.all([sources.select(entry), target.chooseTable(sheet.mapping.targetEntitySet)]);
      session.ownExport.review();
      return undefined;
    });
  }

  #followRun(): void {
    const ended = this.#session.run.attempt.value;
    if (!ended || ended === this.#latestRun) return;
    this.#latestRun = ended;
    const own = ended.journal && findOriginalColumn(ended.state.run.source.headers);
    // Drifted rows that are run again have no document, and may be those of a sheet.
    if (own && (isPublished(ended) || !ended.document)) void this.#showResults(ended, own);
  }

  #showResults(ended: Ended, own: OriginalColumn): Promise<void> {
    const { mapping, document } = ended;
    const { environmentUrl } = mapping;
    return this.#do('Writing the results', false, async (context) => {
      const from = document?.place;
      const places = await context.editing.placesOf(own.tag);
      // The sheet may have been renamed, and a copy of it has its tag too.
      const place =
        places.find((it) => it.sheet === from?.sheet) ??
        places.find((it) => it.table && it.table === from?.table) ??
        (places.length === 1 ? places[0] : undefined);
      if (!place && !from) return undefined;
      if (!place) {
        throw new Error(
          `The results were not written: this workbook does not have their sheet, ${quote(from?.sheet ?? '')}.`,
        );
      }
      // A CSV file that is open in Excel has no note.
      const note = (await this.#noteOf(own)) ?? { environmentUrl, mapping };
      const sheet = this.withEnvironment(exportedSheet(place, own, note), environmentUrl);
      return (await import('./publish-sheet.ts')).showResults(context, sheet, ended);
    });
  }

  /** Gives the rows that an undone run was published from their edits back. */
  async followUndo({ name, state }: StoredRun): Promise<void> {
    const own = findOriginalColumn(state.run.source.headers);
    const note = own && (await this.#noteOf(own));
    if (!note) return;
    await this.#do('Writing the results', false, async (context) => {
      const { showUndo } = await import('./unpublish-rows.ts');
      const texts: (string | undefined)[] = [];
      for (const place of await context.editing.placesOf(own.tag)) {
        const sheet = exportedSheet(place, own, note);
        texts.push(
          await showUndo(context, this.withEnvironment(sheet, state.run.environmentUrl), name),
        );
      }
      return texts.filter(Boolean).join(' ');
    });
  }

  /** Puts text in the selected cell. */
  async fill({ cell }: Selected, text: string): Promise<void> {
    const isDone = await (await this.#context).editing.fill(cell, text);
    await this.look();
    if (!isDone)
      throw new Error('Another cell is selected now, so nothing was put in. Search again.');
  }

  async #selection(): Promise<Selected | undefined> {
    const cell = await (await this.#context).editing.activeCell();
    const own = cell && findOriginalColumn(cell.headers);
    const note = own && (await this.#noteOf(own));
    return note && { sheet: exportedSheet(cell.place, own, note), cell };
  }

  /** Renaming a sheet changes no selection, so the last look may be out of date. */
  async #sheetInView(): Promise<ExportedSheet> {
    const sheet = (await this.#selection())?.sheet;
    if (sheet && !this.elsewhere(sheet)) return this.withEnvironment(sheet);
    throw new Error(
      'Another sheet is in view now. Go back to the sheet of records, and try again.',
    );
  }

  async #noteOf({ tag }: OriginalColumn): Promise<OwnNote | undefined> {
    if (!this.#notes[tag]) this.#notes = await (await this.#context).editing.notes();
    return this.#notes[tag];
  }

  #do(
    title: string,
    canCancel: boolean,
    job: (context: Editing, progress: Progress) => Promise<string | undefined>,
  ): Promise<void> {
    const run = async (): Promise<void> => {
      const [tracker, stop, warnings] = [new Tracker(), new AbortController(), new Set<string>()];
      const { signal } = stop;
      const again = (): Promise<void> => this.#do(title, canCancel, job);
      this.work = { title, tracker, again, cancel: canCancel ? () => stop.abort() : undefined };
      await this.outcome.run(async () => {
        const progress: Progress = {
          signal,
          onProgress: tracker.update,
          onWarning: (it) => warnings.add(it),
        };
        const text = await job(await this.#context, progress).catch((error: unknown) => {
          if (!signal.aborted) throw error;
          return 'Cancelled.';
        });
        return { text, warnings: [...warnings] };
      });
      await this.look();
    };
    return (this.#queue = this.#queue.then(run));
  }
}

function isAt({ sheet, table }: Partial<Place>, place: Place): boolean {
  return sheet === place.sheet && table === place.table;
}
