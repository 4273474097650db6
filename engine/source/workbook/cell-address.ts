/** Rows and columns count from 1, and both ends are inside. */
export interface Area {
  readonly top: number;
  readonly left: number;
  readonly bottom: number;
  readonly right: number;
}

/** 28 for "AB7"; 0 when the address has no letters. */
export function columnOf(address: string): number {
  let column = 0;
  for (let at = 0; at < address.length; at++) {
    const letter = (address.charCodeAt(at) | 0x20) - 96;
    if (letter >= 1 && letter <= 26) column = column * 26 + letter;
    else if (address[at] !== '$') break;
  }
  return column;
}

/** 7 for "AB7"; 0 when the address has no digits. */
export function rowOf(address: string): number {
  return Number(/\d{1,10}$/.exec(address)?.[0] ?? 0);
}

export function columnName(column: number): string {
  if (column < 1) return '';
  return columnName(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26));
}

export function parseArea(reference: string): Area | undefined {
  const [first = '', last = first] = reference.split(':');
  const [top, left, bottom, right] = [rowOf(first), columnOf(first), rowOf(last), columnOf(last)];
  const valid = top >= 1 && left >= 1 && bottom >= top && right >= left;
  return valid ? { top, left, bottom, right } : undefined;
}
