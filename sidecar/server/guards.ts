import type { HttpBindings } from '@hono/node-server';
import type { Context, MiddlewareHandler } from 'hono';
import { timingSafeEqual } from 'hono/utils/buffer';
import type { ContentfulStatusCode } from 'hono/utils/http-status';

export function refuse(
  c: Context,
  status: ContentfulStatusCode,
  code: string,
  message: string,
): Response {
  return c.json({ error: { code, message } }, status);
}

/** A web site can point a name of its own at 127.0.0.1, and would then be our origin. */
export const onlyLocalNames: MiddlewareHandler = async (c, next) => {
  const { localPort } = (c.env as HttpBindings).incoming.socket;
  const host = c.req.header('Host')?.toLowerCase();
  if (host === `localhost:${localPort}` || host === `127.0.0.1:${localPort}`) return next();
  return refuse(c, 403, 'HOST', `dvload answers only as localhost:${localPort}.`);
};

/** Browsers say where a request comes from, and no page can make them say otherwise. */
export function onlyOwnPages(scheme: 'http' | 'https'): MiddlewareHandler {
  return async (c, next) => {
    const origin = c.req.header('Origin');
    const site = c.req.header('Sec-Fetch-Site') ?? 'none';
    const own =
      origin === undefined
        ? c.req.method === 'GET'
        : origin === `${scheme}://${c.req.header('Host')?.toLowerCase()}`;
    if (own && (site === 'same-origin' || site === 'none')) return next();
    return refuse(c, 403, 'ORIGIN', "Only dvload's own pages may call this.");
  };
}

export function hasSecret(c: Context, secret: string): Promise<boolean> {
  const [, given = ''] = /^Bearer +(\S+)$/i.exec(c.req.header('Authorization') ?? '') ?? [];
  return timingSafeEqual(given, secret);
}

/** Any program, of any user, can send the headers of a page. 401 would mean "sign in". */
export function onlyWithSecret(secret: string): MiddlewareHandler {
  const advice = 'Send the header "Authorization: Bearer <secret>". "dvload secret" prints it.';
  return async (c, next) =>
    (await hasSecret(c, secret))
      ? next()
      : refuse(c, 403, 'SECRET', `The sidecar's secret is missing or wrong. ${advice}`);
}

/** A form on any site can post plain text, but JSON needs a permission that we never give. */
export const onlyJsonPosts: MiddlewareHandler = async (c, next) => {
  const isJson = /^application\/json\s*(;|$)/i.test(c.req.header('Content-Type') ?? '');
  if (c.req.method !== 'POST' || isJson) return next();
  return refuse(c, 415, 'USAGE', 'The body must be JSON.');
};
