import type { DataverseClient } from './client.ts';
import { encodeFilter, textLiteral } from './records/filter.ts';

/**
 * Whether the environment holds `café` and `cafe` apart. No API says so, so it is asked for the
 * user under their name with an accent added. `false` too when that cannot be found out.
 */
export async function accentsCount(client: DataverseClient): Promise<boolean> {
  const id = await client.userId();
  const name = (await client.readIfAllowed(`systemusers(${id})?$select=fullname`))?.fullname;
  if (typeof name !== 'string' || !/[aeiou]/i.test(name)) return false;
  const accented = name.replace(/[aeiou]/i, '$&\u0301').normalize('NFC');
  const filter = encodeFilter(`fullname eq ${textLiteral(accented)}`);
  const answer = await client.readIfAllowed(`systemusers?$select=fullname&$filter=${filter}`);
  return (answer?.value as unknown[] | undefined)?.length === 0;
}
