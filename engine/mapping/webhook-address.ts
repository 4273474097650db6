// A webhook's address is a secret, so a file may name a `${VARIABLE}` for all of it or a part.
import * as z from 'zod';
import { isPrivateAddress } from '../dataverse/address.ts';

const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

export const WEBHOOK_RULE =
  'must be an https address, or http on this machine, in which ${NAME} stands for a variable';

export const webhookAddress = z.string().refine(isWebhookAddress, { error: WEBHOOK_RULE });

export function variablesIn(address = ''): string[] {
  return [...address.matchAll(VARIABLE)].map(([, name]) => name as string);
}

export function fillVariables(address: string, valueOf: (name: string) => string): string {
  return address.replace(VARIABLE, (_, name: string) => valueOf(name));
}

/** Checks as much as can be known without the variables. */
export function isWebhookAddress(address: string): boolean {
  if (fillVariables(address, () => '').includes('${')) return false;
  const [start = '', ...rest] = address.split(VARIABLE);
  const hasWholeHost = rest.length === 0 || /\/\/.*[/?#]/.test(start);
  return hasWholeHost ? isPrivateAddress(start) : /^(https?:\/\/|$)/i.test(start);
}
