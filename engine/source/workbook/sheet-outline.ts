import type { GridRow } from '../grid.ts';
import { UsedColumns } from '../kept-columns.ts';
import { type Area, columnName, parseArea } from './cell-address.ts';
import { withMerges } from './merges.ts';
import { sheetRows } from './sheet-rows.ts';
import type { Sheet, Workbook } from './workbook-structure.ts';

/** What must be known about a whole sheet before its first row can be given out. */
export interface SheetOutline {
  /** Those to read, from 1, up to the last that holds a value. */
  readonly columns: readonly number[];
  /** In order of their top rows. */
  readonly merges: readonly Area[];
  /** The last rows in which a formula sums or counts the cells above it. */
  readonly totalFormulas: ReadonlySet<number>;
}

const MERGES_START = /<([\w.-]+:)?mergeCells(\s[^<>]*)?(?<!\/)>/;
const MERGES_END = /<\/([\w.-]+:)?mergeCells\s*>/;
/** Column ZZ. Past it, the pattern of known columns would be slower than parsing. */
const WIDEST_PATTERN = 702;
/** A cell whose formula starts by totalling a range of its own column. With `+1`, it numbers rows. */
const TOTAL_FORMULA =
  / r="([A-Z]+)(\d+)"[^<>]*><(?:\w+:)?f[^<>]*>\+?(?:ROUND\()?(?:SUM|SUBTOTAL|AVERAGE|COUNTA?)\((?:\d+, ?)?\$?\1\$?\d+:\$?\1\$?(\d+)\)(?![+-]1<)/g;
/** How far back in the piece before a formula's cell may start. */
const CELL_TAG_LENGTH = 200;
const MOST_TOTAL_FORMULAS = 100;

/**
 * A sheet's stated dimension cannot be trusted, and its merges come after its rows. Parsing it one
 * more time would double the cost of reading, so its text is skimmed instead. The skim decides only
 * what gets parsed: the merges, and the rows if any cell is not plainly in a column of `sample`.
 */
export async function outlineSheet(
  workbook: Workbook,
  sheet: Sheet,
  sample: readonly GridRow[],
  expectedHeaders?: readonly string[],
): Promise<SheetOutline> {
  const { parts } = workbook;
  const used = new UsedColumns(expectedHeaders);
  let width = 0;
  const see = ({ cells }: GridRow): void => {
    used.see(cells);
    width = Math.max(width, cells.length);
  };
  sample.forEach(see);
  const columns = used.kept(width).slice(0, WIDEST_PATTERN).map(columnName);
  // A cell's tag that neither has an address in those columns nor closes itself, being empty.
  const doubtfulCell = new RegExp(
    `[<:]c(?=[\\s>])(?![^<>]*? r="(?:${columns.join('|')})\\d|[^<>]*/>)`,
  );
  let mayBeWider = false;
  let totalFormulas: number[] = [];

  async function* mergesXml(): AsyncGenerator<string> {
    let place: 'before' | 'inside' | 'after' = 'before';
    let before = '';
    yield '<merges>';
    for await (let text of wholeTags(parts.text(sheet.path))) {
      if (place === 'before') {
        mayBeWider ||= doubtfulCell.test(text);
        if (text.includes('(')) {
          const found = totalFormulaRows(before + text);
          totalFormulas = [...totalFormulas, ...found].slice(-MOST_TOTAL_FORMULAS);
        }
        before = text.slice(-CELL_TAG_LENGTH);
        const start = text.includes('mergeCells') ? text.search(MERGES_START) : -1;
        if (start >= 0) [place, text] = ['inside', text.slice(start)];
      }
      if (place !== 'inside') continue;
      const end = MERGES_END.exec(text);
      if (end) place = 'after';
      yield end ? text.slice(0, end.index + end[0].length) : text;
    }
    yield '</merges>';
  }

  const merges: Area[] = [];
  await parts.read(
    sheet.path,
    {
      open(name, { ref = '' }) {
        const area = name === 'mergeCell' ? parseArea(ref) : undefined;
        if (area) merges.push(area);
      },
    },
    { text: mergesXml() },
  );
  merges.sort((a, b) => a.top - b.top);

  if (mayBeWider) {
    for await (const block of withMerges(sheetRows(workbook, sheet), merges)) block.forEach(see);
  }
  return { columns: used.kept(width), merges, totalFormulas: new Set(totalFormulas) };
}

function totalFormulaRows(xml: string): number[] {
  return [...xml.matchAll(TOTAL_FORMULA)].flatMap(([, , row, rangeEnd]) =>
    Number(rangeEnd) < Number(row) ? [Number(row)] : [],
  );
}

/** Cuts the text anew so that no tag is split. A run too long to be a tag is let through. */
async function* wholeTags(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  let rest = '';
  for await (const piece of pieces) {
    const text = rest + piece;
    const lastTag = text.lastIndexOf('<');
    const cut = lastTag < 0 || text.length - lastTag > 4096 ? text.length : lastTag;
    rest = text.slice(cut);
    yield text.slice(0, cut);
  }
  yield rest;
}
