/** Journals and their index, as text that a crash or a full disk can cut anywhere, in mid-line too. */
export class Disk {
  /** The mapping whose journals a process gets. A mapping that is renamed has others. */
  place = 'mapping';
  /** By folder, and then by name. */
  #folders = new Map();

  /**
   * One process's view of it. `step()` is awaited in the middle of each append, and says whether
   * the disk is full; after a crash it never answers. Without `writesAhead`, changes reach the disk
   * only with the entry that follows them. Without `indexesRuns` there is no index.
   */
  storeFor(process, place = this.place) {
    const lock = async () => async () => undefined;
    const index = {
      place,
      lock,
      journalsAt: (other) => this.storeFor(process, other),
      section: (table) => this.#lines(`index of ${table}`, { ...process, writesAhead: true }),
    };
    const takeOver = async (from, name) => {
      this.#folder(place).set(name, this.#folder(from.index.place).get(name));
      await from.remove(name);
    };
    const lines = this.#lines(place, process);
    return { ...lines, lock, takeOver, index: process.indexesRuns === false ? undefined : index };
  }

  #folder(name) {
    if (!this.#folders.has(name)) this.#folders.set(name, new Map());
    return this.#folders.get(name);
  }

  #lines(folder, { step, random, writesAhead = true }) {
    const texts = this.#folder(folder);
    const whole = (name, text = texts.get(name) ?? '') => text.slice(0, text.lastIndexOf('\n') + 1);
    const add = (name, text) => texts.set(name, texts.get(name) + text);
    return {
      list: async () => [...texts.keys()],
      remove: async (name) => void texts.delete(name),
      async *read(name) {
        yield* whole(name).split('\n').slice(0, -1);
      },
      async open(name) {
        texts.set(name, whole(name));
        let heldBack = '';
        return {
          async append(lines) {
            const text = heldBack + lines.map((line) => `${line}\n`).join('');
            heldBack = !writesAhead && lines.at(-1).startsWith('{"type":"intent"') ? text : '';
            if (heldBack) return;
            const cut = Math.floor(random() * (text.length + 1));
            add(name, text.slice(0, cut));
            if ((await step()) === 'full disk') throw new Error('ENOSPC: no space left on device');
            add(name, text.slice(cut));
          },
          close: async () => undefined,
        };
      },
    };
  }
}
