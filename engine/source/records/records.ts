import { ownCells, type ReadRow, type ReadSource } from '../read-source.ts';
import type { LeftOutRow, Source, SourceRow } from '../source.ts';
import { withoutAlignment } from './alignment.ts';
import { type DataEnd, EXPORT_END, foundEnd, givenEnd, STATED_END } from './data-end.ts';
import { withSummaryRowsFailed, withTypedTotalsFailed } from './summary-rows.ts';

/** Tells a source's records from its headings and its footer. */
export function recordsOf(read: ReadSource, lastRow: number | undefined): Source {
  // An exported row is neither padded nor a subtotal, whatever its record is called.
  const marked = read.ownExport ? read : withoutAlignment(read);
  const kept = withoutLeftOut(marked, endOf(marked, lastRow));
  const records = read.ownExport ? withTypedTotalsFailed(kept) : withSummaryRowsFailed(kept);
  return {
    ...records,
    async *rows(onLeftOut) {
      for await (const block of records.rows(onLeftOut)) {
        yield block.some(({ hints }) => hints) ? block.map(withoutHints) : block;
      }
    },
    async *storedRows() {
      for await (const block of read.rows()) {
        yield block
          .filter(({ hints }) => hints?.leftOut !== 'belowTable')
          .map((row) => ({ ...withoutHints(row), cells: ownCells(row) }));
      }
    },
  };
}

function endOf(source: ReadSource, lastRow: number | undefined): DataEnd {
  if (source.mark) return STATED_END;
  if (lastRow !== undefined) return givenEnd(source, lastRow);
  return source.ownExport ? EXPORT_END : foundEnd(source);
}

function withoutHints(row: ReadRow): SourceRow {
  if (!row.hints) return row;
  const copy = { ...row };
  delete copy.hints;
  return copy;
}

function withoutLeftOut(source: ReadSource, end: DataEnd): ReadSource {
  async function* rows(onLeftOut?: (row: LeftOutRow) => void): AsyncGenerator<ReadRow[]> {
    let index = 0;
    const keep = (given: readonly ReadRow[]): ReadRow[] => {
      const kept: ReadRow[] = [];
      for (const row of given) {
        const reason = end.reasonFor(row) ?? row.hints?.leftOut;
        if (reason) onLeftOut?.({ number: row.number, cells: row.cells, reason });
        else kept.push(row.index === index++ ? row : { ...row, index: index - 1 });
      }
      return kept;
    };

    const held = end.holder();
    let waiting: ReadRow[] = [];
    for await (const block of source.rows()) {
      waiting = waiting.concat(block);
      const kept = keep(waiting.splice(0, waiting.length - held(waiting)));
      if (kept.length > 0) yield kept;
    }
    const kept = keep(await end.settle(waiting));
    if (kept.length > 0) yield kept;
  }
  return { ...source, rows };
}
