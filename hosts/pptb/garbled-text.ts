// ToolBox decodes each network chunk of a reply on its own, so a character that straddles two of
// them arrives as a run of U+FFFD. A record can also really hold U+FFFD, from an earlier bad import.
import { chunk } from '../../engine/collections.ts';
import type { Json, ReadOptions } from '../../engine/dataverse/gateway.ts';
import { encodeFilter } from '../../engine/dataverse/records/filter.ts';

const MARK = '\ufffd';
/**
 * How many records each further reading asks for at once. The same reply may well be cut at the
 * same places, so each has another shape.
 */
const RECORDS_PER_READ = [100, 37, 11];

type Read = (path: string) => Promise<Json>;

/**
 * Reads a path, and reads again whatever came with U+FFFD in it. What is left after a few readings
 * is taken to be stored that way. Of a list of records with a `primaryId`, only the doubtful are read.
 */
export async function readUngarbled(read: Read, path: string, options: ReadOptions): Promise<Json> {
  const { primaryId, pathOfRecords } = options;
  let reply = await read(path);
  if (!isGarbled(reply)) return reply;
  for (const size of RECORDS_PER_READ) {
    const again = primaryId
      ? await readDoubtful(read, pathOfRecords ?? byFilter(path, primaryId), reply, primaryId, size)
      : await read(path);
    reply = mend(reply, again, primaryId ?? 'MetadataId') as Json;
    // Both parts of a cut character leave a mark, so one that stands alone twice is the record's.
    if (!JSON.stringify(reply).includes(MARK + MARK)) break;
  }
  return reply;
}

async function readDoubtful(
  read: Read,
  pathOf: (ids: readonly string[]) => string,
  reply: Json,
  primaryId: string,
  size: number,
): Promise<Json> {
  const value: unknown[] = [];
  for (const records of chunk((reply.value as Json[]).filter(isGarbled), size)) {
    const ids = records.map((record) => String(record[primaryId]));
    value.push(...((await read(pathOf(ids))).value as unknown[]));
  }
  return { value };
}

function byFilter(path: string, primaryId: string): (ids: readonly string[]) => string {
  const [entitySet] = path.split('?');
  const select = /[?&]((?:\$|%24)select=[^&]*)/.exec(path)?.[1];
  return (ids) => {
    const filter = encodeFilter(ids.map((id) => `${primaryId} eq ${id}`).join(' or '));
    return `${entitySet}?${[select ?? [], `$filter=${filter}`].flat().join('&')}`;
  };
}

export function isGarbled(value: unknown): boolean {
  if (typeof value === 'string') return value.includes(MARK);
  return isObject(value) && Object.values(value).some(isGarbled);
}

/** `first`, with each garbled text replaced where `again` has a cleaner one in its place. */
function mend(first: unknown, again: unknown, idName: string): unknown {
  if (typeof first === 'string') {
    return typeof again === 'string' && marksIn(again) < marksIn(first) ? again : first;
  }
  if (!isObject(first) || !isObject(again)) return first;
  if (Array.isArray(first) && Array.isArray(again)) {
    const idOf = (item: unknown, position: number): unknown =>
      (isObject(item) ? (item[idName] ?? item.Value) : undefined) ?? `#${position}`;
    const others = new Map(again.map((item: unknown, position) => [idOf(item, position), item]));
    return first.map((item, position) => mend(item, others.get(idOf(item, position)), idName));
  }
  return Object.fromEntries(
    Object.entries(first).map(([name, value]) => [name, mend(value, again[name], idName)]),
  );
}

function marksIn(text: string): number {
  return text.split(MARK).length - 1;
}

function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null;
}
