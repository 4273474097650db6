import { styleText } from 'node:util';

type Tone = 'bold' | 'dim' | 'green' | 'red' | 'yellow';

let colourAllowed = true;

export function forbidColour(): void {
  colourAllowed = false;
}

/** Cells and server messages are shown, never obeyed: control characters lose their meaning. */
export function printable(text: string): string {
  return text.replace(/[^\n\P{Cc}]/gu, '\ufffd');
}

function write(stream: NodeJS.WriteStream, text: string, tone?: Tone): void {
  const shown = printable(text);
  stream.write(`${tone && colourAllowed ? styleText(tone, shown, { stream }) : shown}\n`);
}

/** A command's answer, on standard output. */
export function say(text = '', tone?: Tone): void {
  write(process.stdout, text, tone);
}

/** Progress, warnings and errors, on standard error. */
export function note(text: string, tone?: Tone): void {
  write(process.stderr, text, tone);
}

export function warn(text: string): void {
  note(`Warning: ${text}`, 'yellow');
}

export function sayJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

/** Such as "2026-04-03 14:05". Swedish is the language that writes a time so. */
export function localTime(instant: string): string {
  return new Date(instant).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' });
}
