import { printable } from '../../engine/printable.ts';
import { say } from './output.ts';

const WIDEST_CELL = 28;

export function shorten(text: string): string {
  const line = text.replace(/\s/g, ' ');
  return line.length > WIDEST_CELL ? `${line.slice(0, WIDEST_CELL - 1)}…` : line;
}

export function sayGrid(cells: readonly (readonly string[])[]): void {
  // An escape is wider than its character.
  const rows = cells.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((text, at) => (widths[at] = Math.max(widths[at] ?? 0, text.length)));
  }
  for (const row of rows) {
    const padded = row.map((text, at) => text.padEnd(widths[at] ?? 0));
    say(padded.join('  ').trimEnd());
  }
}
