import { executeServerCommand } from '@web/test-runner-commands';
import { Pacer } from '../engine/dataverse/pacer.ts';
import { WebApiGateway } from '../engine/dataverse/web-api/web-api-gateway.ts';
import { Refusal } from '../engine/refusal.ts';
import { until } from './elements.testing.ts';
import type { Host, NamedBlob } from './host.ts';
import { WindowSession } from './state/session.ts';

export const textFile = (name, text) => ({ name, blob: new Blob([text]) });

function memoryStore() {
  const values = new Map();
  return {
    get: async (key) => values.get(key),
    set: async (key, value) =>
      void (value === undefined ? values.delete(key) : values.set(key, value)),
    keys: async (prefix) => [...values.keys()].filter((key) => key.startsWith(prefix)),
  };
}

function memoryJournals() {
  const journals = new Map();
  let isLocked = false;
  return {
    async lock() {
      if (isLocked) throw new Refusal('LOCKED', 'This mapping is running.');
      isLocked = true;
      return async () => void (isLocked = false);
    },
    list: async () => [...journals.keys()],
    remove: async (name) => void journals.delete(name),
    async *read(name) {
      yield* journals.get(name);
    },
    async open(name) {
      journals.set(name, journals.get(name) ?? []);
      return { append: async (lines) => journals.get(name).push(...lines), close: async () => {} };
    },
  };
}

/** A host that keeps everything in memory, and is connected to a sandbox. */
export class FakeHost extends EventTarget implements Host {
  settings = memoryStore();
  blobs = memoryStore();
  environment;
  lacks = {};
  theme = 'light' as const;
  update;
  /** What `outage` gives. */
  trouble;
  /** What the user picks when asked for files. */
  picked: NamedBlob[] = [];
  /** Runs before each request. */
  onRequest = (async () => {}) as (url: string, init: RequestInit) => unknown;
  #connection;
  #journals = new Map();

  /** @param records What the sandbox holds, by entity set. */
  static async start(records = {}) {
    return new FakeHost(await executeServerCommand('start-sandbox', records));
  }

  constructor({ url, token }) {
    super();
    const send = async (address, init) => {
      await this.onRequest(address, init);
      return fetch(address, init);
    };
    this.environment = { name: 'Sandbox', url };
    this.#connection = {
      url,
      pacer: new Pacer(),
      connect: (options) =>
        new WebApiGateway({ ...options, url, token: async () => token, fetch: send }),
    };
  }

  /** Changes the host, and tells the session. */
  become(fields) {
    Object.assign(this, fields);
    this.dispatchEvent(new Event('change'));
  }

  journalKeys = async () => [...this.#journals.keys()];

  journals(key) {
    if (!this.#journals.has(key)) this.#journals.set(key, memoryJournals());
    return this.#journals.get(key);
  }

  connect = () => this.#connection;
  outage = () => this.trouble;
  pickFiles = async () => this.picked;
  notify = async () => undefined;
  saveFile = async () => {};
  copyText = async () => {};
  openLink() {}
}

export async function startSession(hostFields = {}) {
  const host = Object.assign(await FakeHost.start(), hostFields);
  const session = new WindowSession(host);
  await session.start();
  return { host, session };
}

/** A session in which a CSV file has been mapped to Item as dvload suggests. */
export async function mappedSession(csv, hostFields = {}) {
  const { host, session } = await startSession(hostFields);
  await session.addFiles([textFile('items.csv', csv)]);
  await session.target.chooseTable('dv_items');
  await until(() => session.draft.diagnosis, 'a mapping');
  return { host, session };
}
