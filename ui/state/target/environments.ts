import type { NamedAddress } from '../../../engine/sidecar-api.ts';
import type { Accounts } from '../../host.ts';
import { Attempt } from '../attempt.ts';
import { SignIn } from './sign-in.ts';

/** The environments on offer: the user's profiles, and those that discovery finds. */
export class Environments {
  readonly profiles: Attempt<readonly NamedAddress[]>;
  /** Done with no value until someone has signed in within the cloud. */
  readonly discovered: Attempt<readonly NamedAddress[] | undefined>;
  clouds: readonly NamedAddress[] = [];
  cloud: string | undefined;
  cloudSignIn: SignIn | undefined;
  readonly #accounts: Accounts;
  readonly #changed: () => void;

  constructor(accounts: Accounts, changed: () => void) {
    this.#accounts = accounts;
    this.#changed = changed;
    this.profiles = new Attempt(changed);
    this.discovered = new Attempt(changed);
  }

  async load(): Promise<void> {
    await this.profiles.run(
      async () => {
        this.clouds = await this.#accounts.clouds();
        return this.#accounts.profiles();
      },
      { keep: true },
    );
    const cloud = this.cloud ?? this.clouds[0]?.url;
    if (cloud) await this.discoverIn(cloud);
  }

  async discoverIn(cloud: string): Promise<void> {
    const discover = (): Promise<unknown> =>
      this.discovered.run(() => this.#accounts.discover(cloud));
    if (cloud !== this.cloud) {
      this.cloudSignIn?.session.reset();
      this.cloudSignIn = new SignIn(this.#accounts, cloud, this.#changed, () => void discover());
    }
    this.cloud = cloud;
    await discover();
  }

  async saveProfile(profile: NamedAddress): Promise<void> {
    await this.#accounts.saveProfile(profile);
    await this.load();
  }

  async removeProfile(name: string): Promise<void> {
    await this.#accounts.removeProfile(name);
    await this.load();
  }

  /** What to call an address: its profile's name, else its own, else the start of its host. */
  named(url: string): NamedAddress {
    const known = [...(this.profiles.value ?? []), ...(this.discovered.value ?? [])];
    return known.find((environment) => environment.url === url) ?? unnamed(url);
  }
}

export function unnamed(address: string): NamedAddress {
  const { origin, host } = new URL(address);
  return { name: /^([a-z][^.]*)\./.exec(host)?.[1] ?? host, url: origin };
}
