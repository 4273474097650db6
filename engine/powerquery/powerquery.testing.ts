import JSZip from 'jszip';
import { startSandbox } from '../../sidecar/sandbox/server.ts';
import { DataverseClient } from '../dataverse/client.ts';
import { LiveCatalog } from '../dataverse/metadata/catalog.ts';
import { Pacer } from '../dataverse/pacer.ts';
import { WebApiGateway } from '../dataverse/web-api/web-api-gateway.ts';
import { readTemplate } from './template.ts';

export async function connect(t, options = {}) {
  const { url, token, sandbox, close } = await startSandbox(options);
  t.after(close);
  const gateway = new WebApiGateway({ url, token: async () => token });
  const client = new DataverseClient(gateway, new Pacer());
  return { url, sandbox, client, catalog: new LiveCatalog(client) };
}

/** Mixed line endings, and characters of every length in UTF-8. */
export const M =
  'section Section1;\r\nshared People = let\n  Note = "é € 😀"\r\nin Note;\nshared #"Sales 2024" = People;\r\n';

/** Made by jszip alone, so that dvload's reader is not checked against its own writer. */
export function zipOf(parts) {
  const zip = new JSZip();
  for (const [name, content] of Object.entries(parts)) {
    if (content !== undefined) zip.file(name, content, { createFolders: false, date: new Date(0) });
  }
  return zip.generateAsync({ type: 'nodebuffer', compression: 'DEFLATE' });
}

export async function partsOf(bytes) {
  const files = Object.values((await JSZip.loadAsync(bytes)).files);
  return Object.fromEntries(
    await Promise.all(files.map(async (file) => [file.name, await file.async('nodebuffer')])),
  );
}

export const templateBytes = (QueriesMetadata, parts = {}) =>
  zipOf({
    'MashupDocument.pq': M,
    'MashupMetadata.json': JSON.stringify({ QueriesMetadata }),
    'Metadata.json': '{"Name":"Staff"}',
    ...parts,
  });

export const templateOf = async (QueriesMetadata, parts = {}) =>
  readTemplate('staff.pqt', new Blob([await templateBytes(QueriesMetadata, parts)]));

/** A query's settings. `fields` gives each destination its source, or its source and type. */
export function loadInto(EntityName, fields, key = undefined) {
  const entries = Object.entries(fields).map(([destination, field]) => {
    const [SourceColumnName, DestinationFieldType = 'String'] = [field].flat();
    return [destination, { SourceColumnName, DestinationFieldType }];
  });
  return {
    EntityName,
    LoadEnabled: true,
    FieldsMetadata: Object.fromEntries(entries),
    HostProperties: { MappingEditorProperties: JSON.stringify({ primaryKeyLogicalName: key }) },
  };
}

function framed(...sections) {
  const uint32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
  const framing = sections.map((one) => [uint32(Buffer.byteLength(one)), Buffer.from(one)]);
  return Buffer.concat([uint32(0), ...framing.flat()]);
}

/** As Excel lays it out. `items` gives the entries of each item, by its path. */
export async function mashupBytes(m = M, items = {}) {
  const itemsXml = Object.entries(items).map(([path, entries]) => {
    const stable = Object.entries(entries as object).map(
      ([type, value]) => `<Entry Type="${type}" Value="${value}" />`,
    );
    return `<Item><ItemLocation><ItemType>Formula</ItemType><ItemPath>Section1/${path}</ItemPath></ItemLocation><StableEntries>${stable.join('')}</StableEntries></Item>`;
  });
  const metadata = `\uFEFF<LocalPackageMetadataFile><Items>${itemsXml.join('')}</Items></LocalPackageMetadataFile>`;
  return framed(
    await zipOf({
      'Config/Package.xml': '<Package><Culture>nb-NO</Culture></Package>',
      'Formulas/Section1.m': m,
    }),
    '<PermissionList />',
    framed(metadata, ''),
    Buffer.alloc(100, 0xd0),
  );
}

/** With another program's item before the queries'. */
export function workbookAround(mashup, encoding: BufferEncoding = 'utf16le') {
  const base64 = mashup.toString('base64').replace(/.{76}/g, '$&\r\n');
  const item = `\uFEFF<DataMashup sqmid="1" xmlns="http://schemas.microsoft.com/DataMashup">${base64}</DataMashup>`;
  return zipOf({
    'xl/workbook.xml': '<workbook />',
    'customXml/item1.xml': '<properties />',
    'customXml/item2.xml': Buffer.from(item, encoding),
  });
}
