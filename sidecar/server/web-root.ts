import type { Handler } from 'hono';
import { getMimeType } from 'hono/utils/mime';
import { existsSync } from 'node:fs';
import { readFile, realpath } from 'node:fs/promises';
import path from 'node:path';
import { getAsset, isSea } from 'node:sea';
import { Refusal } from '../../engine/refusal.ts';
import { homePath } from '../files/home.ts';

/** Gives one of the UI's files by its path in a URL, and rejects when there is none. */
export type WebRoot = (wanted: string) => Promise<Uint8Array>;

/** The folder that is named, else the UI that the build put inside or beside the program. */
export function findWebRoot(given = process.env.DVLOAD_WEB_ROOT): WebRoot {
  if (!given && isSea()) {
    return (wanted) => new Promise((resolve) => resolve(new Uint8Array(getAsset(wanted))));
  }
  const root = path.resolve(given || path.join(__dirname, 'web'));
  if (existsSync(root)) return (wanted) => readBelow(root, wanted);
  throw new Refusal('USAGE', `The UI's folder ${root} does not exist. Name it with --web-root.`);
}

export function serveWebRoot(read: WebRoot): Handler {
  return async (c) => {
    const wanted = c.req.path.endsWith('/') ? `${c.req.path}index.html` : c.req.path;
    const bytes = await read(wanted).catch(() => undefined);
    if (!bytes) return c.text('Not found.', 404);
    return c.body(new Uint8Array(bytes), 200, {
      'Content-Type': getMimeType(wanted) ?? 'application/octet-stream',
      'Cache-Control': 'no-cache',
    });
  };
}

/** Reads no file that is hidden or among the secrets, or that `..` or a link would lead to outside the root. */
async function readBelow(root: string, wanted: string): Promise<Buffer> {
  const [folder, file] = await Promise.all([realpath(root), realpath(path.join(root, wanted))]);
  const steps = path.relative(folder, file);
  // `..` starts with a dot, as hidden files do.
  const hidden = steps.split(path.sep).some((step) => step.startsWith('.'));
  const inHome = path.dirname(file) === (await realpath(homePath()).catch(() => undefined));
  if (hidden || inHome || path.isAbsolute(steps))
    throw new Error(`${wanted} is not in the web root.`);
  return readFile(file);
}
