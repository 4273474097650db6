/** Journals as text that a crash or a full disk can cut anywhere, in mid-line too. */
export class Disk {
  #texts = new Map();

  /**
   * One process's view of it. `step()` is awaited in the middle of each append, and says whether
   * the disk is full; after a crash it never answers. Without `writesAhead`, changes reach the disk
   * only with the entry that follows them.
   */
  storeFor({ step, random, writesAhead = true }) {
    const texts = this.#texts;
    const whole = (name, text = texts.get(name) ?? '') => text.slice(0, text.lastIndexOf('\n') + 1);
    const add = (name, text) => texts.set(name, texts.get(name) + text);
    return {
      lock: async () => async () => undefined,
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
