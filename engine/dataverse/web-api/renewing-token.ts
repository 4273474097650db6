import { systemClock, type Clock } from '../../clock.ts';
import { DataverseError } from '../dataverse-error.ts';
import type { TokenSource } from './web-api-gateway.ts';

export interface AccessToken {
  readonly accessToken: string;
  /** On the clock; absent when it is not known. */
  readonly expiresAt?: number;
}

const RENEW_EARLY_MS = 4 * 60_000;
const RETRY_MS = 20_000;

/**
 * Keeps one token in memory, and renews it before it expires or once Dataverse has refused it.
 * Requests that need a new one at the same moment share one renewal.
 */
export function renewingToken(
  acquire: (refused: boolean) => Promise<AccessToken>,
  clock: Clock = systemClock,
): TokenSource {
  let held: (AccessToken & { renewAt: number }) | undefined;
  let renewal: Promise<string> | undefined;

  async function renew(refused: boolean): Promise<string> {
    try {
      const token = await acquire(refused);
      const { expiresAt = Infinity } = token;
      const early = Math.min(RENEW_EARLY_MS, (expiresAt - clock.now()) / 2);
      held = { ...token, renewAt: expiresAt - early };
    } catch (error) {
      // An outage of the sign-in service need not stop a run whose token is still good.
      const outage = error instanceof DataverseError && error.isTemporary;
      if (!outage || refused || !held || clock.now() >= (held.expiresAt ?? 0)) throw error;
      held.renewAt = Math.min(clock.now() + RETRY_MS, held.expiresAt ?? 0);
    }
    return held.accessToken;
  }

  return (rejected) => {
    const refused = held !== undefined && held.accessToken === rejected;
    if (held && !refused && clock.now() < held.renewAt) return Promise.resolve(held.accessToken);
    return (renewal ??= renew(refused).finally(() => (renewal = undefined)));
  };
}
