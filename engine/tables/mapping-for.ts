import { newMapping } from '../mapping/edit-mapping.ts';
import type { Mapping } from '../mapping/mapping.ts';
import { parseMapping } from '../mapping/parse-mapping.ts';
import type { SourceLayout } from '../source/source.ts';
import { columnsToHave, type TableDesign } from './design.ts';

const READ_BY_LOCALE = ['integer', 'decimal', 'dateonly', 'datetime'];

/** The mapping that loads a source into the table that was made from it. */
export function mappingFor(
  design: TableDesign,
  layout: SourceLayout,
  target: Pick<Mapping, 'environmentUrl' | 'targetEntitySet'>,
): Mapping {
  const key = design.key.map(({ logicalName }) => logicalName);
  const columns = columnsToHave(design)
    .filter(({ header }) => header !== undefined)
    .sort((a, b) => (a.position ?? 0) - (b.position ?? 0))
    .map(({ header, logicalName, kind, locale }) => ({
      source: header,
      target: logicalName,
      kind,
      treatEmptyAsNull: true,
      locale: READ_BY_LOCALE.includes(kind) ? locale : undefined,
    }));
  return parseMapping(newMapping(target, layout, key.length > 0 ? key : undefined, columns));
}
