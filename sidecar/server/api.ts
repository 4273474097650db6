import { Hono, type Context } from 'hono';
import * as z from 'zod';
import { isPrivateAddress, trustedOrigin } from '../../engine/dataverse/address.ts';
import { Refusal } from '../../engine/refusal.ts';
import { API_VERSION, type SidecarInfo } from '../../engine/sidecar-api.ts';
import manifest from '../../package.json';
import { clouds } from '../auth/clouds.ts';
import { discoverEnvironments } from '../auth/discovery.ts';
import { readProfiles, removeProfile, saveProfile } from '../auth/profiles.ts';
import { notify } from '../jobs/webhook.ts';
import { saveDownload } from './downloads.ts';
import { hasSecret, refuse } from './guards.ts';
import type { Sessions } from './sessions.ts';

const environment = z.object({ environmentUrl: z.string().transform(trustedOrigin) });

async function bodyOf<Schema extends z.ZodType>(
  c: Context,
  schema: Schema,
): Promise<z.output<Schema>> {
  const body = schema.safeParse(await c.req.json().catch(() => undefined));
  if (body.success) return body.data;
  throw new Refusal('USAGE', `The body is not as expected. ${z.prettifyError(body.error)}`);
}

/** The routes below `/api`. None gives out a refresh token or a secret. */
export function api(sessions: Sessions, secret: string, sandbox: string | undefined): Hono {
  const profiles = async (c: Context): Promise<Response> =>
    c.json({ profiles: [...(await readProfiles())].map(([name, url]) => ({ name, url })) });

  return new Hono()
    .get('/version', async (c) =>
      c.json({
        apiVersion: API_VERSION,
        version: manifest.version,
        authorized: await hasSecret(c, secret),
        clouds: clouds().map(({ name, discovery }) => ({ name, url: discovery })),
        sandbox,
      } satisfies SidecarInfo),
    )
    .post('/token', async (c) => {
      const body = await bodyOf(c, environment.extend({ refused: z.boolean().optional() }));
      return c.json(await sessions.token(body.environmentUrl, body.refused));
    })
    .all('/token', (c) => refuse(c, 405, 'USAGE', 'A token is given only to a JSON POST.'))
    .post('/session', async (c) => {
      const { environmentUrl } = await bodyOf(c, environment);
      return c.json(await sessions.status(environmentUrl));
    })
    .post('/sign-in', async (c) => {
      const flow = z.enum(['browser', 'device-code']).optional();
      const body = await bodyOf(c, environment.extend({ flow }));
      await sessions.signIn(body.environmentUrl, body.flow);
      return c.json(await sessions.status(body.environmentUrl));
    })
    .post('/sign-in/cancel', async (c) => {
      const { environmentUrl } = await bodyOf(c, environment);
      await sessions.cancel();
      return c.json(await sessions.status(environmentUrl));
    })
    .post('/sign-out', async (c) => {
      const { environmentUrl } = await bodyOf(c, environment);
      await sessions.signOut(environmentUrl);
      return c.json(await sessions.status(environmentUrl));
    })
    .post('/environments', async (c) => {
      const { cloud: url } = await bodyOf(c, z.object({ cloud: z.string().optional() }));
      const cloud = clouds().find(({ discovery }) => discovery === (url ?? discovery));
      if (!cloud) throw new Refusal('USAGE', 'There is no such cloud.');
      return c.json({ environments: await discoverEnvironments(cloud) });
    })
    .post('/notify', async (c) => {
      const address = z.string().refine(isPrivateAddress);
      const { url, text } = await bodyOf(c, z.object({ url: address, text: z.string() }));
      return c.json({ warning: await notify(url, text) });
    })
    .put('/downloads/:name', async (c) =>
      c.json({
        path: await saveDownload(c.req.param('name'), new Uint8Array(await c.req.arrayBuffer())),
      }),
    )
    .get('/profiles', profiles)
    .post('/profiles', async (c) => {
      const { name, url } = await bodyOf(c, z.object({ name: z.string(), url: z.string() }));
      await saveProfile(name, url);
      return profiles(c);
    })
    .delete('/profiles/:name', async (c) => {
      await removeProfile(c.req.param('name'));
      return profiles(c);
    })
    .all('*', (c) => refuse(c, 404, 'USAGE', 'There is no such route.'));
}
