import { distance } from 'fastest-levenshtein';
import type * as z from 'zod';
import { nearestHint, quote } from '../wording.ts';

/** A field that the schema lacks. */
export interface UnknownField {
  /** A misspelt setting would silently not apply, so it refuses the file. Others are only kept. */
  readonly isMisspelt: boolean;
  readonly message: string;
}

/** They change no load, and people's own fields, such as `note` or `createdBy`, resemble them. */
const FOR_PEOPLE = ['$schema', 'name', 'description', 'notes', 'createdAt', 'updatedAt'];
const LONGEST_SHORT_NAME = 7;

/** @param path Where the object is in its file, such as `columns[2].`. */
export function unknownFields(object: object, { shape }: z.ZodObject, path = ''): UnknownField[] {
  const known = Object.keys(shape);
  const settings = known.filter((name) => !FOR_PEOPLE.includes(name));
  return Object.keys(object)
    .filter((field) => !known.includes(field))
    .map((field) => {
      const meant = settingMeant(field, settings);
      const message = meant
        ? `${quote(path + field)} looks like ${quote(meant)}, misspelt, and would not apply. Correct it in the file, or start it with "_" to keep it as a note.`
        : `Unknown field ${quote(path + field)} is ignored.${nearestHint(field, known.filter(resembles(field)))}`;
      return { isMisspelt: meant !== undefined, message };
    });
}

/** By edits alone, `mode` is nearer to `name` than to `conflictMode`. */
function resembles(field: string): (name: string) => boolean {
  const written = field.toLowerCase();
  return (known) => {
    const name = known.toLowerCase();
    const isNear = distance(written, name) <= written.length / 2;
    return isNear || name.includes(written) || written.includes(name);
  };
}

function settingMeant(field: string, settings: readonly string[]): string | undefined {
  // JSON has no comments, so people turn a setting off with a mark in front.
  if (!/^\s*[a-z]/i.test(field) || /^x[-_]/i.test(field)) return undefined;
  const written = field.toLowerCase().replace(/[\s_-]/g, '');
  const edits = (setting: string): number => {
    const name = setting.toLowerCase();
    const swapsLetters = [...name].sort().join() === [...written].sort().join();
    return Math.max(0, distance(written, name) - Number(swapsLetters));
  };
  return settings
    .filter((setting) => edits(setting) <= (setting.length > LONGEST_SHORT_NAME ? 2 : 1))
    .filter((setting) => setting.length > 2 || edits(setting) === 0)
    .sort((a, b) => edits(a) - edits(b))[0];
}
