import { CENTRAL_EUROPE, settableClock } from '../../../e2e/dynamics-export.testing.ts';
import { workspace } from '../../../e2e/workspace.testing.ts';
import { memoryJournals } from '../../../hosts/pptb/bridge-rig.testing.ts';
import { connectClient } from '../../dataverse/client.ts';
import { LiveCatalog } from '../../dataverse/metadata/catalog.ts';
import { webApiEnvironment } from '../../dataverse/web-api/web-api-gateway.ts';
import { previewLoad, runLoad } from '../../jobs/load.ts';
import { parseMapping } from '../../mapping/parse-mapping.ts';
import { openSourceFile } from '../../source/source-file.ts';
import { inspectSource } from '../../suggest/inspect.ts';
import { exportedSet } from '../../suggest/suggest-export.ts';
import { suggestMapping } from '../../suggest/suggest.ts';

/** Suggests mappings for exports, and loads them, in any environment. */
export function exportLoader(environment) {
  const journals = memoryJournals();
  const open = async (exported) => openSourceFile('export.xlsx', await exported.blob());
  async function suggest(exported) {
    const inspection = await inspectSource(await open(exported), {}, 50);
    const client = connectClient(environment, {}, {});
    const catalog = new LiveCatalog(client);
    const table = await catalog.table(await exportedSet(inspection.exportNote, catalog));
    return suggestMapping({ inspection, table, environmentUrl: environment.url, catalog, client });
  }
  async function run(exported, { fields = {}, ...job } = {}) {
    const given = job.mapping ?? (await suggest(exported)).mapping;
    const mapping = parseMapping({ ...given, ...fields });
    return (job.dryRun ? previewLoad : runLoad)({
      file: await open(exported),
      environment,
      journals,
      ...job,
      mapping,
    });
  }
  return { suggest, run, load: async (...given) => (await run(...given)).result };
}

/** The same over HTTP, in a sandbox whose user lives in Berlin, on a summer's day. */
export async function exportRig(t, options = {}) {
  const clock = settableClock('2026-07-01T08:00:00Z');
  const w = await workspace(t, { clock, userSettings: CENTRAL_EUROPE, ...options });
  const environment = webApiEnvironment(w.url, async () => w.sandbox.token);
  /** Someone else's edit, a while later. */
  const change = (address, values) => {
    clock.time += 77_000;
    return w.api('PATCH', address, values);
  };
  return { ...w, ...exportLoader(environment), clock, change };
}
