import type { AuthenticationResult, PublicClientApplication } from '@azure/msal-node';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { listen } from '../system/listen.ts';

const NOT_OURS = 'This is not the answer to the sign-in that dvload is waiting for.';

/**
 * Signs in through a browser, with PKCE. MSAL's own listener can neither time out nor be
 * cancelled, and moves to another port when the pinned one is busy.
 */
export async function signInWithBrowser(
  application: PublicClientApplication,
  scopes: string[],
  show: (url: string) => void,
  signal: AbortSignal,
): Promise<AuthenticationResult> {
  const [state, codeVerifier] = [randomText(), randomText()];
  const answers = new EventTarget();
  const page = new Hono().post('/', bodyLimit({ maxSize: 64 * 1024 }), async (c) => {
    const form = new URLSearchParams(await c.req.text());
    // Any web page can post here, and must not be able to end the sign-in.
    if (form.get('state') !== state) return c.text(NOT_OURS, 400);
    answers.dispatchEvent(new CustomEvent('answer', { detail: form }));
    const outcome = form.has('code') ? 'dvload has your sign-in.' : 'The sign-in was refused.';
    return c.text(`${outcome} You can close this tab and go back to dvload.`);
  });
  const server = await listen(page, {
    port: Number(process.env.DVLOAD_LOOPBACK_PORT) || 0,
    ifBusy: 'Set DVLOAD_LOOPBACK_PORT to another, or unset it.',
  });
  try {
    const request = { scopes, redirectUri: `http://localhost:${server.port}` };
    show(
      await application.getAuthCodeUrl({
        ...request,
        state,
        codeChallenge: createHash('sha256').update(codeVerifier).digest('base64url'),
        codeChallengeMethod: 'S256',
        responseMode: 'form_post',
        prompt: 'select_account',
      }),
    );
    const [answer] = (await once(answers, 'answer', { signal })) as [CustomEvent<URLSearchParams>];
    const code = answer.detail.get('code');
    if (!code) {
      const refusal = new Error(answer.detail.get('error_description') ?? 'No code came back.');
      throw Object.assign(refusal, { errorCode: answer.detail.get('error') });
    }
    return await application.acquireTokenByCode({ ...request, code, codeVerifier });
  } finally {
    await server.close();
  }
}

function randomText(): string {
  return randomBytes(32).toString('base64url');
}
