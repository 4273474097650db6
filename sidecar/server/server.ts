import { Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { except } from 'hono/combine';
import { DataverseError } from '../../engine/dataverse/dataverse-error.ts';
import { linkWithSecret } from '../../engine/sidecar-api.ts';
import { describeFailure } from '../failure.ts';
import { listen, type ListenOptions } from '../system/listen.ts';
import { api } from './api.ts';
import { onlyJsonPosts, onlyLocalNames, onlyOwnPages, onlyWithSecret, refuse } from './guards.ts';
import { pagePolicy } from './page-policy.ts';
import { sidecarSecret } from './secret.ts';
import { Sessions, type Sandbox } from './sessions.ts';
import { serveWebRoot, type WebRoot } from './web-root.ts';

export interface SidecarOptions extends ListenOptions {
  readonly webRoot: WebRoot;
  /** A sandbox whose token the pages may have. */
  readonly sandbox?: Sandbox;
}

export interface RunningSidecar {
  /** Opens the UI, and hands it the secret. */
  readonly link: string;
  close(): Promise<void>;
}

const BODY_LIMITS = {
  json: { maxSize: 64 * 1024, message: 'The body is too large.' },
  download: {
    maxSize: 512 * 1024 * 1024,
    message: 'The file is over the 512 MB that the pane can save. Use the app or the command line.',
  },
};

const limitBody: MiddlewareHandler = (c, next) => {
  const { maxSize, message } =
    BODY_LIMITS[c.req.path.startsWith('/api/downloads/') ? 'download' : 'json'];
  return bodyLimit({ maxSize, onError: () => refuse(c, 413, 'USAGE', message) })(c, next);
};

/** Serves the UI, and gives access tokens to whoever has this user's secret. */
export async function startSidecar(options: SidecarOptions): Promise<RunningSidecar> {
  const scheme = options.tls ? 'https' : 'http';
  const secret = await sidecarSecret();
  const sessions = new Sessions(options.sandbox);
  const app = new Hono()
    .use(pagePolicy, onlyLocalNames)
    .use('/api/*', onlyOwnPages(scheme), onlyJsonPosts, async (c, next) => {
      await next();
      c.header('Cache-Control', 'no-store');
    })
    // From the version, a page without the secret learns that it lacks it, or is out of date.
    .use('/api/*', except('/api/version', onlyWithSecret(secret)))
    .use(limitBody)
    .route('/api', api(sessions, secret, options.sandbox?.url))
    .get('*', serveWebRoot(options.webRoot))
    .onError((error, c) => {
      const { code, message, exitCode } = describeFailure(error);
      if (exitCode === 2) return refuse(c, 400, code, message);
      if (!(error instanceof DataverseError)) return refuse(c, 500, code, message);
      return refuse(c, code === 'SIGN_IN' ? 401 : 502, code, message);
    });
  const server = await listen(app, options);
  return {
    link: linkWithSecret(`${scheme}://localhost:${server.port}`, secret),
    close: () => sessions.cancel().then(() => server.close()),
  };
}
