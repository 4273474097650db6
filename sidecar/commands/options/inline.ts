import { Option } from 'commander';
import { Refusal } from '../../../engine/refusal.ts';

export interface InlineChoice {
  readonly inline?: boolean;
}

export function inlineOption(): Option {
  return new Option('--inline', "in place of a file: the runs of an assistant's inline mappings");
}

/** A script whose file name has come out empty must not reach an assistant's runs instead. */
export function checkInline(file: string | undefined, { inline = false }: InlineChoice): void {
  if (inline === (file === undefined)) return;
  throw new Refusal(
    'USAGE',
    inline
      ? 'Give a file or --inline, not both.'
      : "Name a mapping, or give --inline for the runs of an assistant's inline mappings.",
  );
}
