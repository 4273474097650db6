import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { hasCode } from './error-code.ts';

export interface Tls {
  readonly cert: string;
  readonly key: string;
}

export interface ListenOptions {
  /** 0 for any free one. */
  readonly port: number;
  readonly tls?: Tls;
  /** What the user can do when the port is taken. */
  readonly ifBusy: string;
}

export interface Listening {
  readonly port: number;
  close(): Promise<void>;
}

export class PortUnavailable extends Error {
  override readonly name = 'PortUnavailable';
}

/** Throws a failure to listen again, in plain words. Windows reserves ports for Hyper-V and WSL. */
export function explainPort(port: number, ifBusy: string): (error: unknown) => never {
  return (error) => {
    if (hasCode(error, 'EADDRINUSE'))
      throw new PortUnavailable(`Port ${port} is in use. ${ifBusy}`);
    if (hasCode(error, 'EACCES')) throw new PortUnavailable(`Port ${port} is reserved. ${ifBusy}`);
    throw error;
  };
}

/** Serves on 127.0.0.1 alone, so that no other machine can connect. */
export async function listen(
  { fetch }: Pick<Hono, 'fetch'>,
  { port, tls, ifBusy }: ListenOptions,
): Promise<Listening> {
  const answer = getRequestListener(fetch);
  const server = tls ? https.createServer(tls) : http.createServer();
  server.on('request', (request: http.IncomingMessage, response: http.ServerResponse) => {
    void answer(request, response);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch(explainPort(port, ifBusy));
  return {
    port: (server.address() as AddressInfo).port,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        // A reply that is being written gets a moment to leave.
        setTimeout(() => server.closeAllConnections(), 200).unref();
      }),
  };
}
