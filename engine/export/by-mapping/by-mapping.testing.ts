import { memoryJournals } from '../../../hosts/pptb/bridge-rig.testing.ts';
import { Sandbox } from '../../../sidecar/sandbox/sandbox.ts';
import { reaching } from '../../engine.testing.ts';
import { openMappingExport } from '../../jobs/export-mapping.ts';
import { runLoad } from '../../jobs/load.ts';
import { parseMapping } from '../../mapping/parse-mapping.ts';
import { openSourceFile } from '../../source/source-file.ts';

export const column = (source, target, kind = 'string', more = {}) => ({
  source,
  target,
  kind,
  ...more,
});

export const byKey = (source, target, bindEntitySet, keyAttribute, more = {}) =>
  column(source, target, 'lookup', {
    bindEntitySet,
    lookupResolution: 'text',
    keyAttribute,
    ...more,
  });

/** Items, matched on their code. */
export const items = (columns, more = {}) => ({
  targetEntitySet: 'dv_items',
  conflictMode: 'upsert',
  upsertKey: ['dv_code'],
  skipUnchanged: true,
  columns: [column('Code', 'dv_code'), ...columns],
  ...more,
});

/** An environment in this process that exports by a mapping's fields, and loads what was exported. */
export function exportingRig(options = {}) {
  const sandbox = new Sandbox(options);
  const { environment } = reaching(sandbox);
  const { url } = environment;
  const mappingOf = (fields) =>
    parseMapping({ schemaVersion: 1, name: 'T', environmentUrl: url, ...fields });

  /** Several mappings share the file, as the steps of a plan can. */
  async function exported(fields, file = 'rows.csv', filter = undefined) {
    const steps = [fields].flat().map((it, at, { length }) => ({
      ...{ mapping: mappingOf(it), environment, file, filter },
      id: length > 1 ? `s${at}` : undefined,
    }));
    const warnings = [];
    const opened = await openMappingExport({ steps, onWarning: (it) => warnings.push(it) });
    const pieces = [];
    for await (const piece of opened.files[0].content) pieces.push(piece);
    await opened.close();
    const bytes = Buffer.concat(pieces);
    const lines = new TextDecoder().decode(bytes).split('\r\n').slice(0, -1);
    return { file, bytes, lines, warnings, total: opened.total };
  }

  async function load(fields, { file: name, bytes }) {
    const file = await openSourceFile(name, new Blob([bytes]));
    const job = { mapping: mappingOf(fields), file, environment, journals: memoryJournals() };
    return (await runLoad(job)).result;
  }

  return {
    sandbox,
    environment,
    exported,
    load,
    seed: (set, records) => sandbox.seed(set, records),
  };
}
