import { html, nothing } from 'lit';
import type { Content } from '../controls/element.ts';
import { failure, message, waiting } from '../controls/messages.ts';
import type { Host } from '../host.ts';
import { icon } from '../look/icons.ts';
import type { SignIn } from '../state/target/sign-in.ts';

/** Who is signed in, or the way to sign in. `invitation` says what that is for. */
export function signInView(signIn: SignIn, host: Host, invitation: string): Content {
  const { value: session = { state: 'signed-out' }, error, pending } = signIn.session;
  if (error) return failure(error, () => signIn.ask('session'));
  if (session.state === 'signing-in') {
    const { url, code } = session.prompt;
    const copy = html`<button @click=${() => host.copyText(code ?? '')}>Copy the code</button>`;
    return message(
      'info',
      code
        ? `Open ${url} and enter the code ${code}.`
        : 'Finish signing in, in the window that has opened.',
      html`<div class="row">
        ${code ? copy : nothing}
        <button @click=${() => host.openLink(url)}>${icon('open')} Open the sign-in page</button>
        <button @click=${() => signIn.ask('cancelSignIn')}>Cancel</button>
      </div>`,
    );
  }
  if (pending) return waiting('Checking the sign-in…');
  if (session.state === 'signed-out') {
    const button = html`<button class="primary" @click=${() => signIn.ask('signIn')}>
      Sign in
    </button>`;
    return message(session.error ? 'error' : 'info', session.error ?? invitation, button);
  }
  if (!session.user) return nothing;
  return html`<div class="row">
    <p class="grow muted">Signed in as ${session.user}</p>
    <button @click=${() => signIn.ask('signOut')}>Sign out</button>
  </div>`;
}
