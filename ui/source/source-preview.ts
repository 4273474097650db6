import { html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { describeLeftOut } from '../../engine/source/left-out.ts';
import { loadedCellReader } from '../../engine/suggest/as-loaded.ts';
import type { Inspection } from '../../engine/suggest/inspect.ts';
import { count, listSome } from '../../engine/wording.ts';
import { SessionElement, type Content } from '../controls/element.ts';
import { numberField, selectField, type Choices } from '../controls/fields.ts';
import '../controls/grid.ts';
import type { GridCell } from '../controls/grid.ts';
import { failure, message, waiting } from '../controls/messages.ts';
import type { SourceEntry } from '../state/source/entries.ts';
import { withoutHidden } from '../state/source/hidden-columns.ts';
import { isOverruled, type ReadingSettings } from '../state/source/reading-settings.ts';
import { readAgainButton } from './live-rows.ts';

const DELIMITERS: Choices = [
  [',', 'Comma'],
  [';', 'Semicolon'],
  ['\t', 'Tab'],
  ['|', 'Pipe'],
];

const ENCODINGS: Choices = [
  ['', 'Unicode (UTF-8)'],
  ['windows-1252', 'Western European (windows-1252)'],
  ['windows-1250', 'Central European (windows-1250)'],
  ['windows-1257', 'Baltic (windows-1257)'],
  ['windows-1251', 'Cyrillic (windows-1251)'],
  ['windows-1253', 'Greek (windows-1253)'],
  ['windows-1254', 'Turkish (windows-1254)'],
  ['windows-1255', 'Hebrew (windows-1255)'],
  ['windows-1256', 'Arabic (windows-1256)'],
  ['windows-874', 'Thai (windows-874)'],
  ['macintosh', 'Mac Roman (macintosh)'],
  ['shift_jis', 'Japanese (shift_jis)'],
  ['gb18030', 'Chinese, simplified (gb18030)'],
  ['big5', 'Chinese, traditional (big5)'],
  ['euc-kr', 'Korean (euc-kr)'],
  ['utf-16le', 'Unicode (utf-16le)'],
  ['utf-16be', 'Unicode (utf-16be)'],
];

/** The first rows of the chosen source, and the settings that correct how they are read. */
@customElement('dv-source-preview')
export class SourcePreview extends SessionElement {
  override render(): Content {
    const { selected, inspection, allRows, error } = this.session.sources;
    if (!selected) return nothing;
    const size = allRows.value && [
      count(allRows.value.rowCount, 'row'),
      count(withoutHidden(allRows.value, allRows.value.headers).length, 'column'),
    ];
    return html`<section class="card" aria-labelledby="title">
      <div class="row">
        <h2 id="title" class="grow">First rows</h2>
        ${error ? nothing : size ? html`<p class="muted">${size.join(', ')}</p>` : waiting('Reading every row…')}
        ${readAgainButton(this.session)}
      </div>
      ${this.#settings(selected)} ${failure(error)} ${this.#remarks(allRows.value)}
      ${this.#leftOut(allRows.value)} ${inspection && !error ? this.#grid(inspection) : nothing}
    </section>`;
  }

  #settings(entry: SourceEntry): Content {
    const { sources } = this.session;
    const { settings, inspection } = sources;
    const correct = (fields: ReadingSettings): void => void sources.correct(fields);
    const lastRow = numberField({
      label: 'Last row',
      hint: 'A negative number counts from the end: -2 leaves out one row.',
      value: settings.lastRow,
      placeholder: entry.table ? 'End of the table' : 'Find it',
      signed: true,
      onChange: (row) => correct({ lastRow: row || undefined }),
    });
    if (entry.table) return html`<div class="fields">${lastRow}</div>`;
    const found = settings.delimiter
      ? undefined
      : DELIMITERS.find(([d]) => d === inspection?.layout.delimiter);
    const used = inspection?.layout.encoding;
    const ofText = [
      selectField({
        label: 'Encoding',
        hint: isOverruled(settings.encoding, used)
          ? `This file is ${used}, and is read as that.`
          : undefined,
        value: settings.encoding,
        choices: ENCODINGS,
        onChange: (encoding) => correct({ encoding }),
      }),
      selectField({
        label: 'Delimiter',
        value: settings.delimiter,
        choices: [['', found ? `${found[1]} (found)` : 'Find it'], ...DELIMITERS],
        onChange: (delimiter) => correct({ delimiter }),
      }),
    ];
    return html`<div class="fields">
      ${entry.sheet ? nothing : ofText}
      ${numberField({
        label: 'Header row',
        value: settings.headerRow,
        placeholder: inspection ? `${inspection.layout.headerRow} (found)` : 'Find it',
        onChange: (headerRow) => correct({ headerRow }),
      })}
      ${lastRow}
    </div>`;
  }

  #leftOut(inspection: Inspection | undefined): Content[] {
    const { sources } = this.session;
    const { reason, choices = [] } = inspection?.unclearEnd?.details ?? {};
    const answers = choices.map(
      ({ label, edit }) =>
        html`<button @click=${() => sources.correct({ ...edit })}>${label}</button>`,
    );
    const { wholeSheet } = sources;
    const readWhole =
      wholeSheet &&
      html`<button @click=${() => sources.select(wholeSheet)}>Read the whole sheet</button>`;
    return (inspection?.leftOut ?? []).map((group) => {
      if (group.reason === 'unclear' && reason) return message('warning', reason, html`${answers}`);
      const text = describeLeftOut(group);
      return group.reason === 'belowTable'
        ? message('warning', text, readWhole)
        : message('info', text);
    });
  }

  #remarks(inspection: Inspection | undefined): Content {
    if (inspection?.rowCount === 0)
      return message('warning', 'There are no rows below the header.');
    const [first] = inspection?.malformed ?? [];
    if (!inspection || !first) return nothing;
    const numbers = inspection.malformed.map(({ rowNumber }) => rowNumber);
    return message(
      'warning',
      `${count(numbers.length, 'row')} will fail (${listSome(numbers)}). ${first.cause}`,
    );
  }

  #grid(inspection: Inspection): Content {
    const { headers, columns, rows, rowNumbers } = inspection;
    const isWhole = this.session.sources.allRows.value !== undefined;
    const read = loadedCellReader({ columns });
    const cellsOf = (at: number): GridCell[] => [
      { text: String(rowNumbers[at]) },
      ...withoutHidden(inspection, (rows[at] ?? []).map(read)).map(
        ({ text, isDamaged }): GridCell => ({ text, tone: isDamaged ? 'error' : undefined }),
      ),
    ];
    const described = headers.map((label, at) => ({
      label,
      detail: isWhole ? columns[at]?.description : undefined,
      width: 160,
    }));
    return html`<dv-grid
      label="First rows"
      mostInView="7"
      .columns=${[{ label: 'Row', width: 56 }, ...withoutHidden(inspection, described)]}
      .rows=${rows}
      .cellsOf=${cellsOf}
    ></dv-grid>`;
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-source-preview': SourcePreview;
  }
}
