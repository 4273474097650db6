import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { describeFailure } from '../failure.ts';
import { inToolTerms } from './arguments.ts';
import { readableJson } from './excerpt.ts';
import type { Answer } from './tool.ts';

/** A refused mapping lists all of its faults in one message. */
const LONGEST_MESSAGE = 4000;

export function answerResult(
  { fields, failed, longestText }: Answer,
  leftOut: string[],
): CallToolResult {
  const whole = { ...fields, ...(leftOut.length > 0 && { leftOut }) };
  return resultOf(readableJson(whole, longestText), failed);
}

/** Has the shape and the codes that a command prints with `--json`. */
export function failureResult(error: unknown): CallToolResult {
  const { code, message } = describeFailure(error);
  return resultOf(
    readableJson({ error: { code, message: inToolTerms(message) } }, LONGEST_MESSAGE),
    true,
  );
}

/** Some clients give the model only the text, and others only the structure. */
function resultOf(text: string, isError = false): CallToolResult {
  const structuredContent = JSON.parse(text) as Record<string, unknown>;
  return { content: [{ type: 'text', text }], structuredContent, isError };
}
