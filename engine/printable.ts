// Text from a file or from Dataverse is shown, and never obeyed.

/**
 * What moves a terminal's cursor, ends a line or reorders it. Joiners are not among them: Persian,
 * Indic scripts and emoji need those.
 */
const CONTROLS = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** One character, as JSON and JavaScript escape it. */
export function unicodeEscape(character: string): string {
  const units = character.split('').map((unit) => unit.charCodeAt(0).toString(16));
  return units.map((hex) => `\\u${hex.padStart(4, '0')}`).join('');
}

/** Always one line. */
export function printable(text: string): string {
  return text.replace(CONTROLS, (control) => SHORT_ESCAPES[control] ?? unicodeEscape(control));
}

/**
 * For the message of an error, which may have several lines. All but the first are indented, so
 * that none can pass for other output.
 */
export function printableMessage(message: string): string {
  return message
    .split('\n')
    .map(printable)
    .join('\n')
    .replace(/\n(?! {2})/g, '\n  ');
}

/** JSON, or JSON lines, with the same values. A raw line break there is never inside a string. */
export function escapeJson(json: string): string {
  return json.replace(CONTROLS, (control) => (control === '\n' ? control : unicodeEscape(control)));
}

export function printableJson(value: unknown): string {
  return escapeJson(JSON.stringify(value));
}
