import { tableByLogicalName } from '../dataverse/metadata/catalog.ts';
import { findColumn, type Column, type Table } from '../dataverse/metadata/table.ts';
import { askByValue } from '../dataverse/records/find-records.ts';
import { keysAmong } from '../mapping/edit-mapping.ts';
import type { ColumnMapping } from '../mapping/mapping.ts';
import { isBlank } from '../source/cell.ts';
import { cellText } from '../values/cell-text.ts';
import { isGuid } from '../values/guid.ts';
import { naturalKind } from '../values/kind.ts';
import { quote } from '../wording.ts';
import type { Inspection } from './inspect.ts';
import { matchHeaders, whyUnwritable } from './match-headers.ts';
import { suggestedMapping, type SuggestInput, type Suggestion } from './suggestion.ts';

export type LookupSettings = Pick<
  ColumnMapping,
  'target' | 'bindEntitySet' | 'lookupResolution' | 'keyAttribute' | 'alsoBindTo'
>;

/** A Regarding lookup can point at hundreds of tables, and each one tried costs requests. */
const MOST_TABLES_TRIED = 4;

/** The distinct values among a column's first rows. */
export function samplesOf({ rows }: Inspection, position: number): string[] {
  const cells = rows.map((row) => row[position] ?? null).filter((cell) => !isBlank(cell));
  return [...new Set(cells.map((cell) => cellText(cell).trim()))];
}

export async function suggestMapping(input: SuggestInput): Promise<Suggestion> {
  const { inspection, table } = input;
  const { headers, exportNote } = inspection;
  if (exportNote?.table === table.logicalName) {
    const { suggestForExport } = await import('./suggest-export.ts');
    return suggestForExport(exportNote, input);
  }
  const samples = headers.map((_, position) => samplesOf(inspection, position));
  const notes: string[] = [];
  const columns: ColumnMapping[] = [];
  for (const [position, column] of matchHeaders(headers, samples, table).entries()) {
    const source = headers[position] ?? '';
    if (!column) {
      const why = whyUnwritable(source, table);
      notes.push(
        why
          ? `${quote(source)} is not mapped. ${why}`
          : `${quote(source)} names no column of ${table.logicalName}, and is not mapped.`,
      );
      continue;
    }
    const { mapped, unmatched } = await suggestColumn(column, samples[position] ?? [], input);
    const profile = inspection.columns[position];
    if (profile?.ambiguous && mapped.kind !== 'string' && mapped.kind !== 'memo') {
      notes.push(`${quote(source)} holds ${profile.description}. Set "locale" in the mapping.`);
    }
    // A lookup to the loaded table finds the file's own rows too.
    if (unmatched && mapped.bindEntitySet !== table.entitySet) {
      notes.push(`No record matches the first values of ${quote(source)}. Check its lookup.`);
    }
    columns.push({ source, ...mapped });
  }

  const upsertKey = keysAmong(table, columns)[0];
  if (!upsertKey) notes.push('No key is mapped, so every run creates a record for every row.');
  return { mapping: suggestedMapping(input, upsertKey, columns), notes };
}

/** How to fill one column from cells like `samples`. `unmatched`: a lookup that finds none of them. */
export async function suggestColumn(
  column: Column,
  samples: readonly string[],
  input: Pick<SuggestInput, 'catalog' | 'client'>,
): Promise<{ mapped: ColumnMapping; unmatched: boolean }> {
  const lookup = column.type === 'lookup' ? await suggestLookup(column, samples, input) : undefined;
  const kind = naturalKind(column) ?? 'string';
  return {
    mapped: { target: column.name, kind, treatEmptyAsNull: true, ...lookup?.settings },
    unmatched: lookup?.hits.length === 0 && samples.length > 0,
  };
}

/** One way to match a lookup, and the sample values that it finds. */
interface Trial {
  readonly settings: LookupSettings;
  readonly hits: readonly string[];
}

/** Takes the way that finds most, and adds the tables that find values which it does not. */
async function suggestLookup(
  column: Column & { type: 'lookup' },
  samples: readonly string[],
  input: Pick<SuggestInput, 'catalog' | 'client'>,
): Promise<Trial | undefined> {
  const trials = await tryWays(column, samples, input);
  const [best, ...others] = trials.toSorted((a, b) => b.hits.length - a.hits.length);
  if (!best || best.settings.lookupResolution !== 'text') return best;
  const alsoBindTo = others.flatMap(
    ({ settings: { bindEntitySet, keyAttribute, ...way }, hits }) => {
      const addsToBest =
        way.lookupResolution === 'text' && hits.some((hit) => !best.hits.includes(hit));
      return bindEntitySet && addsToBest ? { bindEntitySet, keyAttribute } : [];
    },
  );
  if (alsoBindTo.length === 0) return best;
  return { ...best, settings: { ...best.settings, target: column.name, alsoBindTo } };
}

/** Tries the sample values against each table and column that could be meant. */
async function tryWays(
  column: Column & { type: 'lookup' },
  samples: readonly string[],
  { catalog, client }: Pick<SuggestInput, 'catalog' | 'client'>,
): Promise<Trial[]> {
  const byId = samples.length > 0 && samples.every(isGuid);
  const trials: Trial[] = [];
  for (const target of column.targets.slice(0, MOST_TABLES_TRIED)) {
    const table = await tableByLogicalName(catalog, target.table);
    if (!table) continue;
    for (const settings of waysToMatch(table, target.navigationProperty, byId)) {
      const keyColumn = findColumn(table, settings.keyAttribute ?? table.primaryId);
      if (!keyColumn || (keyColumn.type !== 'string' && !byId)) {
        trials.push({ settings, hits: [] });
        continue;
      }
      if (!client) return [{ settings, hits: [] }];
      const found = await askByValue(
        { client, table, keyColumns: [keyColumn], columns: [] },
        samples.map((sample) => [sample]),
      );
      trials.push({ settings, hits: samples.filter((sample) => found.get([sample]).length > 0) });
    }
  }
  return trials;
}

/** The likeliest first: by the table's name column, and then by each key of one column. */
export function waysToMatch(table: Table, target: string, byId = false): LookupSettings[] {
  const to = { target, bindEntitySet: table.entitySet };
  const keys = table.keys.filter(
    ({ columns, status }) => columns.length === 1 && status === 'Active',
  );
  const ways: LookupSettings[] = [
    { ...to, lookupResolution: 'text', keyAttribute: table.primaryName },
    ...keys.map(
      ({ columns }) =>
        ({ ...to, lookupResolution: 'alternateKey', keyAttribute: columns[0] }) as const,
    ),
  ];
  const possible = ways.filter(({ keyAttribute }) => keyAttribute !== undefined);
  return byId || possible.length === 0
    ? [{ ...to, lookupResolution: 'guid', keyAttribute: undefined }]
    : possible;
}
