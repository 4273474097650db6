// What a file that dvload exported says of itself: two hidden columns, and a note on a hidden sheet.
import * as z from 'zod';
import { isPrivateAddress } from '../dataverse/address.ts';
import { cellSizedPieces } from './cell.ts';
import type { ReadSource } from './read-source.ts';
import type { OwnExport } from './source.ts';

export const ID_HEADER = 'dvload id';
/** Very hidden. Below a header, its first column holds the notes as JSON, in pieces that fit a cell. */
export const NOTE_SHEET = 'dvload export';
/** Very hidden. A list inside a validation can have only 255 characters, and no comma in a value. */
export const LISTS_SHEET = 'dvload lists';
/** In the id column, it says that the row is a new record whatever it looks like. */
export const NEW_RECORD = 'new';

const NOTE_VERSION = 1;
const ORIGINAL_HEADER = /^dvload (original|template) ([\da-f]{12})$/;

/** No export has these, and whoever returns a workbook must not choose them for its loader. */
const NOT_FROM_FILES = [
  'notifyUrl',
  'logDir',
  'impersonateUserId',
  'bypassCustomLogic',
  'bypassFlows',
];

const noteSchema = z.looseObject({
  environmentUrl: z.string().refine(isPrivateAddress),
  organizationId: z.string().optional(),
  mapping: z
    .record(z.string(), z.unknown())
    .transform((fields) =>
      Object.fromEntries(Object.entries(fields).filter(([name]) => !NOT_FROM_FILES.includes(name))),
    ),
  /** Which records were exported, for reading them again. A template has none. */
  records: z.object({ view: z.string().optional(), filter: z.string().optional() }).optional(),
});
const notesSchema = z.object({
  version: z.literal(NOTE_VERSION),
  exports: z.record(z.string(), noteSchema),
});

export type OwnNote = z.output<typeof noteSchema>;
/** By tag. A workbook that is open in Excel can hold several exports. */
export type OwnNotes = Readonly<Record<string, OwnNote>>;

/** The column that holds what each row was exported with. */
export interface OriginalColumn extends Pick<OwnExport, 'tag' | 'isTemplate'> {
  readonly position: number;
}

export function originalHeader({ tag, isTemplate }: Omit<OriginalColumn, 'position'>): string {
  return `dvload ${isTemplate ? 'template' : 'original'} ${tag}`;
}

export function findOriginalColumn(headers: readonly string[]): OriginalColumn | undefined {
  for (const [position, header] of headers.entries()) {
    const [, kind, tag] = ORIGINAL_HEADER.exec(header.trim().toLowerCase()) ?? [];
    if (tag) return { position, tag, isTemplate: kind === 'template' };
  }
  return undefined;
}

/** A source with its `ownExport`, if it has the hidden column. `notes` are those of its workbook. */
export function asOwnExport(source: ReadSource, notes?: OwnNotes): ReadSource {
  const found = source.ownExport ? undefined : findOriginalColumn(source.headers);
  if (!found) return source;
  const { tag, isTemplate } = found;
  return { ...source, ownExport: { ...notes?.[tag], tag, isTemplate } };
}

/** The first column of the note's sheet, from its header down. */
export function noteRows(notes: OwnNotes): string[] {
  const json = JSON.stringify({ version: NOTE_VERSION, exports: notes });
  // The bars keep spaces at the ends.
  const pieces = cellSizedPieces(json).map((piece) => `|${piece}|`);
  return ['Written by dvload, to load this workbook back', ...pieces];
}

/** Nothing when the rows were altered, or are of a later version. */
export function parseNotes(rows: readonly string[]): OwnNotes | undefined {
  try {
    const pieces = rows.slice(1).map((piece) => piece.slice(1, -1));
    return notesSchema.parse(JSON.parse(pieces.join(''))).exports;
  } catch {
    return undefined;
  }
}
