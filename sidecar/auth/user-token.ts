import type { AccountInfo, PublicClientApplication } from '@azure/msal-node';
import type { AccessToken } from '../../engine/dataverse/web-api/renewing-token.ts';
import { withHomeLock } from '../files/home.ts';
import { entraFault, SignInNeeded } from './entra-refusals.ts';
import { accessTokenOf, ANY_TENANT, msal, msalSettings, scopesOf, SHARED_CLIENT } from './entra.ts';
import { secretStore } from './secret-store.ts';
import { hostOf, saveUser, storedSignIn, type UserSignIn } from './sign-ins.ts';

interface Session {
  readonly user: UserSignIn;
  readonly application: PublicClientApplication;
  readonly account: AccountInfo;
}

export interface SilentOptions {
  /** Do not take the access token that MSAL has kept: Dataverse has refused it. */
  readonly forceRefresh?: boolean;
  /** Use the sign-in to this other address, whose refresh token serves the whole cloud. */
  readonly signedInTo?: string;
}

async function openSession(url: string): Promise<Session | undefined> {
  const { user } = await storedSignIn(url);
  const cache = user && (await secretStore.tokenCache(hostOf(url)));
  if (!user || !cache) return undefined;
  const { clientId = SHARED_CLIENT, tenant = ANY_TENANT } = user;
  const { PublicClientApplication } = await msal();
  const application = new PublicClientApplication(msalSettings({ url, clientId, tenant }));
  application.getTokenCache().deserialize(cache);
  const accounts = await application.getAllAccounts();
  const account = accounts.find(({ homeAccountId }) => homeAccountId === user.accountId);
  return account && { user, application, account };
}

/** The name of the user who is signed in. It asks no server. */
export async function signedInUser(url: string): Promise<string | undefined> {
  if (!(await storedSignIn(url)).user) return undefined;
  return (await withHomeLock(() => openSession(url)))?.account.username;
}

/** A token for the signed-in user, with no prompt. */
export function userToken(url: string, options: SilentOptions = {}): Promise<AccessToken> {
  const { forceRefresh, signedInTo = url } = options;
  // Renewing replaces the refresh token, so the cache is read and written under one lock.
  return withHomeLock(async () => {
    const session = await openSession(signedInTo);
    if (!session) throw new SignInNeeded(url, `Nobody is signed in to ${url}.`);
    const { application, account } = session;
    const result = await application
      .acquireTokenSilent({ account, scopes: scopesOf(url), forceRefresh })
      .catch(async (error: unknown) => {
        const fault = entraFault(error, url);
        if (fault.isTemporary) throw fault;
        if (forceRefresh) await dropAccessTokens(hostOf(signedInTo), application);
        throw new SignInNeeded(url, fault.message);
      });
    if (!result.fromCache) {
      await secretStore.saveTokenCache(hostOf(signedInTo), application.getTokenCache().serialize());
    }
    return accessTokenOf(result);
  });
}

/**
 * A token that Dataverse has refused would be handed out until it expires. The refresh token stays,
 * since a policy that blocks it on this network may allow it on the next.
 */
function dropAccessTokens(host: string, application: PublicClientApplication): Promise<void> {
  const cache = JSON.parse(application.getTokenCache().serialize()) as object;
  return secretStore.saveTokenCache(host, JSON.stringify({ ...cache, AccessToken: {} }));
}

/** Signs the user of one address in to another too. */
export async function copySignIn(from: string, to: string): Promise<void> {
  const session = await withHomeLock(() => openSession(from));
  if (!session) throw new SignInNeeded(from, `Nobody is signed in to ${from}.`);
  await saveUser(to, { ...session.user, cache: session.application.getTokenCache().serialize() });
}
