import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { showLines } from '../../report/show.ts';
import { painter, printable, terminalOf } from '../../report/terminal.ts';
import { DEFAULT_OUT } from '../flags.ts';

export async function show(flags: { path?: string; denied?: boolean; full?: boolean }): Promise<number> {
  const paint = painter(terminalOf(process.stdout, process.env).color);
  const text = Readable.from(showLines(flags.path ?? DEFAULT_OUT, flags, paint), { highWaterMark: 1 }).map(printable);
  await pipeline(text, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    // `| head` has seen enough.
    if (error.code !== 'EPIPE') throw error;
  });
  return 0;
}
