import { trustedOrigin } from '../../engine/dataverse/address.ts';
import type { Environment } from '../../engine/dataverse/client.ts';
import { renewingToken } from '../../engine/dataverse/renewing-token.ts';
import { webApiEnvironment } from '../../engine/dataverse/web-api-gateway.ts';
import { SignInNeeded } from './entra-refusals.ts';
import { identityFor, tokenFor, type Identity } from './tokens.ts';

export interface EnvironmentOptions {
  /** Act as the signed-in user, though an application is stored. */
  readonly user?: boolean;
  /** Has a person sign in. Without it, a missing sign-in is an error that names the command. */
  readonly signIn?: (url: string) => Promise<void>;
}

/** An environment whose requests carry the token of whoever is signed in to it. */
export function openEnvironment(address: string, options: EnvironmentOptions = {}): Environment {
  const url = trustedOrigin(address);
  // Settled by the first token, so that a run neither changes hands nor prompts halfway.
  let identity: Identity | undefined;
  const token = renewingToken(async (refused) => {
    if (identity) return tokenFor(url, identity, refused);
    let first = await identityFor(url, options.user);
    const acquired = await tokenFor(url, first).catch(async (error: unknown) => {
      if (!(error instanceof SignInNeeded) || !options.signIn) throw error;
      await options.signIn(url);
      first = { kind: 'user' };
      return tokenFor(url, first);
    });
    identity = first;
    return acquired;
  });
  return webApiEnvironment(url, token);
}
