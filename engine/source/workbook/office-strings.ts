// Office writes a character that XML cannot hold as _xHHHH_, and a literal "_x" as _x005F_x.

export function unescapeText(text: string): string {
  if (!text.includes('_x')) return text;
  return text.replace(/_x([0-9A-Fa-f]{4})_/g, (_, hex: string) =>
    String.fromCharCode(parseInt(hex, 16)),
  );
}

function escapeCharacter(character: string): string {
  return `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`;
}

/**
 * Leaves what XML can hold as it is, since not every reader decodes every escape. LibreOffice also
 * takes fewer than four digits for one.
 */
export function escapeText(text: string): string {
  return text.replace(
    /_(?=x[0-9A-Fa-f]{1,3}_|x[0-9A-Fa-f]{4})|(?![\t\n\x7F-\x9F])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu,
    escapeCharacter,
  );
}

/** In an attribute, a tab or a line feed would turn into a space. */
export function escapeAttribute(text: string): string {
  return escapeText(text).replace(/[\t\n]/g, escapeCharacter);
}

/** Gathers a shared or inline string from its runs, leaving out pronunciation guides. */
export class RichText {
  #text = '';
  #run: string | undefined;
  #phonetic = false;

  get length(): number {
    return this.#text.length;
  }

  open(name: string): void {
    if (name === 'rPh') this.#phonetic = true;
    else if (name === 't' && !this.#phonetic) this.#run = '';
  }

  text(text: string): void {
    if (this.#run !== undefined) this.#run += text;
  }

  close(name: string): void {
    if (name === 'rPh') this.#phonetic = false;
    else if (name === 't' && this.#run !== undefined) {
      this.#text += unescapeText(this.#run);
      this.#run = undefined;
    }
  }

  take(): string {
    const text = detach(this.#text);
    this.#text = '';
    return text;
  }
}

/** A copy: V8 keeps the whole piece of XML alive for as long as a slice of it is held. */
export function detach(text: string): string {
  return ` ${text}`.slice(1);
}
