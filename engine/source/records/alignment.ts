// Database tools print their rows in aligned columns, with a line of dashes under the header.
import { isBlank } from '../cell.ts';
import type { ReadRow, ReadSource } from '../read-source.ts';

function isRule({ cells }: ReadRow): boolean {
  const texts = cells.flatMap((cell) => {
    if (isBlank(cell)) return [];
    return typeof cell === 'string' ? cell.trim() : '';
  });
  return texts.every((text) => /^[-=+ ]+$/.test(text)) && texts.some(({ length }) => length >= 3);
}

function unpadded(row: ReadRow): ReadRow {
  const cells = row.cells.map((cell) => (typeof cell === 'string' ? cell.trim() || null : cell));
  return { ...row, cells };
}

/** Leaves out the line of dashes and, below one, the spaces around each value. */
export function withoutAlignment(source: ReadSource): ReadSource {
  if (source.layout.table !== undefined || source.mark) return source;
  return {
    ...source,
    async *rows() {
      let isAligned = false;
      for await (const block of source.rows()) {
        const [first] = block;
        isAligned ||= first?.index === 0 && isRule(first);
        if (!isAligned) yield block;
        else {
          yield block.map((row) =>
            row.index === 0 ? { ...row, hints: { leftOut: 'heading' } } : unpadded(row),
          );
        }
      }
    },
  };
}
