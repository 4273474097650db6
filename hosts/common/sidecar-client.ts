import { isLoopback } from '../../engine/dataverse/address.ts';
import type { Environment } from '../../engine/dataverse/client.ts';
import { DataverseError } from '../../engine/dataverse/dataverse-error.ts';
import { renewingToken, type AccessToken } from '../../engine/dataverse/web-api/renewing-token.ts';
import {
  webApiEnvironment,
  type TokenSource,
} from '../../engine/dataverse/web-api/web-api-gateway.ts';
import {
  API_VERSION,
  type NamedAddress,
  type Session,
  type SidecarInfo,
} from '../../engine/sidecar-api.ts';
import type { Accounts, NamedBlob } from '../../ui/host.ts';
import { keepSecret, keptSecret, offeredSecret, removeFromAddress } from './sidecar-secret.ts';

const WATCH_MS = 3000;
const OUTDATED =
  'This page and the dvload program are different versions. Reload the page, and take its update.';
const NO_NETWORK = 'This device is offline, so Dataverse cannot be reached.';
const NO_SECRET = "This page lacks dvload's secret";

/** What a host's user should run, as whole sentences. */
export interface Advice {
  readonly toStart: string;
  readonly toGetSecret: string;
}

/** The `dvload` program that served this page: its tokens, its sign-ins, and whether it is there. */
export class SidecarClient {
  /** Absent while it does not answer. */
  info: SidecarInfo | undefined;
  /** The one that the sidecar last accepted. */
  #secret: string | undefined;
  readonly #advice: Advice;
  readonly #changed: () => void;
  readonly #environments = new Map<string, Environment>();
  /** In memory alone, and dropped when whoever is signed in may have changed. */
  readonly #tokens = new Map<string, TokenSource>();

  constructor(advice: Advice, changed: () => void) {
    this.#advice = advice;
    this.#changed = changed;
  }

  /** Resolves after the first look, and goes on looking. */
  async watch(): Promise<void> {
    const look = async (): Promise<void> => {
      const before = JSON.stringify(this.info);
      this.info = await this.#introduce().catch(() => undefined);
      if (JSON.stringify(this.info) === before) return;
      this.#tokens.clear();
      this.#changed();
    };
    for (const event of ['online', 'offline']) addEventListener(event, this.#changed);
    // A link that is pasted into an open page does not reload it.
    addEventListener('hashchange', () => void look());
    setInterval(() => void look(), WATCH_MS);
    await look();
  }

  /** A link's secret is kept only if it works, so that an old or a false link takes nothing away. */
  async #introduce(): Promise<SidecarInfo> {
    const offered = offeredSecret();
    const secret = offered ?? keptSecret() ?? this.#secret;
    const info = await this.#call<SidecarInfo>('GET', 'version', undefined, secret);
    if (info.authorized) this.#secret = secret;
    if (offered === undefined) return info;
    if (info.authorized) {
      keepSecret(offered);
      return info;
    }
    removeFromAddress(offered);
    return this.#introduce();
  }

  outage(url?: string): string | undefined {
    if (!this.info)
      return `The dvload program is not running, so Dataverse cannot be reached. ${this.#advice.toStart}`;
    if (this.info.apiVersion !== API_VERSION) return OUTDATED;
    if (!this.info.authorized)
      return `${NO_SECRET}, so Dataverse cannot be reached. ${this.#advice.toGetSecret}`;
    return navigator.onLine || !url || isLoopback(new URL(url)) ? undefined : NO_NETWORK;
  }

  connect(url: string): Environment {
    const acquire = (refused: boolean): Promise<AccessToken> =>
      this.#call('POST', 'token', { environmentUrl: url, refused });
    const token: TokenSource = (rejected) => {
      const source = this.#tokens.get(url) ?? renewingToken(acquire);
      this.#tokens.set(url, source);
      return source(rejected);
    };
    const environment = this.#environments.get(url) ?? webApiEnvironment(url, token);
    this.#environments.set(url, environment);
    return environment;
  }

  async notify(url: string, text: string): Promise<string | undefined> {
    return (await this.#call<{ warning?: string }>('POST', 'notify', { url, text })).warning;
  }

  /** Gives the path of the file. */
  async saveDownload({ name, blob }: NamedBlob): Promise<string> {
    return (
      await this.#call<{ path: string }>('PUT', `downloads/${encodeURIComponent(name)}`, blob)
    ).path;
  }

  readonly accounts: Accounts = {
    profiles: async () =>
      (await this.#call<{ profiles: NamedAddress[] }>('GET', 'profiles')).profiles,
    saveProfile: (profile) => this.#call('POST', 'profiles', profile),
    removeProfile: (name) => this.#call('DELETE', `profiles/${encodeURIComponent(name)}`),
    clouds: () => Promise.resolve(this.info?.clouds ?? []),
    discover: (cloud) =>
      this.#call<{ environments: NamedAddress[] }>('POST', 'environments', { cloud }).then(
        ({ environments }) => environments,
        (error: DataverseError) =>
          error.kind === 'unauthorized' ? undefined : Promise.reject(error),
      ),
    session: (url) => this.#session('session', url),
    signIn: (url) => this.#session('sign-in', url),
    cancelSignIn: (url) => this.#session('sign-in/cancel', url),
    signOut: (url) => this.#session('sign-out', url),
  };

  #session(route: string, environmentUrl: string): Promise<Session> {
    this.#tokens.delete(environmentUrl);
    return this.#call('POST', route, { environmentUrl });
  }

  async #call<Reply>(
    method: string,
    route: string,
    body?: object,
    secret = this.#secret,
  ): Promise<Reply> {
    const unreachable = (): never => {
      throw new DataverseError(
        'unreachable',
        `The dvload program does not answer. ${this.#advice.toStart}`,
      );
    };
    const isJson = body !== undefined && !(body instanceof Blob);
    const reply = await fetch(`/api/${route}`, {
      method,
      headers: {
        ...(secret && { Authorization: `Bearer ${secret}` }),
        ...(isJson && { 'Content-Type': 'application/json' }),
      },
      body: isJson ? JSON.stringify(body) : body,
    }).catch(unreachable);
    const json = (await reply.json().catch(unreachable)) as Reply & {
      error?: { code: string; message: string };
    };
    if (reply.ok) return json;
    if (json.error?.code === 'SECRET') {
      throw new DataverseError('unreachable', `${NO_SECRET}. ${this.#advice.toGetSecret}`);
    }
    const kind =
      reply.status === 401 ? 'unauthorized' : reply.status === 502 ? 'unreachable' : 'refused';
    throw new DataverseError(kind, json.error?.message ?? `HTTP ${reply.status}`);
  }
}
