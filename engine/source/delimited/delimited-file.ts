import { count, quote } from '../../wording.ts';
import { headerCells } from '../above-header.ts';
import type { FileBytes } from '../file-bytes.ts';
import { type FittedRow, keepRows } from '../grid.ts';
import { headerNames } from '../header-row.ts';
import { cellPicker, UsedColumns } from '../kept-columns.ts';
import type { ReadFile, ReadSource } from '../read-source.ts';
import { type Cell, isBlank } from '../cell.ts';
import type { SourceRequest } from '../source.ts';
import { declaredDelimiter, type DelimitedRow, delimitedRows } from './delimited-rows.ts';
import { findDelimiter, isSpaced, readWith } from './delimiter.ts';
import { openText, type EncodedText } from './text-decoding.ts';

const WORKBOOK_NAME = /\.xl[st][xmb]?$/i;
/** An even number, so that UTF-16 is not read from the middle of a character. */
const ENDING_BYTES = 64;

/** How many fields a row of this file has. */
interface RowShape {
  /** The header's fields. */
  readonly width: number;
  /** Up to the last header that is not blank. */
  readonly named: number;
  readonly least: number;
}

export function openDelimitedFile(file: FileBytes): ReadFile {
  return { tables: [], sheets: [], open: (request) => openRows(file, request) };
}

async function openRows(file: FileBytes, request: SourceRequest): Promise<ReadSource> {
  if (request.delimiter !== undefined && !/^[^"\r\n]+$/.test(request.delimiter)) {
    throw file.refusal(
      `cannot be split at ${quote(request.delimiter)}. Set delimiter to a character such as "," or ";".`,
    );
  }
  const text = await openText(file, request.encoding);
  const known = request.delimiter ?? (await declaredDelimiter(text));
  const unspaced = await (known === undefined
    ? findDelimiter(text, request)
    : readWith(text, [known], request));
  // Under "Name, City" the space belongs to the delimiter, and a quote may follow it.
  const { delimiter } = unspaced;
  const { separators, sample, headerRow, header, below, fault } = isSpaced(unspaced)
    ? await readWith(text, [`${delimiter} `, delimiter], request)
    : unspaced;
  if (fault) throw fault;

  // Exports are often text under a workbook's name, but so are error messages saved by mistake.
  if (WORKBOOK_NAME.test(file.name) && ((header?.fieldCount ?? 0) < 2 || below.length === 0)) {
    throw file.refusal(
      'is not a workbook: it holds plain text, and no table. Export or download it again; if the text is right, rename it to .csv.',
    );
  }
  if (!header) {
    throw file.refusal(
      request.headerRow === undefined
        ? 'is empty: it has no header row. Export it again.'
        : `has nothing in row ${headerRow}. Set headerRow to the row that holds the headers, or leave it out.`,
    );
  }

  const shape = shapeOf(headerCells(sample, sample.indexOf(header)), header.fieldCount, below);
  const used = new UsedColumns(request.expectedHeaders);
  for (const { cells } of [header, ...below]) used.see(cells);
  // Only every row can show that a column is empty. Few files have the long gap that asks for it.
  if (used.kept(shape.width).length < shape.width) {
    for await (const block of delimitedRows(text, separators)) {
      for (const { number, cells } of block) if (number > headerRow) used.see(cells);
    }
  }
  const columns = used.kept(shape.width);
  const pick = cellPicker(columns);
  return {
    name: file.name,
    layout: { headerRow, delimiter, encoding: text.encoding },
    headers: headerNames(sample, headerRow, columns, request.expectedHeaders).map((it) =>
      it.trim(),
    ),
    ...(columns.length < shape.width && { columnNumbers: columns }),
    endsWithLineBreak: await endsWithLineBreak(text),
    rows: () =>
      keepRows(delimitedRows(text, separators), (row) =>
        row.number > headerRow ? fit(row, pick(row.cells), shape) : undefined,
      ),
  };
}

/** Spaces, and the Ctrl+Z of DOS, may follow it. */
async function endsWithLineBreak({ file, encoding }: EncodedText): Promise<boolean> {
  const ending = await file.read(Math.max(0, file.size - ENDING_BYTES), ENDING_BYTES);
  const text = new TextDecoder(encoding).decode(ending).replace('\x1A', '');
  return /[\r\n]\s*$/.test(text);
}

/** A delimiter at the end of the header is asked of the rows only if most of them have it too. */
function shapeOf(
  cells: readonly Cell[],
  fieldCount: number,
  below: readonly DelimitedRow[],
): RowShape {
  const width = Math.max(cells.length, fieldCount);
  const named = cells.findLastIndex((cell) => !isBlank(cell)) + 1;
  const full = below.filter((row) => row.fieldCount >= width).length;
  return { width, named, least: full * 2 > below.length ? width : named };
}

function fit(row: DelimitedRow, cells: readonly Cell[], shape: RowShape): FittedRow {
  const { number } = row;
  const malformed = misfit(row, shape);
  if (malformed === undefined) return { number, cells };
  return { number, cells, malformed, hints: { isShort: row.fieldCount < shape.least } };
}

function misfit(
  { cells, fieldCount, misquoted }: DelimitedRow,
  shape: RowShape,
): string | undefined {
  const lengths = (): string =>
    `The row has ${count(fieldCount, 'field')} where the header has ${shape.width}`;
  // In a row that is too long, a value under a blank last header has been pushed there.
  if (fieldCount > shape.width && !cells.slice(shape.named).every(isBlank)) {
    // In full, since this is the only place where they are kept.
    const surplus = cells.slice(shape.named).flatMap((cell) => (cell ? [`"${cell}"`] : []));
    return `${lengths()}; beyond the last header it holds ${surplus.join(', ')}. Put quotes around any value that contains the delimiter.`;
  }
  if (misquoted !== undefined) {
    return `The value ${quote(misquoted)} goes on after its closing quote. Put quotes around all of it, and write each quote inside it twice.`;
  }
  if (fieldCount < shape.least) {
    return `${lengths()}. Add the missing ones, empty if need be, and put quotes around any value with a line break.`;
  }
  return undefined;
}
