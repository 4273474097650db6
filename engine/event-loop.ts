const LONGEST_STRETCH_MS = 25;
const ITEMS_PER_LOOK = 256;

let sharing = false;
let stretchStart = 0;

/** For a page, in which the engine runs on the thread that also draws and takes input. */
export function shareThread(): void {
  sharing = true;
}

/** Lets the page have its turn, if the engine has had the thread for a while. */
export async function yieldToEventLoop(): Promise<void> {
  if (!sharing || performance.now() - stretchStart < LONGEST_STRETCH_MS) return;
  // A timer would do, but a tab in the background gets only one a second.
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => {
    port1.addEventListener('message', resolve);
    port1.start();
    port2.postMessage(undefined);
  });
  port1.close();
  stretchStart = performance.now();
}

/** A loop over as many items as a file has rows. */
export async function visitAll<Item>(
  items: Iterable<Item>,
  visit: (item: Item, position: number) => void,
): Promise<void> {
  let position = 0;
  for (const item of items) {
    visit(item, position++);
    if (position % ITEMS_PER_LOOK === 0) await yieldToEventLoop();
  }
}
