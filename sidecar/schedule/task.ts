import { createHash } from 'node:crypto';
import path from 'node:path';
import { Refusal } from '../../engine/refusal.ts';
import { quote } from '../../engine/wording.ts';
import type { Timing } from './timing.ts';

export type CommandLine = readonly [program: string, ...args: string[]];

/** A command to run at set times, in terms that suit every system. Its paths are absolute. */
export interface Task extends Timing {
  readonly name: string;
  readonly command: CommandLine;
  readonly variables: Readonly<Record<string, string>>;
  /** Both output streams are added to this file. */
  readonly log: string;
}

const LONGEST_NAME = 100;

export function defaultName(file: string): string {
  return `dvload-${path.parse(file).name.replace(/\.dv(map|plan)$/i, '')}`;
}

/** Windows's rules hold everywhere, so that one command line works on any machine. */
export function checkName(name: string): void {
  if (name.trim() !== '' && name.length <= LONGEST_NAME && !/[\\/:*?"<>|\p{Cc}]/u.test(name))
    return;
  throw new Refusal(
    'USAGE',
    `A task cannot be called ${quote(name)}. Give a --name of 1 to ${LONGEST_NAME} characters, on one line and without \\ / : * ? " < > |.`,
  );
}

/** A batch file has no way to write these, and a line break would start a new instruction. */
export function checkPaths({ command, variables, log }: Task): void {
  const bad = [...command, ...Object.values(variables), log].find((text) =>
    /["\p{Cc}]/u.test(text),
  );
  if (bad === undefined) return;
  throw new Refusal(
    'USAGE',
    `The path ${JSON.stringify(bad)} holds a double quote or a control character, which a task cannot carry. Rename it.`,
  );
}

export function taskFileStem(name: string): string {
  return name.replace(/[^\w.-]+/g, '_');
}

/** The prefix keeps a task from replacing another program's unit or agent. */
export function serviceName(name: string): string {
  return `dvload-${taskFileStem(name).replace(/^dvload-/, '')}`;
}

/**
 * A comment for a task's files. Names such as "Køb" and "Kåb" share a file stem, and this tells
 * them apart in characters that are safe in any comment.
 */
export function ownerMark(name: string): string {
  const digest = createHash('sha256').update(name.normalize().toLowerCase()).digest('hex');
  return `Written by dvload schedule for task ${digest.slice(0, 12)}`;
}

export function ownerMarkIn(text: string): string | undefined {
  return /Written by dvload schedule for task \w+/.exec(text)?.[0];
}
