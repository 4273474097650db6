import { Refusal } from '../refusal.ts';

const DATAVERSE_HOST =
  /^[a-z0-9-]+(\.api)?\.(crm\d*\.dynamics\.com|crm\.microsoftdynamics\.us|crm\.appsplatform\.us|crm\.dynamics\.cn)$/;

export function isLoopback(url: URL): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/.test(url.hostname);
}

/** An environment in one of Microsoft's clouds. */
export function isDataverseHost(url: URL): boolean {
  return url.protocol === 'https:' && url.port === '' && DATAVERSE_HOST.test(url.hostname);
}

/** Whether what is sent there is encrypted or stays on this machine. */
export function isPrivateAddress(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const url = new URL(text);
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url));
}

/**
 * The origin of an address that may be given a token: a mapping can come from anyone. People paste
 * the address of an app or of the Web API, of which only the origin names the environment.
 */
export function trustedOrigin(address: string): string {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url && (isDataverseHost(url) || (isLoopback(url) && /^https?:$/.test(url.protocol)))) {
    return url.origin;
  }
  throw new Refusal(
    'MAPPING',
    `${url?.host ? url.origin : 'That address'} is not a Dataverse environment, so no token is sent there. Give an address such as https://org.crm.dynamics.com.`,
  );
}
