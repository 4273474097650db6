import * as z from 'zod';
import { trustedOrigin } from '../../engine/dataverse/address.ts';
import { Refusal } from '../../engine/refusal.ts';
import { nearestHint, quote } from '../../engine/wording.ts';
import { parseHomeJson, readHomeFile, withHomeLock, writeHomeFile } from '../files/home.ts';

const FILE = 'profiles.json';

/** Environments' addresses by the names that the user gave them. */
export async function readProfiles(): Promise<Map<string, string>> {
  const bytes = await readHomeFile(FILE);
  const remedy = 'It must be a JSON object of names and addresses: look for a stray comma.';
  const stored = bytes ? parseHomeJson(FILE, bytes, z.record(z.string(), z.string()), remedy) : {};
  return new Map(Object.entries(stored));
}

export async function profileAddress(name: string): Promise<string> {
  const profiles = await readProfiles();
  const address = profiles.get(name);
  if (address === undefined) throw noSuchProfile(name, profiles);
  return address;
}

/** Adds a profile, or gives one a new address. Resolves to the address as it is stored. */
export async function saveProfile(name: string, address: string): Promise<string> {
  if (!/^[\p{L}\p{N}][^\p{Cc}]{0,99}$/u.test(name)) {
    throw new Refusal('USAGE', "A profile's name starts with a letter or a digit, and is short.");
  }
  const url = trustedOrigin(address);
  await changeProfiles((profiles) => profiles.set(name, url));
  return url;
}

export function removeProfile(name: string): Promise<void> {
  return changeProfiles((profiles) => {
    if (!profiles.delete(name)) throw noSuchProfile(name, profiles);
  });
}

function changeProfiles(change: (profiles: Map<string, string>) => void): Promise<void> {
  return withHomeLock(async () => {
    const profiles = await readProfiles();
    change(profiles);
    await writeHomeFile(FILE, `${JSON.stringify(Object.fromEntries(profiles), null, 2)}\n`);
  });
}

function noSuchProfile(name: string, profiles: ReadonlyMap<string, string>): Refusal {
  const hint = nearestHint(name, profiles.keys());
  return new Refusal(
    'USAGE',
    `There is no profile ${quote(name)}.${hint} Add one with: dvload profile add <name> <url>`,
  );
}
