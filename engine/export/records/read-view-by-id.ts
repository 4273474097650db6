// A view that Dataverse will not take as FetchXML in an address, such as one too long for that.
import { PAGE_SIZE } from '../../dataverse/client.ts';
import { DataverseError } from '../../dataverse/dataverse-error.ts';
import { hasMoreRecords } from '../../dataverse/fetch-xml.ts';
import type { Json } from '../../dataverse/gateway.ts';
import { readByIds } from '../../dataverse/records/find-records.ts';
import { fieldsIn } from '../../dataverse/records/record.ts';
import { IdSet } from './id-set.ts';
import type { Blocks } from './ordered-read.ts';
import { readView, withRelated, type ViewRead } from './read-view.ts';
import { toRecords } from './to-records.ts';

/** As `readView`. If its first request is refused, Dataverse is asked to run the stored view. */
export async function* readViewEitherWay(read: ViewRead, pageSize?: number): Blocks {
  let hasBegun = false;
  try {
    for await (const records of readView(read, pageSize)) {
      hasBegun = true;
      yield records;
    }
  } catch (error) {
    const isRefused =
      error instanceof DataverseError && ['refused', 'too-large'].includes(error.kind);
    if (hasBegun || !isRefused || !(yield* readViewById(read))) throw error;
  }
}

/** False where this way cannot be shown to give every record. */
async function* readViewById(read: ViewRead): Blocks<boolean> {
  const { client, table, columns, view } = read;
  const { entitySet, primaryId } = table;
  const related = columns.filter(({ name }) => name.includes('.'));
  // Only `readView` finds out whether a host has rounded a number.
  if (client.gateway.flaws?.roundsNumbers) return false;
  if (related.some(({ name }) => !view.columnNames.includes(name))) return false;
  // The stored view may lack some of them, and would leave them empty.
  const own = columns.filter((column) => !related.includes(column));
  const seen = new IdSet();
  for (let path = `${entitySet}?${view.byId}`; ;) {
    const reply = await client.read(path, { annotations: true, pageSize: PAGE_SIZE });
    const rows = (reply.value as Json[]).map((row) => withRelated(row, related));
    const next = reply['@odata.nextLink'];
    const isCutShort = !next && (hasMoreRecords(reply) ?? rows.length >= PAGE_SIZE);
    if (isCutShort || rows.some((row) => !row[primaryId])) return false;

    const listed = await toRecords({ ...read, columns: related }, rows);
    const unseen = listed.filter(({ id }) => seen.add(id));
    const stored = await readByIds(
      { client, table, columns: own },
      unseen.map(({ id }) => id),
    );
    yield unseen.flatMap(({ id, fields, shown }) => {
      const record = stored.get(id);
      if (!record) return [];
      return {
        ...record,
        fields: { ...fieldsIn(own, record.fields), ...fields },
        ...(shown && { shown: { ...record.shown, ...shown } }),
      };
    });
    if (typeof next !== 'string') return true;
    path = next;
  }
}
