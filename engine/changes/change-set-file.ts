// A change set as JSON lines: a header, each load's header and blocks, and a digest of them all.
import { digest } from '../digest.ts';
import { yieldToEventLoop } from '../event-loop.ts';
import { Refusal } from '../refusal.ts';
import { BLOCK_START } from './blocks.ts';
import type { ChangeSet, LoadHeader, PlannedLoad } from './change-set.ts';

export const CHANGE_SET_EXTENSION = '.dvchanges';
const CHANGE_SET_VERSION = 1;
const CHANGE_SET_START = '{"type":"changes"';
const LOAD_START = '{"type":"load"';
const END_START = '{"type":"end"';

export async function* changeSetLines({ loads, ...header }: ChangeSet): AsyncGenerator<string> {
  async function* content(): AsyncGenerator<string> {
    yield JSON.stringify({ type: 'changes', version: CHANGE_SET_VERSION, ...header });
    for (const load of loads) {
      yield JSON.stringify({ type: 'load', ...load.header });
      yield* load.lines();
    }
  }
  let sum = '';
  for await (const line of content()) {
    sum = await digest(sum + line);
    yield line;
  }
  yield JSON.stringify({ type: 'end', digest: sum });
}

export async function changeSetBlob(changeSet: ChangeSet): Promise<Blob> {
  const parts: Blob[] = [];
  for await (const line of changeSetLines(changeSet)) parts.push(new Blob([line, '\n']));
  return new Blob(parts, { type: 'application/jsonl' });
}

/** Git and some pipelines change line breaks, which is no damage. */
async function* linesOf(blob: Blob): AsyncGenerator<string> {
  const reader = blob.stream().pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  try {
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      const lines = read.value.split('\n');
      lines[0] = rest + (lines[0] ?? '');
      rest = lines.pop() ?? '';
      for (const line of lines.map((it) => it.trimEnd()).filter(Boolean)) {
        await yieldToEventLoop();
        yield line;
      }
    }
  } finally {
    await reader.cancel().catch(() => undefined);
  }
  if (rest.trim()) yield rest.trimEnd();
}

/** Goes by the start alone, so one that is damaged counts too. */
export async function isChangeSet(blob: Blob): Promise<boolean> {
  const start = await blob.slice(0, 2 * CHANGE_SET_START.length).text();
  return start.startsWith(CHANGE_SET_START);
}

export function openChangeSet(name: string, blob: Blob): Promise<ChangeSet> {
  return readChangeSet(name, () => linesOf(blob));
}

/** Reads all of it once, so that one that is cut short or edited is refused before any write. */
export async function readChangeSet(
  name: string,
  lines: () => AsyncIterable<string>,
): Promise<ChangeSet> {
  const refuse = (why: string): never => {
    throw new Refusal('CHANGE_SET', `${name} ${why}`);
  };
  const notOne = 'is not a change set. Make one with a dry run, and save it.';
  const damaged =
    'has been cut short or edited since it was saved. Copy it again, or save a new one.';
  const parse = <Parsed>(line: string): Parsed => {
    try {
      return JSON.parse(line) as Parsed;
    } catch {
      return refuse(damaged);
    }
  };

  let header: (Omit<ChangeSet, 'loads'> & { version: number }) | undefined;
  const headers: LoadHeader[] = [];
  let [sum, isWhole] = ['', false];
  for await (const line of lines()) {
    if (!header) {
      header = line.startsWith(CHANGE_SET_START) ? parse(line) : refuse(notOne);
      if (Number(header?.version) > CHANGE_SET_VERSION) {
        refuse('was written by a newer dvload. Update dvload.');
      }
    } else if (line.startsWith(LOAD_START)) {
      const { type, ...load } = parse<LoadHeader & { type: string }>(line);
      if (type === 'load') headers.push(load);
    }
    isWhole = line.startsWith(END_START) && parse<{ digest: string }>(line).digest === sum;
    sum = await digest(sum + line);
  }
  if (!header) return refuse(notOne);
  if (!isWhole || headers.length === 0) refuse(damaged);

  const loads = headers.map((load, wanted): PlannedLoad => ({
    header: load,
    async *lines() {
      let position = -1;
      for await (const line of lines()) {
        if (line.startsWith(LOAD_START) && ++position > wanted) return;
        if (position === wanted && line.startsWith(BLOCK_START)) yield line;
      }
    },
    close: () => Promise.resolve(),
  }));
  return { id: header.id, plan: header.plan, origin: header.origin, loads };
}
