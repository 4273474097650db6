import { isLoopback } from './address.ts';

/** Which environment something is in. */
export interface EnvironmentId {
  readonly environmentUrl: string;
  /** Absent in what 1.0.0 stored. */
  readonly organizationId?: string;
}

/** An address can be one of several, and can be given to another environment. */
export function isSameEnvironment(a: EnvironmentId, b: EnvironmentId): boolean {
  if (a.organizationId && b.organizationId) return a.organizationId === b.organizationId;
  return isSameAddress(a.environmentUrl, b.environmentUrl);
}

export function isSameAddress(a: string, b: string): boolean {
  return canonical(a) === canonical(b);
}

/** An environment has an address with `api` in it, and this machine has several names. */
function canonical(url: string): string {
  const address = new URL(url);
  return isLoopback(address) ? `localhost:${address.port}` : address.host.replace('.api.', '.');
}
