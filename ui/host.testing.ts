import { executeServerCommand } from '@web/test-runner-commands';
import { Pacer } from '../engine/dataverse/pacer.ts';
import { WebApiGateway } from '../engine/dataverse/web-api/web-api-gateway.ts';
import { Refusal } from '../engine/refusal.ts';
import { until } from './elements.testing.ts';
import type { Host, NamedBlob } from './host.ts';
import { WindowSession } from './state/session.ts';

export const textFile = (name, text) => ({ name, blob: new Blob([text]) });

export const latin1File = (name, text) =>
  textFile(
    name,
    Uint8Array.from(text, (character) => character.charCodeAt(0)),
  );

/** A workbook of the sheets that `workbook.testing.ts` takes. */
export const workbookFile = async (name, ...sheets) =>
  textFile(name, Uint8Array.from(await executeServerCommand('make-workbook', sheets)));

export const CODE = { source: 'Code', target: 'dv_code', kind: 'string' };
export const NAME = { source: 'Name', target: 'dv_name', kind: 'string' };

/** An upsert of `Code` and `Name` into Item, but for `fields`. */
export const itemMapping = (host, fields = {}) =>
  textFile(
    'items.dvmap.json',
    JSON.stringify({
      ...{ schemaVersion: 1, name: 'Mine', environmentUrl: host.environment.url },
      ...{ targetEntitySet: 'dv_items', conflictMode: 'upsert', upsertKey: ['dv_code'] },
      ...{ columns: [CODE, NAME], ...fields },
    }),
  );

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
  #token;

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
    this.#token = token;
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

  /** The named columns of a table's records, as rows sorted by the first. */
  async held(entitySet, ...names) {
    const query = `${entitySet}?$select=${names.join()}&$orderby=${names[0]}`;
    const reply = await fetch(`${this.environment.url}/api/data/v9.2/${query}`, {
      headers: { Authorization: `Bearer ${this.#token}` },
    });
    return (await reply.json()).value.map((record) => names.map((name) => record[name]));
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

export async function startSession(hostFields = {}, records = {}) {
  const host = Object.assign(await FakeHost.start(records), hostFields);
  const session = new WindowSession(host);
  await session.start();
  return { host, session };
}

/** A session in which a CSV file has been mapped to Item as dvload suggests. */
export async function mappedSession(csv, hostFields = {}, records = {}) {
  const { host, session } = await startSession(hostFields, records);
  await session.addFiles([textFile('items.csv', csv)]);
  await session.target.chooseTable('dv_items');
  await until(() => session.draft.checks.diagnosis, 'a mapping');
  return { host, session };
}

/** Goes to Review, and runs what it shows. */
export async function runImport(session) {
  await until(() => session.canOpen('review'), 'the way to Review');
  session.open('review');
  await until(() => session.review.attempt.state === 'done', 'the review');
  await session.confirm();
}
