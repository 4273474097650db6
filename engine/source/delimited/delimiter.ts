import { Refusal } from '../../refusal.ts';
import { sampleRows } from '../grid.ts';
import { countHeld, findHeaderRow, sampleStart } from '../header-row.ts';
import { isBlank } from '../cell.ts';
import type { SourceRequest } from '../source.ts';
import { type DelimitedRow, delimitedRows } from './delimited-rows.ts';
import type { EncodedText } from './text-decoding.ts';

/** How the start of a text looks when it is split at one delimiter. */
export interface Reading {
  readonly delimiter: string;
  /** What ends a field. The last is the delimiter itself. */
  readonly separators: readonly string[];
  readonly sample: readonly DelimitedRow[];
  readonly headerRow: number;
  /** How many of the mapped headers that row holds. */
  readonly held: number;
  /** Absent when that row is blank or past the end. */
  readonly header: DelimitedRow | undefined;
  readonly below: readonly DelimitedRow[];
  /** What ended the sample early. It is the file's fault only if this reading is the right one. */
  readonly fault: Refusal | undefined;
}

const DELIMITERS = [',', ';', '\t', '|'];

export async function readWith(
  text: EncodedText,
  separators: readonly string[],
  request: SourceRequest,
): Promise<Reading> {
  let fault: Refusal | undefined;
  async function* untilFault(): AsyncGenerator<DelimitedRow[]> {
    try {
      yield* delimitedRows(text, separators);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      fault = error;
    }
  }
  const sample = await sampleRows(untilFault(), sampleStart(request));
  const headerRow = findHeaderRow(sample, request);
  const header = sample.find(({ number }) => number === headerRow);
  const below = sample.filter(({ number }) => number > headerRow);
  const held = header ? countHeld(sample, sample.indexOf(header), request.expectedHeaders) : 0;
  const delimiter = separators.at(-1) ?? '';
  return { delimiter, separators, sample, headerRow, held, header, below, fault };
}

/** Tries each delimiter, and takes the one that makes a table of the text. */
export async function findDelimiter(text: EncodedText, request: SourceRequest): Promise<Reading> {
  const all: Reading[] = [];
  for (const delimiter of DELIMITERS) all.push(await readWith(text, [delimiter], request));
  const candidates = best(all, ({ held }) => held);

  const firstHeader = Math.min(...candidates.map(({ headerRow }) => headerRow));
  // "Name", then "Smith, Ann": a list, and not a title above two columns.
  const isList = (reading: Reading): boolean =>
    reading.headerRow > firstHeader && reading.held === 0 && isSpaced(reading);
  const tables = candidates.filter((reading) => width(reading) > 1 && !isList(reading));
  if (tables.length === 0) {
    // A reading that broke before it found a header might have been the table.
    const fault = all.find((reading) => !reading.header && reading.fault)?.fault;
    if (fault) throw fault;
  }

  const [chosen, rival] = tables.length > 0 ? narrow(tables) : [singleColumn(candidates)];
  if (chosen && !rival) return chosen;
  const names = [chosen, rival].map((reading) => JSON.stringify(reading?.delimiter));
  throw text.file.refusal(
    `splits into columns at ${names.join(' and at ')} alike. Set delimiter to the one that is meant.`,
  );
}

/** A writer quotes its own delimiter, so it is the first one that splits no value. */
function singleColumn(readings: readonly Reading[]): Reading | undefined {
  const single = readings.filter((reading) => width(reading) <= 1);
  const earliest = best(single, ({ headerRow }) => -headerRow);
  return best(earliest, agreement)[0];
}

/** Each step drops the readings that lose on one kind of evidence, strongest first. */
function narrow(tables: readonly Reading[]): Reading[] {
  // A header with no rows of its own may be a footer.
  let left = best(tables, (reading) => Number(reading.below.some((row) => fits(reading, row))));
  const top = Math.max(...left.map(agreement));
  left = left.filter((reading) => agreement(reading) >= top / 2);
  left = best(left, (reading) => -strayQuotes(reading));
  // A header is no header if it is an ordinary row of a table that starts above it...
  left = best(left, (reading) =>
    Number(!left.some((other) => hasLine(other, headerLine(reading)))),
  );
  // ...and otherwise what stands above it is a title.
  left = best(left, headerLine);
  left = best(left, agreement, 0.1);
  left = best(left, ({ delimiter }) => Number(delimiter === '\t'));
  left = best(left, (reading) => Number(!isSpaced(reading)));
  return best(left, width, 1);
}

/** Those that score highest, or within `margin` of it. */
function best(
  readings: readonly Reading[],
  score: (reading: Reading) => number,
  margin = 0,
): Reading[] {
  const scores = readings.map(score);
  const least = Math.max(...scores) - margin;
  return readings.filter((_, index) => (scores[index] ?? least) >= least);
}

function width({ header }: Reading): number {
  return header?.fieldCount ?? 0;
}

function fits(reading: Reading, { cells, fieldCount }: DelimitedRow): boolean {
  const named = (reading.header?.cells.findLastIndex((cell) => !isBlank(cell)) ?? -1) + 1;
  return fieldCount >= named && cells.slice(width(reading)).every(isBlank);
}

function headerLine({ header }: Reading): number {
  return header?.firstLine ?? 0;
}

function hasLine(reading: Reading, line: number): boolean {
  return reading.below.some(
    (row) => row.firstLine <= line && line <= row.lastLine && fits(reading, row),
  );
}

/** The share of the rows that have the header's columns. */
function agreement(reading: Reading): number {
  const { below } = reading;
  return below.length === 0 ? 1 : below.filter((row) => fits(reading, row)).length / below.length;
}

/** Splitting at the wrong character leaves the header's quotes in its fields. */
function strayQuotes({ header }: Reading): number {
  return header?.cells.filter((cell) => cell?.includes('"')).length ?? 0;
}

/** Whether a space follows every delimiter in the header, as it follows punctuation. */
export function isSpaced({ header }: Reading): boolean {
  const later = header?.cells.slice(1) ?? [];
  return later.length > 0 && later.every((cell) => cell?.startsWith(' '));
}
