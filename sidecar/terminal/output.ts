import { styleText } from 'node:util';
import { printable, printableJson, printableMessage } from '../../engine/printable.ts';

type Tone = 'bold' | 'dim' | 'green' | 'red' | 'yellow';

const CHARACTERS_PER_WRITE = 65_536;

let colourAllowed = true;

export function forbidColour(): void {
  colourAllowed = false;
}

/** `shown` has been made printable. */
function write(stream: NodeJS.WriteStream, shown: string, tone?: Tone): void {
  stream.write(`${tone && colourAllowed ? styleText(tone, shown, { stream }) : shown}\n`);
}

/** One line of a command's answer, on standard output. A line break in it is shown as `\n`. */
export function say(line = '', tone?: Tone): void {
  write(process.stdout, printable(line), tone);
}

/** One line of progress or of a warning, on standard error. */
export function note(line: string, tone?: Tone): void {
  write(process.stderr, printable(line), tone);
}

/** Like `say`, for text with the message of an error, which may have several lines. */
export function sayMessage(message: string, tone?: Tone): void {
  write(process.stdout, printableMessage(message), tone);
}

/** The same on standard error. */
export function noteMessage(message: string, tone?: Tone): void {
  write(process.stderr, printableMessage(message), tone);
}

export function warn(text: string): void {
  note(`Warning: ${text}`, 'yellow');
}

export function sayJson(value: unknown): void {
  write(process.stdout, printableJson(value));
}

/** `sayJson` for a result, whose `errors` can hold more than a string can. */
export async function sayResultJson(result: object): Promise<void> {
  let text = '';
  const flush = (): Promise<unknown> => new Promise((done) => process.stdout.write(text, done));
  for (const piece of jsonPieces(result)) {
    if ((text += piece).length < CHARACTERS_PER_WRITE) continue;
    await flush();
    text = '';
  }
  text += '\n';
  await flush();
}

/** Joined, they are the value's `printableJson`. Each of a list of `errors` is one piece. */
export function* jsonPieces(value: unknown, name?: string): Generator<string> {
  if (Array.isArray(value)) {
    yield '[';
    for (const [at, item] of value.entries()) {
      if (at > 0) yield ',';
      yield* name === 'errors' ? [printableJson(item)] : jsonPieces(item ?? null);
    }
    yield ']';
  } else if (typeof value === 'object' && value !== null && !('toJSON' in value)) {
    const fields = Object.entries(value).filter(([, field]) => field !== undefined);
    yield '{';
    for (const [at, [key, field]] of fields.entries()) {
      yield `${at > 0 ? ',' : ''}${printableJson(key)}:`;
      yield* jsonPieces(field, key);
    }
    yield '}';
  } else yield printableJson(value);
}

/** Such as "2026-04-03 14:05". Swedish is the language that writes a time so. */
export function localTime(instant: string): string {
  return new Date(instant).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' });
}
