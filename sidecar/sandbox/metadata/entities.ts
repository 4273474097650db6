import type { Relationship } from '../schema/catalog.ts';
import { manyToManyRelationships, relationshipsOf } from '../schema/catalog.ts';
import type { ManyToMany } from '../schema/many-to-many.ts';
import type { AlternateKey, Table } from '../schema/table.ts';
import type { Database } from '../store/database.ts';
import { attributeDocument } from './attributes.ts';
import type { Document } from './document.ts';
import { label, managed, metadataId, oncePerTable } from './document.ts';

/** An owner column has one relationship, to the abstract table `owner`, whoever the owner is. */
function published(table: Table): Relationship[] {
  return relationshipsOf(table).flatMap((each) => {
    if (each.column.type.kind !== 'owner') return [each];
    return each.target.table === 'team'
      ? []
      : [{ ...each, target: { ...each.target, table: 'owner' } }];
  });
}

const attributesOf = oncePerTable((table) =>
  table.columns.map((column) => attributeDocument(table, column)),
);

const propertiesOf = oncePerTable((table) => {
  const { definition } = table;
  const { intersect = false } = definition;
  return {
    MetadataId: metadataId(table.name),
    HasChanged: null,
    LogicalName: table.name,
    SchemaName: definition.schemaName,
    EntitySetName: table.entitySet,
    LogicalCollectionName: intersect ? null : table.entitySet,
    DisplayName: label(definition.label, undefined, definition.language),
    DisplayCollectionName: label(definition.pluralLabel, undefined, definition.language),
    Description: label(definition.description ?? '', undefined, definition.language),
    PrimaryIdAttribute: table.primaryId.name,
    PrimaryNameAttribute: definition.primaryName ?? null,
    PrimaryImageAttribute: null,
    ObjectTypeCode: definition.typeCode,
    OwnershipType: intersect ? 'None' : definition.states ? 'UserOwned' : 'OrganizationOwned',
    TableType: 'Standard',
    DataProviderId: null,
    IsActivity: false,
    IsBPFEntity: false,
    IsChildEntity: false,
    IsCustomEntity: table.name.includes('_'),
    IsCustomizable: managed(!intersect, 'iscustomizable'),
    IsImportable: Boolean(definition.states),
    IsIntersect: intersect,
    IsLogicalEntity: false,
    IsManaged: false,
    IsOptimisticConcurrencyEnabled: true,
    IsPrivate: false,
    IsValidForAdvancedFind: !intersect,
  };
});

export function entityDocument(database: Database, table: Table): Document {
  return {
    properties: propertiesOf(table),
    links: {
      Attributes: () => attributesOf(table),
      Keys: () => table.keys.map((key) => keyDocument(database, table, key)),
      ManyToOneRelationships: () => published(table).map(relationshipDocument),
      OneToManyRelationships: () =>
        database.tables.all
          .flatMap(published)
          .filter(({ target }) => target.table === table.name)
          .map(relationshipDocument),
      ManyToManyRelationships: () =>
        manyToManyRelationships
          .filter(
            (each) => each.intersect === table || each.sides.some((side) => side.table === table),
          )
          .map(manyToManyDocument),
    },
  };
}

function keyDocument(database: Database, table: Table, key: AlternateKey): Document {
  return {
    properties: {
      MetadataId: metadataId(key.name),
      LogicalName: key.name,
      SchemaName: key.name,
      EntityLogicalName: table.name,
      DisplayName: label(key.columns.map((column) => column.label).join(' and ')),
      KeyAttributes: key.columns.map(({ name }) => name),
      EntityKeyIndexStatus: database.keyStatus(key),
      IsManaged: false,
    },
  };
}

function manyToManyDocument({ name, intersect, sides: [first, second] }: ManyToMany): Document {
  return {
    properties: {
      // The bare name already gives the intersect table's id.
      MetadataId: metadataId(`${name} relationship`),
      SchemaName: name,
      RelationshipType: 'ManyToManyRelationship',
      IntersectEntityName: intersect.name,
      Entity1LogicalName: first.table.name,
      Entity1IntersectAttribute: first.column.name,
      Entity1NavigationPropertyName: name,
      Entity2LogicalName: second.table.name,
      Entity2IntersectAttribute: second.column.name,
      Entity2NavigationPropertyName: name,
      IsCustomRelationship: true,
      IsManaged: false,
      IsValidForAdvancedFind: true,
    },
  };
}

function relationshipDocument({ child, column, target }: Relationship): Document {
  const name = `${child.name}_${column.name}_${target.table}`;
  return {
    properties: {
      MetadataId: metadataId(name),
      SchemaName: name,
      RelationshipType: 'OneToManyRelationship',
      ReferencingEntity: child.name,
      ReferencingAttribute: column.name,
      ReferencingEntityNavigationPropertyName: target.navigation,
      ReferencedEntity: target.table,
      ReferencedAttribute: `${target.table}id`,
      ReferencedEntityNavigationPropertyName: name,
      IsCustomRelationship: column.name.startsWith('dv_'),
      IsHierarchical: false,
      IsManaged: false,
      CascadeConfiguration: {
        Delete: target.onDelete,
        Assign: 'NoCascade',
        Merge: 'NoCascade',
        Reparent: 'NoCascade',
        Share: 'NoCascade',
        Unshare: 'NoCascade',
        RollupView: 'NoCascade',
      },
    },
  };
}
