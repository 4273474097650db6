import { InvalidArgumentError, type Command } from 'commander';

/** Parses an option's value as a whole number in a range. */
export function wholeNumber(least: number, most = Infinity): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : NaN;
    if (value >= least && value <= most) return value;
    const range = most === Infinity ? `${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`Give a whole number, ${range}.`);
  };
}

/** Adds the options that say which rows of a file to read, for commands that have no mapping. */
export function sourceOptions(command: Command): Command {
  return command
    .option('--table <name>', 'the named table to read')
    .option('--sheet <name>', 'the sheet to read')
    .option('--whole-sheet', 'read the sheet, and not the table on it')
    .option('--header-row <n>', 'the row that holds the headers', wholeNumber(1))
    .option('--last-row <n>', 'the last row of data; -2 is the last but one', lastRow)
    .option('--encoding <label>', 'the encoding of a text file, such as windows-1252')
    .option('--delimiter <character>', 'the delimiter of a text file, or "tab"', delimiter);
}

function lastRow(text: string): number {
  if (/^-?[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a row number, or count from the end: -1 is the last row.');
}

function delimiter(text: string): string {
  if (text === 'tab' || text === '\\t') return '\t';
  if (/^[^"\r\n]$/.test(text)) return text;
  throw new InvalidArgumentError('Give one character, or "tab".');
}
