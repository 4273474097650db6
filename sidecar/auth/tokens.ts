import { DataverseError } from '../../engine/dataverse/dataverse-error.ts';
import type { AccessToken } from '../../engine/dataverse/web-api/renewing-token.ts';
import { appToken } from './app-token.ts';
import { cloudOf } from './clouds.ts';
import { SignInNeeded } from './entra-refusals.ts';
import { storedSignIn, type AppCredentials } from './sign-ins.ts';
import { userToken } from './user-token.ts';

/** Whom dvload acts as in an environment. */
export type Identity =
  | { readonly kind: 'token'; readonly accessToken: string }
  | { readonly kind: 'app'; readonly app: AppCredentials }
  | { readonly kind: 'user' | 'none' };

/** A token that was handed over wins, then an application unless `asUser`, then the user. */
export async function identityFor(url: string, asUser = false): Promise<Identity> {
  const accessToken = process.env.DVLOAD_ACCESS_TOKEN?.trim();
  if (accessToken) return { kind: 'token', accessToken };
  const { app, user } = await storedSignIn(url);
  if (app && !asUser) return { kind: 'app', app };
  return { kind: user ? 'user' : 'none' };
}

/** Never prompts. */
export async function tokenFor(
  url: string,
  identity: Identity,
  forceRefresh = false,
): Promise<AccessToken> {
  switch (identity.kind) {
    case 'token':
      return { accessToken: identity.accessToken };
    case 'app':
      return appToken(url, identity.app);
    case 'user':
      return userToken(url, { forceRefresh });
    case 'none':
      if (cloudOf(url)) throw new SignInNeeded(url, `Nobody is signed in to ${url}.`);
      throw new DataverseError(
        'unauthorized',
        `There is no token for ${url}. Put a sandbox's token in DVLOAD_ACCESS_TOKEN; for a real environment, run "dvload login".`,
      );
  }
}
