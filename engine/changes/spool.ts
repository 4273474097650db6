import { yieldToEventLoop } from '../event-loop.ts';

/** Lines that are written once and then read, as often as needed. They need not survive a crash. */
export interface Spool {
  append(line: string): Promise<void>;
  read(): AsyncIterable<string>;
  /** Frees the room. The lines cannot be read afterwards. */
  close(): Promise<void>;
}

export function memorySpool(): Spool {
  const lines: string[] = [];
  return {
    append: (line) => Promise.resolve(void lines.push(line)),
    async *read() {
      for (const line of lines) {
        await yieldToEventLoop();
        yield line;
      }
    },
    close: () => Promise.resolve(),
  };
}
