import { randomBytes } from 'node:crypto';
import { SECRET_PATTERN } from '../../engine/sidecar-api.ts';
import { secretStore } from '../auth/secret-store.ts';
import { DamagedFile, withHomeLock } from '../files/home.ts';

const FILE = 'sidecar.secret';

/** What this user's pages and scripts show to the sidecar. It is made once, since pages keep it. */
export function sidecarSecret(store = secretStore): Promise<string> {
  return withHomeLock(async () => {
    const stored = (await store.read(FILE))?.toString().trim();
    if (stored === undefined) {
      const made = randomBytes(32).toString('hex');
      await store.write(FILE, made);
      return made;
    }
    if (new RegExp(`^${SECRET_PATTERN}$`).test(stored)) return stored;
    throw new DamagedFile(FILE, 'Delete it, and dvload makes a new secret.');
  });
}
