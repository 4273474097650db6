import { X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createSecureContext } from 'node:tls';
import { Refusal } from '../../engine/refusal.ts';
import { secretStore } from '../auth/secret-store.ts';
import { homePath, readHomeFile, withHomeLock, writeHomeFile } from '../files/home.ts';
import type { Tls } from '../system/listen.ts';

const FILES = { cert: 'localhost.crt', key: 'localhost.key' };
const DAY_MS = 86_400_000;
/** macOS refuses a certificate that lasts longer than 825 days. */
const LIFE_DAYS = 820;
const RENEW_DAYS = 7;

/** This user's certificate for localhost. `isNew` when it has yet to be trusted. */
export function localCertificate(): Promise<Tls & { isNew: boolean }> {
  return withHomeLock(async () => {
    const cert = (await readHomeFile(FILES.cert))?.toString();
    const key = (await secretStore.read(FILES.key))?.toString();
    if (cert && key && isUsable({ cert, key })) return { cert, key, isNew: false };
    const made = await makeCertificate();
    await secretStore.write(FILES.key, made.key);
    await writeHomeFile(FILES.cert, made.cert);
    return { ...made, isNew: true };
  });
}

function isUsable(tls: Tls): boolean {
  try {
    createSecureContext(tls);
    return Date.parse(new X509Certificate(tls.cert).validTo) > Date.now() + RENEW_DAYS * DAY_MS;
  } catch {
    return false;
  }
}

/** It is no authority, so trusting it lets its key vouch for localhost and nothing else. */
export async function makeCertificate(): Promise<Tls> {
  const { generate } = await import('selfsigned');
  const names = [
    { type: 2, value: 'localhost' },
    { type: 7, ip: '127.0.0.1' },
  ] as const;
  const made = await generate([{ name: 'commonName', value: 'dvload on localhost' }], {
    keySize: 2048,
    algorithm: 'sha256',
    notBeforeDate: new Date(Date.now() - DAY_MS),
    notAfterDate: new Date(Date.now() + LIFE_DAYS * DAY_MS),
    extensions: [
      { name: 'basicConstraints', cA: false, critical: true },
      { name: 'extKeyUsage', serverAuth: true },
      { name: 'subjectAltName', altNames: [...names] },
    ],
  });
  return { cert: made.cert, key: made.private };
}

export async function givenCertificate(certFile: string, keyFile: string): Promise<Tls> {
  try {
    const tls = { cert: await readFile(certFile, 'utf8'), key: await readFile(keyFile, 'utf8') };
    createSecureContext(tls);
    return tls;
  } catch (error) {
    throw new Refusal(
      'USAGE',
      `--cert and --key must name a PEM certificate and its key (${(error as Error).message}).`,
    );
  }
}

/** The command that makes this user's browsers, and Excel, trust the local certificate. */
export function trustCommand(): string {
  const file = `"${homePath(FILES.cert)}"`;
  if (process.platform === 'win32') return `certutil -user -addstore Root ${file}`;
  if (process.platform === 'darwin')
    return `security add-trusted-cert -r trustRoot -p ssl -k "$HOME/Library/Keychains/login.keychain-db" ${file}`;
  return `certutil -d "sql:$HOME/.pki/nssdb" -A -t P,, -n dvload -i ${file}`;
}
