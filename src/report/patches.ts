import { closeSync, openSync, readSync, statSync } from 'node:fs';
import type { Result } from '../transcript/format.ts';
import { taskFile } from '../transcript/read-file.ts';
import { patchName } from './digest.ts';

const MAX_SHOWN_BYTES = 256 * 1024;

export function readHead(file: string, maxBytes: number): Buffer {
  const bytes = Buffer.allocUnsafe(maxBytes);
  const descriptor = openSync(file, 'r');
  try {
    return bytes.subarray(0, readSync(descriptor, bytes));
  } finally {
    closeSync(descriptor);
  }
}

/** The patch that goes with a result, for showing: a long one is cut at the end of a line, and says so. */
export function readDiff(dir: string, { name, verdict }: Result): string | undefined {
  const file = taskFile(dir, name, patchName(verdict));
  if (!file) return undefined;
  const head = readHead(file, Math.min(statSync(file).size, MAX_SHOWN_BYTES + 1));
  if (head.length <= MAX_SHOWN_BYTES) return head.toString();
  const wholeLines = head.toString('utf8', 0, head.lastIndexOf('\n') + 1);
  return `${wholeLines}\\ The rest is too long to show. It is in ${patchName(verdict)}.\n`;
}
