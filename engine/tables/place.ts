import type { DataverseClient } from '../dataverse/client.ts';
import type { Json } from '../dataverse/gateway.ts';
import { encodeFilter } from '../dataverse/records/filter.ts';

/** Every environment has it, and every table is in it. */
export const DEFAULT_SOLUTION = 'Default';

export interface OpenSolution {
  readonly id: string;
  readonly uniqueName: string;
  readonly displayName: string;
  /** Its publisher's, with which every new name must start. */
  readonly prefix: string;
}

/** What an environment asks of a new table. */
export interface Place {
  /** The base language, in which every label is needed. */
  readonly language: number;
  /** The unmanaged ones: no other can be changed. */
  readonly solutions: readonly OpenSolution[];
  readonly userId: string;
}

export async function readPlace(client: DataverseClient): Promise<Place> {
  const records = async (path: string): Promise<Json[]> =>
    (await client.read(path)).value as Json[];
  const open = encodeFilter('isvisible eq true and ismanaged eq false');
  const [[organization], solutions, publishers, userId] = await Promise.all([
    records('organizations?$select=languagecode'),
    records(`solutions?$select=uniquename,friendlyname,_publisherid_value&$filter=${open}`),
    records('publishers?$select=customizationprefix'),
    client.userId(),
  ]);
  const prefixes = new Map(publishers.map((one) => [one.publisherid, one.customizationprefix]));
  const listed = solutions.flatMap((solution) => {
    const prefix = prefixes.get(solution._publisherid_value);
    if (typeof prefix !== 'string' || !/^\w+$/.test(prefix)) return [];
    const [id, uniqueName] = [String(solution.solutionid), String(solution.uniquename)];
    return { id, uniqueName, displayName: String(solution.friendlyname), prefix };
  });
  return {
    language: Number(organization?.languagecode),
    solutions: listed.sort((a, b) => a.displayName.localeCompare(b.displayName)),
    userId,
  };
}
