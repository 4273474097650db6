// What the sidecar's `/api` and its pages agree on. A page may be older than the sidecar.

/** Raised only when a page that was built for the version before would stop working. */
export const API_VERSION = 2;

/** The Excel add-in's manifest names this port. */
export const DEFAULT_PORT = 44321;

/** The form of the user's secret, which is sent as `Authorization: Bearer <secret>`. */
export const SECRET_PATTERN = '[0-9a-f]{64}';

/** Hands the secret to the page. A browser puts a fragment in no request, and in no `Referer`. */
export function linkWithSecret(origin: string, secret: string): string {
  return `${origin}/#secret=${secret}`;
}

export interface NamedAddress {
  readonly name: string;
  readonly url: string;
}

export interface SidecarInfo {
  readonly apiVersion: number;
  readonly version: string;
  /** Whether the request had the secret, without which every other route refuses. */
  readonly authorized: boolean;
  /** Each cloud's Global Discovery, the usual one first. It is signed in to like an environment. */
  readonly clouds: readonly NamedAddress[];
  /** The address of the sandbox that `dvload demo` started. */
  readonly sandbox?: string;
}

/** Where the user has to go to sign in and, for a device code, what to type there. */
export interface Prompt {
  readonly url: string;
  readonly code?: string;
}

export type Session =
  /** `user` is absent for a token that the sidecar was handed. */
  | { readonly state: 'signed-in'; readonly user?: string }
  | { readonly state: 'signing-in'; readonly prompt: Prompt }
  /** `error` says why the latest sign-in failed. */
  | { readonly state: 'signed-out'; readonly error?: string };
