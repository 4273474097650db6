// Rows that stand above a header and are nearly as wide: group labels, a short title, and facts.
// Their shape alone is that of a header with a blank in it, so each needs further signs.
import { kindOf, bareText } from './cell-kind.ts';
import { type Cell, isBlank } from './cell.ts';
import type { GridRow } from './grid.ts';

const COMMON_HEADER =
  /^(\S+ )?(name|surname|id|number|no\.?|code|e-?mail|phone|mobile|street|city|town|country|zip|postcode|date|amount|price|status|description|first|last|nummer|ort|plz|telefon|nom|prénom|ville|nombre|ciudad|naam|navn|namn)$/i;
const TITLE =
  /:$|: |\b(19|20)\d\d\b|\d[/.]\d\d?[/.]\d|\b(report|list|export(ed)?|extract|overview|printed|generated|prepared|as (of|at)|confidential|page \d+|bericht|liste|rapport|informe)\b/i;

function filled({ cells }: GridRow): number[] {
  return cells.flatMap((cell, at) => (isBlank(cell) ? [] : [at]));
}

function textsOf({ cells }: GridRow): string[] {
  return cells.filter((cell) => !isBlank(cell)).map(bareText);
}

function isWords(cell: Cell = null): boolean {
  const kind = kindOf(cell);
  // `Address1` and `Q1` are headers, and `A1` and an email address are values.
  return (
    kind === 'text' || (kind === 'code' && /^(\p{L}{3,}[\p{L}\d_]*|Q[1-4])$/u.test(bareText(cell)))
  );
}

/** Whether a column has words in this row, and numbers, dates or codes in all rows below. */
function differsFromBelow(row: GridRow, below: readonly GridRow[]): boolean {
  return filled(row).some((at) => {
    const kinds = below
      .map(({ cells }) => kindOf(cells[at] ?? null))
      .filter((it) => it !== 'blank');
    const others = kinds.filter((kind) => kind !== 'text').length;
    return kindOf(row.cells[at] ?? null) === 'text' && others > 0.8 * kinds.length;
  });
}

/** Words and years. */
function holdsOnlyLabels({ cells }: GridRow): boolean {
  return cells.every((it) => isBlank(it) || isWords(it) || /^(19|20)\d\d$/.test(bareText(it)));
}

function commonHeaders(row: GridRow): number {
  return textsOf(row).filter((text) => COMMON_HEADER.test(text)).length;
}

/** 1 if the row has more everyday headers than the rows above have, and -1 if it has fewer. */
function vocabularySign(above: readonly GridRow[], row: GridRow): number {
  return Math.sign(commonHeaders(row) - Math.max(...above.map(commonHeaders)));
}

/** The columns that a label spans, after its first. */
function gapsOf(labels: GridRow, row: GridRow): number[] {
  const [first = Infinity] = filled(labels);
  return filled(row).filter((at) => at > first && isBlank(labels.cells[at] ?? null));
}

/** The columns that only their label names: in text, what is left of a header merged down. */
function namedByLabel(labels: GridRow, row: GridRow): number[] {
  const [own, gaps] = [filled(labels), gapsOf(labels, row)];
  if (own.length < 2) return [];
  return own.filter((at) => isBlank(row.cells[at] ?? null) && !gaps.includes(at + 1));
}

/** Whether the row at `index` holds the headers of groups that the row above it labels. */
export function isUnderGroupLabels(sample: readonly GridRow[], index: number): boolean {
  const [labels, row] = [sample[index - 1], sample[index]];
  if (!labels || !row || row.number !== labels.number + 1) return false;
  const [own, gaps, below] = [filled(row), gapsOf(labels, row), sample.slice(index + 1)];
  const spanning = filled(labels).filter((at) => own.includes(at) && gaps.includes(at + 1));
  if (spanning.length === 0) return false;
  const width = new Set([...filled(labels), ...own]).size;
  const isFirstSoWide = sample.slice(0, index - 1).every((it) => filled(it).length < width);
  if (!isFirstSoWide) return false;
  // A header that is merged down into this row leaves no doubt.
  if (row.merged?.inherited.length) return true;

  const hasValues = (at: number): boolean => below.some(({ cells }) => !isBlank(cells[at] ?? null));
  if (!holdsOnlyLabels(row) || !gaps.some(hasValues)) return false;
  const named = namedByLabel(labels, row).length;
  const allSpan = spanning.length + named === filled(labels).length && width >= 3;
  const signs = [labels.merged?.across.length, allSpan, differsFromBelow(row, below)];
  return signs.filter(Boolean).length + vocabularySign([labels], row) >= 1;
}

/** A row's cells as headers: one that is merged down from the row above names its column. */
export function headerCells(sample: readonly GridRow[], index: number): readonly Cell[] {
  const [labels, row] = [sample[index - 1], sample[index]];
  if (!row) return [];
  const cells = [...(row.merged?.cells ?? row.cells)];
  const named = labels ? namedByLabel(labels, row) : [];
  if (named.length === 0 || !isUnderGroupLabels(sample, index)) return cells;
  for (const at of named) cells[at] = labels?.cells[at] ?? null;
  return Array.from(cells, (cell) => cell ?? null);
}

/** Whether the row at `index` is a header, and the rows above it a title of one or two cells. */
export function isUnderShortTitle(sample: readonly GridRow[], index: number): boolean {
  const [above, row, below] = [sample.slice(0, index), sample[index], sample.slice(index + 1)];
  if (above.some((it) => filled(it).length > 2)) return false;
  const pairs = above.filter((it) => filled(it).length > 1);
  if (!row || below.length === 0 || pairs.length === 0) return false;
  const own = filled(row);
  if (own.length < 2 || !isWords(row.cells[own[0] ?? 0]) || !holdsOnlyLabels(row)) return false;

  const readsAsTitle = pairs.every((it) => textsOf(it).some((text) => TITLE.test(text)));
  if (!readsAsTitle && !own.every((at) => isWords(row.cells[at]))) return false;
  if (!readsAsTitle && (pairs.length > 1 || pairs[0] !== above.at(-1))) return false;
  const signs = [
    readsAsTitle,
    row.number > (above.at(-1)?.number ?? 0) + 1,
    own.length > 2 && below.some((it) => filled(it).length > 2),
    differsFromBelow(row, below),
  ];
  return signs.filter(Boolean).length + vocabularySign(above, row) >= 2;
}

/** Whether the row at `index` is a header after a gap, below facts such as an account and a period. */
export function isUnderFacts(sample: readonly GridRow[], index: number): boolean {
  const [above, row] = [sample.slice(0, index), sample[index]];
  if (!row || index === 0 || row.number === (above.at(-1)?.number ?? 0) + 1) return false;
  const mayBeHeader = (it: GridRow): boolean => filled(it).length > 1 && holdsOnlyLabels(it);
  const hasMore = commonHeaders(row) > 1 && vocabularySign(above, row) > 0;
  return hasMore && holdsOnlyLabels(row) && !above.some(mayBeHeader);
}
