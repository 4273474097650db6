import type { CsvError, parse as parseCsv } from 'csv-parse/browser/esm/sync';
import { count } from '../../wording.ts';
import type { FileBytes } from '../file-bytes.ts';
import type { GridRow } from '../grid.ts';
import { LIMITS } from '../limits.ts';
import { isBlank } from '../cell.ts';
import type { EncodedText } from './text-decoding.ts';

export interface DelimitedRow extends GridRow {
  /** One for each field, but for a long run of empty ones at the end. */
  readonly cells: readonly (string | null)[];
  readonly fieldCount: number;
  /** Unlike its number, these do not depend on the delimiter. */
  readonly firstLine: number;
  readonly lastLine: number;
  /** A field that goes on after its closing quote, so that its end is in doubt. */
  readonly misquoted?: string;
}

type Parse = typeof parseCsv;

const LINE_END = /\r\n|\r|\n/g;
/** Excel obeys this line and does not show it. Re-saving may quote it or pad it. */
const SEP_LINE = /^(?:sep=([^\r\n"])|"sep=([^\r\n"])")[,;\t| ]*(?:\r\n|\r|\n|$)/i;
/** DOS programs end a text with Ctrl+Z. */
const END_OF_FILE = '\x1A';
/** A sheet with one stray cell is saved with thousands of empty fields in every line. */
const MOST_PADDING = 100;

/** The delimiter that the text names in a first line such as `sep=;`. */
export async function declaredDelimiter(text: EncodedText): Promise<string | undefined> {
  for await (const piece of text.pieces()) {
    const line = SEP_LINE.exec(piece);
    return line?.[1] ?? line?.[2];
  }
  return undefined;
}

/** The two builds are the same parser; the one that brings its own Buffer is far slower. */
async function loadParser(): Promise<Parse> {
  const build =
    'Buffer' in globalThis ? import('csv-parse/sync') : import('csv-parse/browser/esm/sync');
  return (await build).parse;
}

/**
 * The rows of a text. csv-parse streams only through Node's streams, so it is handed whole lines a
 * piece at a time, and a row that ends inside quotes is handed in again with the next piece.
 */
export async function* delimitedRows(
  text: EncodedText,
  separators: readonly string[],
): AsyncGenerator<DelimitedRow[]> {
  const splitter = new RowSplitter(await loadParser(), text.file, separators);
  let pending: string | undefined;
  let enough = 0;
  for await (const piece of text.pieces()) {
    if (pending === undefined) pending = splitter.skipSepLine(piece);
    else pending += piece;
    if (pending.length < enough) continue;

    // A last "\r" may be half of a line end.
    const whole = pending.endsWith('\r') ? pending.slice(0, -1) : pending;
    const cut = Math.max(whole.lastIndexOf('\n'), whole.lastIndexOf('\r')) + 1;
    const { rows, unclosed } = splitter.split(pending.slice(0, cut));
    pending = unclosed + pending.slice(cut);
    yield rows;
    if (pending.length > LIMITS.rowCharacters) {
      throw unclosed === '' ? splitter.rowTooLong() : splitter.unclosedQuote(unclosed);
    }
    // Doubling keeps a very long row from being parsed once for every piece of it.
    enough = Math.min(pending.length * 2, LIMITS.rowCharacters);
  }
  const last = pending?.endsWith(END_OF_FILE) ? pending.slice(0, -1) : (pending ?? '');
  const { rows, unclosed } = splitter.split(last);
  yield rows;
  if (unclosed !== '') throw splitter.unclosedQuote(unclosed);
}

function withoutPadding(fields: readonly string[]): readonly string[] {
  if (fields.length <= MOST_PADDING) return fields;
  const end = fields.findLastIndex((field) => field !== '') + 1;
  return fields.length - end > MOST_PADDING ? fields.slice(0, end) : fields;
}

function countLineEnds(text: string): number {
  return text.match(LINE_END)?.length ?? 0;
}

/** Text without quotes needs no parser, which would take five times as long. */
function splitUnquoted(text: string, separator: string): string[][] {
  const lines = text.split(LINE_END);
  if (lines.at(-1) === '') lines.pop();
  // Copies, because a slice that is kept, such as a key, would keep the whole text alive.
  return structuredClone(lines.map((line) => line.split(separator)));
}

/** Splits successive stretches of one text, keeping count of its rows and its lines. */
class RowSplitter {
  readonly #parse: Parse;
  readonly #file: FileBytes;
  readonly #separators: string[];
  /** Of the next row. They differ by the line breaks inside quotes. */
  #number = 1;
  #line = 1;

  constructor(parse: Parse, file: FileBytes, separators: readonly string[]) {
    this.#parse = parse;
    this.#file = file;
    this.#separators = [...separators];
  }

  skipSepLine(opening: string): string {
    const rest = opening.replace(SEP_LINE, '');
    if (rest.length < opening.length) this.#line++;
    return rest;
  }

  /** `unclosed` is the text of a last row that ends inside quotes. */
  split(text: string): { rows: DelimitedRow[]; unclosed: string } {
    const firstLine = this.#line;
    const { records, closed } = this.#records(text);
    const rows: DelimitedRow[] = [];
    const hasQuotes = text.includes('"');
    for (const fields of records) {
      const row = this.#toRow(fields, hasQuotes ? text : undefined);
      if (!row.cells.every(isBlank)) rows.push(row);
    }
    if (closed) return { rows, unclosed: '' };

    const lineEnds = new RegExp(LINE_END);
    for (let line = firstLine; line < this.#line; line++) lineEnds.test(text);
    return { rows, unclosed: text.slice(lineEnds.lastIndex) };
  }

  #records(text: string): { records: string[][]; closed: boolean } {
    const [separator, ...others] = this.#separators;
    if (separator && others.length === 0 && !text.includes('"')) {
      return { records: splitUnquoted(text, separator), closed: true };
    }
    let closed = true;
    const records = this.#parse(text, {
      delimiter: this.#separators,
      record_delimiter: ['\r\n', '\n', '\r'],
      // A quote inside a field that does not start with one is plain text: 5" disk.
      relax_quotes: true,
      relax_column_count: true,
      // With the options above, an open quote at the end is the only error left.
      skip_records_with_error: true,
      on_skip: (error: CsvError | undefined): undefined => {
        if (error) closed = false;
      },
    });
    return { records, closed };
  }

  #toRow(fields: readonly string[], quotedText: string | undefined): DelimitedRow {
    if (fields.length > LIMITS.columns) {
      throw this.#file.refusal(
        `has more than ${count(LIMITS.columns, 'column')} on line ${this.#line}, which is the limit. Remove the columns that you do not load.`,
      );
    }
    const firstLine = this.#line;
    let misquoted: string | undefined;
    const cells = withoutPadding(fields).map((field) => {
      if (field.length > LIMITS.cellCharacters) {
        throw this.#file.refusal(
          `has a value of more than ${count(LIMITS.cellCharacters, 'character')} on line ${this.#line}, the limit for a cell. Shorten it, or close its quote.`,
        );
      }
      if (quotedText === undefined) return field === '' ? null : field;

      const lineEnds = field.includes('\n') || field.includes('\r') ? countLineEnds(field) : 0;
      // The parser leaves the quotes on a field that goes on after its closing one.
      if (field.startsWith('"') && !quotedText.includes(`"${field.replaceAll('"', '""')}"`)) {
        const padded = /^"([^"]*)" +$/.exec(field);
        if (padded) field = padded[1] ?? '';
        // The quote that seemed to close it opens a field of a later row, which it has swallowed.
        else if (lineEnds > 0) throw this.unclosedQuote('');
        else misquoted ??= field;
      }
      this.#line += lineEnds;
      return field === '' ? null : field;
    });
    const [number, lastLine] = [this.#number++, this.#line++];
    return { number, cells, fieldCount: fields.length, firstLine, lastLine, misquoted };
  }

  /** `row` is the text from the start of the current line to somewhere inside the open quote. */
  unclosedQuote(row: string): Error {
    const closedFields = this.#records(`${row}"`).records[0]?.slice(0, -1) ?? [];
    const line = this.#line + countLineEnds(closedFields.join(' '));
    return this.#file.refusal(
      `has a quote that opens on line ${line} and is not closed. Close it; a quote inside a quoted value is written twice ("").`,
    );
  }

  rowTooLong(): Error {
    return this.#file.refusal(
      `has more than ${count(LIMITS.rowCharacters, 'character')} on line ${this.#line}, the limit for a row. Check that it is delimited text.`,
    );
  }
}
