import * as z from 'zod';
import { defineTool } from '../define-tool.ts';
import type { Tool, Workbench } from '../tool.ts';
import { locate, revisit } from './place.ts';
import { readText } from './text-file.ts';

/** Below the loop's own limit, with room for redaction to lengthen the text. */
const MAX_CHARS = 40_000;

export function readFile(bench: Workbench): Tool {
  return defineTool({
    name: 'read_file',
    description: 'Read a text file.',
    parameters: { file_path: z.string(), start_line: z.number().optional(), end_line: z.number().optional() },
    async prepare({ file_path, start_line = 1, end_line = -1 }) {
      const first = Math.max(1, Math.floor(start_line));
      const last = end_line < 1 ? Infinity : Math.floor(end_line);
      if (last < first) throw new Error('end_line must not be less than start_line. Lines count from 1.');
      const place = await locate(bench, file_path);
      return {
        effect: { kind: 'read', paths: [place.path] },
        async run() {
          const { text } = await readText(bench, await revisit(bench, place));
          return { text: text ? excerpt(text, first, last, bench.redact) : `[${place.shown} is empty.]` };
        },
      };
    },
  });
}

function excerpt(text: string, first: number, last: number, redact: Workbench['redact']): string {
  let [body, total, shownUpTo, full] = ['', 0, 0, false];
  for (const [line] of text.matchAll(/[^\n]*\n|[^\n]+/g)) {
    if (++total < first || total > last || full) continue;
    full = body !== '' && body.length + line.length > MAX_CHARS;
    if (!full) [body, shownUpTo] = [body + line, total];
  }
  if (first > total) throw new Error(`start_line is past the end: the file has ${total} lines.`);

  body = body.replaceAll('\r\n', '\n');
  if (body.length > MAX_CHARS) {
    // Redacted first, since the cut could fall inside a secret.
    body = `${redact(body).slice(0, MAX_CHARS)}\n[Line ${first} is cut short. Use run_shell_command for the rest of it.]`;
  }
  if (first === 1 && shownUpTo === total) return body;
  const next = full ? ` For more, call read_file with start_line ${shownUpTo + 1}.` : '';
  return `[Lines ${first}-${shownUpTo} of ${total}.${next}]\n${body}`;
}
