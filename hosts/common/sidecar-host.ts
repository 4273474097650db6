import type { Environment } from '../../engine/dataverse/client.ts';
import type { NamedAddress } from '../../engine/sidecar-api.ts';
import type { Accounts } from '../../ui/host.ts';
import { pickWithInput } from './page-files.ts';
import { PageHost } from './page-host.ts';
import { SidecarClient, type Advice } from './sidecar-client.ts';

function askBeforeLeaving(event: Event): void {
  event.preventDefault();
}

/** What the hosts whose page the sidecar serves have in common. */
export abstract class SidecarHost extends PageHost {
  readonly pickFiles = pickWithInput;
  readonly lacks = {};
  readonly accounts: Accounts;
  protected readonly sidecar: SidecarClient;

  constructor(advice: Advice) {
    super();
    this.sidecar = new SidecarClient(advice, this.changed);
    this.accounts = this.sidecar.accounts;
    this.prefersDark.addEventListener('change', this.changed);
  }

  start(): Promise<void> {
    return this.sidecar.watch();
  }

  get environment(): NamedAddress | undefined {
    const url = this.sidecar.info?.sandbox;
    return url === undefined ? undefined : { name: 'Sandbox', url };
  }

  get theme(): 'light' | 'dark' {
    return this.prefersDark.matches ? 'dark' : 'light';
  }

  connect(url: string): Environment {
    return this.sidecar.connect(url);
  }

  outage(url?: string): string | undefined {
    return this.sidecar.outage(url);
  }

  notify(url: string, text: string): Promise<string | undefined> {
    return this.sidecar.notify(url, text);
  }

  openLink(url: string): void {
    open(url, '_blank', 'noopener');
  }

  copyText(text: string): Promise<void> {
    return navigator.clipboard.writeText(text);
  }

  setBusy(busy: boolean): void {
    (busy ? addEventListener : removeEventListener)('beforeunload', askBeforeLeaving);
  }
}
