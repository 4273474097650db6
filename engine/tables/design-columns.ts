import { naturalKind } from '../values/kind.ts';
import type { ColumnFacts } from './column-facts.ts';
import {
  named,
  type ColumnChoices,
  type DesignedColumn,
  type NewColumn,
  type TableNames,
} from './design.ts';
import type { ExistingTable, MadeColumn } from './existing-table.ts';
import { inferKind, typeFor } from './infer.ts';
import { KIND_NAMES, type NewKind } from './kinds.ts';
import { freeSuffix, labelFor, schemaSuffix } from './names.ts';

export interface StudiedColumn extends ColumnChoices {
  readonly header: string;
  readonly facts: ColumnFacts;
}

/** Dataverse gives a yes/no column a companion, for its label. */
export function namesTakenBy({
  logicalName,
  kind,
}: Pick<NewColumn, 'logicalName' | 'kind'>): string[] {
  return kind === 'boolean' ? [logicalName, `${logicalName}name`] : [logicalName];
}

export function reservedNames(table: TableNames, existing?: ExistingTable): readonly string[] {
  return existing?.names ?? [`${table.logicalName}id`];
}

export function asMade(made: MadeColumn, prefix: string): NewColumn {
  const natural = naturalKind(made) ?? 'string';
  const kind = natural in KIND_NAMES ? (natural as NewKind) : 'string';
  const names = named(prefix, made.schemaName.slice(prefix.length + 1));
  return { ...names, displayName: made.displayName, kind, type: made, exists: true };
}

/** A name that the user has typed is kept as it is. The others make way for it. */
export function designColumns(
  studied: readonly StudiedColumn[],
  table: TableNames,
  existing?: ExistingTable,
): DesignedColumn[] {
  const { prefix } = table.solution;
  const drafts = studied.map((column, position): DesignedColumn => {
    const { header, facts, locale } = column;
    const inference = inferKind(header, facts, locale);
    const source = { position, header, facts, locale, inference };
    const made = existing?.made.get(position);
    if (made) return { ...asMade(made, prefix), ...source, included: true };
    const { kind = inference.kind, displayName = labelFor(header) } = column;
    // A column with neither a header nor a cell is only a gap in the sheet.
    const { included = facts.filled > 0 || header !== `col_${position + 1}` } = column;
    const names = named(prefix, column.suffix ?? schemaSuffix(displayName, prefix, 'Column'));
    const type = typeFor(kind, facts);
    return { ...source, ...names, displayName, kind, type, included, exists: false };
  });

  const isFixed = ({ exists, included, position }: DesignedColumn): boolean =>
    exists || !included || studied[position]?.suffix !== undefined;
  const taken = new Set([
    ...reservedNames(table, existing),
    ...drafts.filter((draft) => draft.included && isFixed(draft)).flatMap(namesTakenBy),
  ]);
  return drafts.map((draft) => {
    if (isFixed(draft)) return draft;
    const needs = (suffix: string): string[] =>
      namesTakenBy({ ...draft, ...named(prefix, suffix) });
    const suffix = freeSuffix(
      draft.suffix,
      prefix,
      (one) => !needs(one).some((name) => taken.has(name)),
    );
    for (const name of needs(suffix)) taken.add(name);
    return { ...draft, ...named(prefix, suffix) };
  });
}
