import { systemClock } from '../../../engine/clock.ts';
import type { Session } from '../../../engine/sidecar-api.ts';
import type { Accounts } from '../../host.ts';
import { Attempt } from '../attempt.ts';

const POLL_MS = 700;

/** Who is signed in to one address, followed while a person signs in somewhere else. */
export class SignIn {
  readonly session: Attempt<Session>;
  readonly #accounts: Accounts;
  readonly #url: string;
  readonly #settled: () => void;

  /** @param settled Called whenever it has become clear that someone is signed in, or nobody. */
  constructor(accounts: Accounts, url: string, changed: () => void, settled: () => void) {
    this.session = new Attempt(changed);
    this.#accounts = accounts;
    this.#url = url;
    this.#settled = settled;
  }

  get signedIn(): boolean {
    return this.session.value?.state === 'signed-in';
  }

  async ask(action: 'session' | 'signIn' | 'cancelSignIn' | 'signOut'): Promise<void> {
    let asked: AbortSignal | undefined;
    const session = await this.session.run(
      (signal) => {
        asked = signal;
        return this.#accounts[action](this.#url);
      },
      { keep: true },
    );
    if (asked?.aborted) return;
    if (session?.state !== 'signing-in') return this.#settled();
    await systemClock.sleep(POLL_MS, asked);
    if (!asked?.aborted) await this.ask('session');
  }
}
