import { trustedOrigin } from '../../engine/dataverse/address.ts';
import type { Environment } from '../../engine/dataverse/client.ts';
import type { Pacer } from '../../engine/dataverse/pacer.ts';
import { renewingToken } from '../../engine/dataverse/web-api/renewing-token.ts';
import { webApiEnvironment } from '../../engine/dataverse/web-api/web-api-gateway.ts';
import { Refusal } from '../../engine/refusal.ts';
import { SignInNeeded } from './entra-refusals.ts';
import { profileAddress } from './profiles.ts';
import { identityFor, tokenFor, type Identity } from './tokens.ts';

export interface EnvironmentOptions {
  /** Act as the signed-in user, though an application is stored. */
  readonly user?: boolean;
  /** Has a person sign in. Without it, a missing sign-in is an error that names the command. */
  readonly signIn?: (url: string) => Promise<void>;
}

/** By address: a plan's steps and an assistant's calls run side by side, and count together. */
const pacers = new Map<string, Pacer>();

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
  const environment = webApiEnvironment(url, token);
  const pacer = pacers.get(url) ?? environment.pacer;
  pacers.set(url, pacer);
  return { ...environment, pacer };
}

export interface EnvironmentChoice {
  readonly env?: string;
  readonly profile?: string;
  readonly user?: boolean;
  readonly nonInteractive?: boolean;
}

/** The origin that the options name, or else the mapping's. */
export async function chosenAddress(
  { env, profile }: EnvironmentChoice,
  ofMapping?: string,
): Promise<string> {
  const chosen = profile === undefined ? (env ?? ofMapping) : await profileAddress(profile);
  if (chosen !== undefined) return trustedOrigin(chosen);
  throw new Refusal('USAGE', 'Name the environment with --env <url> or --profile <name>.');
}
