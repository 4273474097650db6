/** Tells when nothing in a part of the page is being pressed. */
export class PressWatcher {
  /** Pending from when a control goes down until its click has been handled. */
  released: Promise<void> | undefined;

  /** For `pointerdown`. A list that opens takes the release for itself, so it does not count. */
  begin(event: PointerEvent): void {
    const isControl = (node: EventTarget): boolean =>
      node instanceof Element && node.matches('button:enabled, label, [role="option"]');
    if (event.button !== 0 || !event.composedPath().some(isControl)) return;
    const ended = new AbortController();
    this.released ??= new Promise((resolve) => {
      const release = (): void => {
        ended.abort();
        this.released = undefined;
        setTimeout(resolve);
      };
      for (const name of ['pointerup', 'pointercancel', 'contextmenu', 'blur'])
        addEventListener(name, release, { signal: ended.signal });
    });
  }
}
