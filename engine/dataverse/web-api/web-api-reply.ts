import { classifyFault, DataverseError } from '../dataverse-error.ts';
import type { Json } from '../gateway.ts';
import { parseExactly } from './exact-json.ts';

/** An HTTP reply, on its own or as one part of a batch. */
export interface Reply {
  readonly status: number;
  readonly headers: Headers;
  readonly text: string;
}

export function succeeded(reply: Reply): boolean {
  return reply.status >= 200 && reply.status < 300;
}

/** The reply's JSON, or the error that it stands for. */
export function readReply(reply: Reply, now: number): Json | DataverseError {
  if (!succeeded(reply)) return replyError(reply, now);
  try {
    return parseExactly(reply.text) as Json;
  } catch {
    return new DataverseError('unanswered', 'The reply was not JSON.', {
      httpStatus: reply.status,
    });
  }
}

/** The body of a failed reply: JSON where it is that, else the start of its text. */
export function errorBody(reply: Reply): unknown {
  try {
    return JSON.parse(reply.text);
  } catch {
    return reply.text.slice(0, 500);
  }
}

export function replyError(reply: Reply, now: number): DataverseError {
  const { error } = (errorBody(reply) ?? {}) as { error?: { code?: unknown; message?: unknown } };
  const message = typeof error?.message === 'string' ? error.message : `HTTP ${reply.status}`;
  return classifyFault(
    message,
    {
      code: typeof error?.code === 'string' && error.code ? error.code.toLowerCase() : undefined,
      httpStatus: reply.status,
      retryAfterMs: retryAfter(reply.headers.get('Retry-After'), now),
    },
    !error,
  );
}

/** The header holds seconds or a date. */
function retryAfter(header: string | null, now: number): number | undefined {
  if (!header) return undefined;
  const ms = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
