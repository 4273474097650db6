import type { DataverseGateway } from '../../engine/dataverse/gateway.ts';

/** Creates `new_notes`, whose `new_text` takes Dataverse's longest text. */
export function createNotesTable(gateway: DataverseGateway): Promise<void> {
  const label = (Label: string): object => ({ LocalizedLabels: [{ Label, LanguageCode: 1033 }] });
  const column = (name: string, type: string, MaxLength: number): object => ({
    '@odata.type': `Microsoft.Dynamics.CRM.${type}AttributeMetadata`,
    SchemaName: `new_${name}`,
    DisplayName: label(name),
    MaxLength,
  });
  return gateway.customize({
    action: 'createTable',
    solution: 'Default',
    definition: {
      SchemaName: 'new_Note',
      DisplayName: label('Note'),
      DisplayCollectionName: label('Notes'),
      OwnershipType: 'UserOwned',
      IsActivity: false,
      HasActivities: false,
      HasNotes: false,
      Attributes: [
        { ...column('Name', 'String', 100), IsPrimaryName: true },
        column('Code', 'String', 100),
        column('Text', 'Memo', 1_048_576),
      ],
    },
  });
}
