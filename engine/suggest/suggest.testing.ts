import { Sandbox } from '../../sidecar/sandbox/sandbox.ts';
import { connectClient } from '../dataverse/client.ts';
import { LiveCatalog } from '../dataverse/metadata/catalog.ts';
import { Pacer } from '../dataverse/pacer.ts';
import { WebApiGateway } from '../dataverse/web-api/web-api-gateway.ts';
import { parseMapping } from '../mapping/parse-mapping.ts';
import { bindMapping } from '../mapping/bind-mapping.ts';
import { open } from '../source/source.testing.ts';
import { inspectSource } from './inspect.ts';
import { suggestMapping } from './suggest.ts';

const text = (name, displayName, maxLength = 100) => ({
  ...{ type: 'string', name, displayName, maxLength },
  ...{ creatable: true, updatable: true, required: 'none', hasDefault: false },
});

/** Columns of Dataverse's contact table that the sandbox's lacks. */
export const withAddresses = (table) => ({
  ...table,
  columns: [
    ...table.columns,
    text('address1_stateorprovince', 'Address 1: State/Province', 50),
    text('address1_city', 'Address 1: City'),
    text('address2_city', 'Address 2: City'),
    text('emailaddress2', 'Email Address 2'),
    text('emailaddress3', 'Email Address 3'),
    text('company', 'Company Phone', 50),
  ],
});

/** Suggests mappings for text files, in a sandbox of its own. */
export function suggester(options = {}) {
  const sandbox = new Sandbox({ recordRequests: true, ...options });
  const url = 'https://sandbox.invalid';
  const fetch = (address, init) => sandbox.fetch(new Request(address, init));
  const connect = (asked) =>
    new WebApiGateway({ ...asked, url, token: async () => sandbox.token, fetch });
  const client = connectClient({ url, pacer: new Pacer(), connect });
  const catalog = new LiveCatalog(client);

  /** `content` is lines of text, or a workbook. `change` alters the table's metadata. */
  async function suggest(entitySet, content, { change, ...more } = {}) {
    const file = await open(Array.isArray(content) ? `${content.join('\n')}\n` : content);
    const request = { delimiter: ',', headerRow: 1 };
    const inspection = await inspectSource(file, request, 50, { firstRowsOnly: true });
    const known = await catalog.table(entitySet);
    const { mapping, notes } = await suggestMapping({
      ...{ inspection, source: await file.open(request), table: change?.(known) ?? known },
      ...{ environmentUrl: url, catalog, client, ...more },
    });
    if (!change && mapping.columns.length > 0) await bindMapping(parseMapping(mapping), catalog);
    const targets = Object.fromEntries(mapping.columns.map((one) => [one.source, one.target]));
    return { mapping, notes: notes.join('\n'), targets };
  }
  return { sandbox, suggest };
}

export const lines = (total, line) => Array.from({ length: total }, (_, at) => line(at));
