// What mappings and plans share: their kinds of field, and how a fault in the file is told.
import * as z from 'zod';
import { isPrivateAddress } from '../dataverse/address.ts';
import { Refusal, type RefusalCode } from '../refusal.ts';

// Compiled parsers need `eval`, which every host's content security policy forbids.
z.config({ jitless: true });

/** `null` in an optional field means the same as leaving the field out. */
export function optional<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodOptional<z.ZodType<z.output<Schema> | undefined>> {
  return schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();
}

export function withDefault<Schema extends z.ZodType>(
  schema: Schema,
  fallback: z.output<Schema>,
): z.ZodType<z.output<Schema>> {
  return schema.nullish().transform((value) => value ?? fallback);
}

export function wholeNumber(least: number, most?: number): z.ZodInt {
  const range = most === undefined ? `${least} or more` : `from ${least} to ${most}`;
  const error = `must be a whole number, ${range}`;
  return z
    .int({ error })
    .min(least, { error })
    .max(most ?? Number.MAX_SAFE_INTEGER, { error });
}

export const text = z.string().min(1, { error: 'must not be empty' });
// These names go into URLs as they are.
export const logicalName = z.string().regex(/^[A-Za-z_]\w*$/, {
  error: 'must be a logical name: letters, digits and underscores, such as "emailaddress1"',
});
export const address = z.string().refine(isPrivateAddress, {
  error:
    'must be an https address, or http on this machine, such as "https://org.crm.dynamics.com"',
});

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'text in quotes',
  boolean: 'true or false',
  array: 'a list in [ ]',
  object: 'an object in { }',
  record: 'an object in { }',
};

export function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return 'is required';
  if (issue.code === 'invalid_type') {
    return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
  }
  if (issue.code === 'invalid_value') {
    return `must be one of ${issue.values.join(', ')}, not ${JSON.stringify(issue.input)}`;
  }
  return undefined;
}

export function faultsOf({ issues }: z.ZodError): string[] {
  return issues.map(({ path, message }) => `${z.core.toDotPath(path) || 'The file'} ${message}.`);
}

/** Checked first: a later version may have fields that would each be reported as a fault. */
export function refuseNewer(json: unknown, known: number, code: RefusalCode, what: string): void {
  const { schemaVersion } = (json ?? {}) as { schemaVersion?: unknown };
  if (typeof schemaVersion !== 'number' || schemaVersion <= known) return;
  throw new Refusal(
    code,
    `${what} was written by a newer dvload: its schemaVersion is ${schemaVersion}, and this one reads ${known}. Update dvload.`,
  );
}

export function parseJson(json: string, code: RefusalCode, what: string): unknown {
  try {
    return JSON.parse(json);
  } catch (cause) {
    throw new Refusal(
      code,
      `${what} is not valid JSON${placeOfFault(json, cause as Error)}. ` +
        'Look for a missing or extra comma, quote or bracket.',
    );
  }
}

/** The parser's own message may quote the file, which can hold a webhook's secret address. */
function placeOfFault(json: string, error: Error): string {
  const position = /position (\d+)/.exec(error.message)?.[1];
  if (position === undefined) return '';
  return ` at line ${json.slice(0, Number(position)).split('\n').length}`;
}

/** Tells a plan from a mapping, whatever its file is called. */
export function looksLikePlan(json: unknown): boolean {
  return typeof json === 'object' && json !== null && ('steps' in json || 'runs' in json);
}

export function looksLikeMapping(json: unknown): boolean {
  return typeof json === 'object' && json !== null && 'targetEntitySet' in json;
}
