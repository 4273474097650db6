import type { GridRow } from '../grid.ts';
import type { Cell } from '../cell.ts';
import { type Area, columnName, parseArea } from './cell-address.ts';
import { sheetRows } from './sheet-rows.ts';
import type { Sheet, Workbook } from './workbook-structure.ts';

/** What must be known about a whole sheet before its first row can be given out. */
export interface SheetOutline {
  /** The last column that holds a value. */
  readonly width: number;
  /** In order of their top rows. */
  readonly merges: readonly Area[];
}

const MERGES_START = /<([\w.-]+:)?mergeCells(\s[^<>]*)?(?<!\/)>/;
const MERGES_END = /<\/([\w.-]+:)?mergeCells\s*>/;
/** Column ZZ. Past it, the pattern of known columns would be slower than parsing. */
const WIDEST_PATTERN = 702;

/**
 * A sheet's stated dimension cannot be trusted, and its merges come after its rows. Parsing it one
 * more time would double the cost of reading, so its text is skimmed instead. The skim decides only
 * what gets parsed: the merges, and the rows if any cell is not plainly within `knownWidth`.
 */
export async function outlineSheet(
  workbook: Workbook,
  sheet: Sheet,
  knownWidth: number,
): Promise<SheetOutline> {
  const { parts } = workbook;
  const columns = Array.from({ length: Math.min(knownWidth, WIDEST_PATTERN) }, (_, index) =>
    columnName(index + 1),
  );
  // A cell's tag that neither has an address in those columns nor closes itself, being empty.
  const doubtfulCell = new RegExp(
    `[<:]c(?=[\\s>])(?![^<>]*? r="(?:${columns.join('|')})\\d|[^<>]*/>)`,
  );
  let mayBeWider = false;

  async function* mergesXml(): AsyncGenerator<string> {
    let place: 'before' | 'inside' | 'after' = 'before';
    yield '<merges>';
    for await (let text of wholeTags(parts.text(sheet.path))) {
      if (place === 'before') {
        mayBeWider ||= doubtfulCell.test(text);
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

  let width = knownWidth;
  if (mayBeWider) {
    for await (const block of withoutCoveredCells(sheetRows(workbook, sheet), merges)) {
      for (const { cells } of block) width = Math.max(width, cells.length);
    }
  }
  return { width, merges };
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

/** A merge shows its first cell alone, but some writers leave values in the cells it covers. */
export async function* withoutCoveredCells(
  blocks: AsyncIterable<readonly GridRow[]>,
  merges: readonly Area[],
): AsyncGenerator<readonly GridRow[]> {
  let next = 0;
  let current: Area[] = [];
  const uncover = (row: GridRow): GridRow[] => {
    for (let area = merges[next]; area && area.top <= row.number; area = merges[++next]) {
      current.push(area);
    }
    current = current.filter(({ bottom }) => bottom >= row.number);
    const cells: Cell[] = [...row.cells];
    for (const { top, left, right } of current) {
      cells.fill(null, row.number === top ? left : left - 1, right);
    }
    while (cells.at(-1) === null) cells.pop();
    return cells.length > 0 ? [{ ...row, cells }] : [];
  };
  for await (const block of blocks) yield merges.length === 0 ? block : block.flatMap(uncover);
}
