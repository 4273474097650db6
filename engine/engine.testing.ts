import { memoryJournals } from '../hosts/pptb/bridge-rig.testing.ts';
import { Sandbox } from '../sidecar/sandbox/sandbox.ts';
import { blocksOf } from './changes/blocks.ts';
import { OPERATIONS } from './changes/operations/operations.ts';
import { connectClient } from './dataverse/client.ts';
import { LiveCatalog } from './dataverse/metadata/catalog.ts';
import { Pacer } from './dataverse/pacer.ts';
import { WebApiGateway } from './dataverse/web-api/web-api-gateway.ts';
import { previewLoad } from './jobs/load.ts';
import { parseMapping } from './mapping/parse-mapping.ts';
import { openSourceFile } from './source/source-file.ts';

/** The ways to a sandbox in this process, with no socket. */
export function reaching(sandbox) {
  const url = 'https://test.invalid';
  const fetch = (address, init) => sandbox.fetch(new Request(address, init));
  const token = async () => sandbox.token;
  const environment = {
    url,
    pacer: new Pacer({ now: Date.now, sleep: () => new Promise(setImmediate) }),
    connect: (options) => new WebApiGateway({ ...options, url, token, fetch }),
  };
  return {
    environment,
    /** Another user's request. */
    async api(method, address, body = undefined) {
      const reply = await fetch(`${url}/api/data/v9.2/${address}`, {
        method,
        headers: { Authorization: `Bearer ${sandbox.token}`, 'Content-Type': 'application/json' },
        body: body && JSON.stringify(body),
      });
      if (!reply.ok) throw new Error(await reply.text());
    },
  };
}

/** The engine's parts on a sandbox in this process, with no socket and no file. */
export function engineRig() {
  const sandbox = new Sandbox({ recordRequests: true });
  const { environment, api } = reaching(sandbox);
  const { url } = environment;
  const client = connectClient(environment, {}, {});
  const catalog = new LiveCatalog(client);

  return {
    sandbox,
    client,
    catalog,
    api,

    /** A load's change set as its blocks, and as one list of items. */
    async plan(fields, rows, job = {}) {
      const mapping = parseMapping({ schemaVersion: 1, name: 'T', environmentUrl: url, ...fields });
      const lines = [Object.keys(rows[0]), ...rows.map(Object.values)];
      const file = await openSourceFile('rows.csv', new Blob([lines.join('\n')]));
      const journals = memoryJournals();
      const { load } = await previewLoad({ mapping, file, environment, journals, ...job });
      const blocks = [];
      for await (const block of blocksOf(load)) blocks.push(block);
      return { header: load.header, blocks, items: blocks.flatMap(({ items }) => items) };
    },

    /** What the change's operation finds when it looks at `dv_items`. */
    async check(change, { maybeWritten = false, wasRejected = false, isReviewed = true } = {}) {
      const table = await catalog.table('dv_items');
      const attempts = [{ change, maybeWritten, wasRejected }];
      const context = { client, catalog, table, isReviewed };
      return (await OPERATIONS[change.action].check(attempts, context))[0];
    },
  };
}
