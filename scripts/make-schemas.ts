// Writes the JSON Schemas of mappings and plans. Run it after changing either parser.
import { writeFile } from 'node:fs/promises';
import { jsonSchemas } from '../engine/json-schemas/json-schemas.ts';

for (const [name, schema] of Object.entries(jsonSchemas())) {
  const file = new URL(`../docs/schema/${name}`, import.meta.url);
  await writeFile(file, `${JSON.stringify(schema, null, 2)}\n`);
}
