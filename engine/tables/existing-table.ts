// Dataverse itself is the record of how far a creation came. The table's description says whose
// it is, and each column's says which of the source's columns it was made for.
import type { DataverseClient } from '../dataverse/client.ts';
import {
  labels,
  toTable,
  type AttributeDefinition,
  type EntityDefinition,
} from '../dataverse/metadata/definitions.ts';
import type { Column, Table } from '../dataverse/metadata/table.ts';
import { encodeFilter, textLiteral } from '../dataverse/records/filter.ts';
import { digest } from '../digest.ts';
import { quote } from '../wording.ts';

const MARK_VERSION = 1;
const MARK_BYTES = 8;

interface Described {
  readonly SchemaName: string;
  readonly Description?: EntityDefinition['DisplayName'];
}

type Definition = Omit<EntityDefinition, 'Attributes'> &
  Described & { readonly Attributes: readonly (AttributeDefinition & Described)[] };

export type MadeColumn = Column & { readonly schemaName: string };

export interface ExistingTable extends Table {
  /** This user began it, from a source with these headers. */
  readonly isOurs: boolean;
  /** Every logical name in use, companions included. */
  readonly names: readonly string[];
  /** By the position of the source's column. */
  readonly made: ReadonlyMap<number, MadeColumn>;
  /** The primary name, and the position that it repeats if it is a column of its own. */
  readonly nameColumn?: MadeColumn & { readonly repeats?: number };
}

export async function markOf(userId: string, headers: readonly string[]): Promise<string> {
  const hex = await digest(JSON.stringify([userId, headers]));
  return `dvload-${MARK_VERSION}-${hex.slice(0, 2 * MARK_BYTES)}`;
}

export function tableDescription(mark: string): string {
  return `Created from a file. Reference: ${mark}`;
}

export function columnDescription(position: number, header: string, repeats: boolean): string {
  return `${repeats ? 'Repeats' : 'From'} source column ${position + 1}, ${quote(header)}.`;
}

export async function readExistingTable(
  client: DataverseClient,
  logicalName: string,
  mark: string,
  { fresh = true } = {},
): Promise<ExistingTable | undefined> {
  // A filter gives an empty list where a key would give a 404, which ToolBox does not pass on.
  const filter = encodeFilter(`LogicalName eq ${textLiteral(logicalName)}`);
  const path = `EntityDefinitions?$filter=${filter}&$expand=Attributes,Keys`;
  const [entity] = (await client.read(path, { fresh })).value as Definition[];
  if (!entity) return undefined;

  const table = toTable(
    { ...entity, ManyToOneRelationships: [] },
    { create: false, update: false },
    {},
  );
  const made = new Map<number, MadeColumn>();
  let nameColumn: ExistingTable['nameColumn'];
  for (const { LogicalName, SchemaName: schemaName, Description } of entity.Attributes) {
    const column = table.columns.find(({ name }) => name === LogicalName);
    if (!column) continue;
    const [, verb, number] =
      /^(From|Repeats) source column (\d+),/.exec(labels(Description)[0] ?? '') ?? [];
    const position = Number(number) - 1;
    if (verb === 'From') made.set(position, { ...column, schemaName });
    if (LogicalName === table.primaryName) {
      nameColumn = { ...column, schemaName, repeats: verb === 'Repeats' ? position : undefined };
    }
  }
  return {
    ...table,
    isOurs: labels(entity.Description).some((text) => text.includes(mark)),
    names: entity.Attributes.map(({ LogicalName }) => LogicalName),
    made,
    nameColumn,
  };
}

export function nameTaken({ logicalName, displayName }: ExistingTable): string {
  return `The table ${logicalName} (${displayName}) exists already, and you did not create it from a source with these columns. Choose another name.`;
}
