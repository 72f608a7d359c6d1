import { isUtf8 } from 'node:buffer';

/** A file's text without its BOM. Encoding that text gives back the very same bytes. */
export interface Decoded {
  text: string;
  encode: (text: string) => Buffer;
}

const NAMES = { utf8: 'UTF-8', utf16le: 'UTF-16', latin1: 'not UTF-8' };

/** Undefined for a binary file, which is told as git tells it: by a NUL near the start. */
export function decode(bytes: Buffer): Decoded | undefined {
  const start = bytes.toString('hex', 0, 3);
  const isUtf16 = /^(fffe|feff)/.test(start) && bytes.length % 2 === 0;
  // Latin-1 fits any bytes: it may show a letter wrongly, but it never changes one.
  const codec = isUtf16 ? 'utf16le' : isUtf8(bytes) ? 'utf8' : 'latin1';
  const bom = bytes.subarray(0, isUtf16 ? 2 : start === 'efbbbf' ? 3 : 0);
  const swapIfBigEndian = (body: Buffer): Buffer => (bom[0] === 0xfe ? Buffer.from(body).swap16() : body);
  const text = swapIfBigEndian(bytes.subarray(bom.length)).toString(codec);
  const encode = (changed: string): Buffer => {
    const body = Buffer.from(changed, codec);
    if (body.toString(codec) === changed) return Buffer.concat([bom, swapIfBigEndian(body)]);
    throw new Error(`The file is ${NAMES[codec]} and cannot hold some of those characters. Use ASCII escapes.`);
  };
  return text.slice(0, 8000).includes('\0') ? undefined : { text, encode };
}
