import { Command } from 'commander';
import { columnNames } from '../../engine/source/headers.ts';
import type { SourceRequest } from '../../engine/source/source.ts';
import { inspectStored, type StoredInspection } from '../../engine/suggest/inspect-stored.ts';
import { layoutFields } from '../../engine/suggest/inspect.ts';
import { count, listSome, quote } from '../../engine/wording.ts';
import { openSourceAt } from '../files/source-copy.ts';
import { sayGrid, shorten } from '../terminal/grid.ts';
import { say, sayJson } from '../terminal/output.ts';
import { sourceOptions, wholeNumber } from './options/parsers.ts';

interface InspectOptions extends SourceRequest {
  readonly rows: number;
  readonly json?: boolean;
}

export function inspectCommand(): Command {
  const command = new Command('inspect')
    .description('show what dvload sees in a file')
    .argument('<file>', 'a workbook or a delimited text file');
  return sourceOptions(command)
    .option('--rows <n>', 'how many rows to show', wholeNumber(0), 10)
    .option('--json', 'print one JSON object')
    .action(inspect);
}

async function inspect(file: string, options: InspectOptions): Promise<void> {
  const inspection = await inspectStored(await openSourceAt(file), options, options.rows);
  if (!options.json) return sayInspection(inspection);
  const { layout, ...rest } = inspection;
  sayJson({ ...rest, ...layoutFields(layout) });
}

function sayInspection(inspection: StoredInspection): void {
  const { tables, sheets, layout, headers, columns, load, malformed } = inspection;
  const { rowCount, rows, leftOut, problems } = load;
  const names = columnNames(headers);
  const others = (all: readonly string[], chosen: string | undefined): string | undefined =>
    listSome(
      all.filter((name) => name !== chosen),
      20,
    ) || undefined;
  const facts: [string, string | number | undefined][] = [
    ['Table', layout.table],
    [
      'Other tables',
      others(
        tables.map(({ name }) => name),
        layout.table,
      ),
    ],
    ['Sheet', layout.sheet],
    ['Other sheets', others(sheets, layout.sheet)],
    ['Delimiter', layout.delimiter && quote(layout.delimiter)],
    ['Encoding', layout.encoding],
    ['Header row', layout.headerRow ?? "none; the table's column names are used"],
    ['Size', `${count(rowCount, 'row')}, ${count(headers.length, 'column')}`],
  ];
  sayGrid(facts.flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])));
  say();
  sayGrid([
    ['Column', 'Holds'],
    ...names.map((header, at) => [shorten(header), columns[at]?.description ?? '']),
  ]);
  if (rows.length > 0) {
    say();
    sayGrid([names, ...rows].map((row) => row.map(shorten)));
  }
  if (leftOut.length + problems.length > 0) say();
  for (const { message } of problems) say(message, 'red');
  for (const { reason, message } of leftOut) say(message, reason === 'unclear' ? 'red' : 'yellow');
  const [first] = malformed;
  if (first) {
    const numbers = listSome(malformed.map(({ rowNumber }) => rowNumber));
    say();
    say(`${count(malformed.length, 'row')} would fail (${numbers}). ${first.cause}`, 'red');
  }
}
