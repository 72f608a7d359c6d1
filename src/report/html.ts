import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import type { Summary } from '../transcript/format.ts';
import { taskFile } from '../transcript/read-file.ts';
import { inReadingOrder, tally } from './digest.ts';
import { script, style } from './page-assets.ts';
import type { PageRun, PageTask } from './page/data.ts';
import { readDiff } from './read-diff.ts';

const MB = 2 ** 20;
const MAX_TRANSCRIPT_BYTES = 16 * MB;

/** How many bytes of transcripts one page takes in. A cancelled run has only moments to write it. */
const ROOM = { ended: 96 * MB, cancelled: 24 * MB };

/**
 * The page in pieces, a task at a time. Text from the run is only ever data: JSON for what the list needs at once,
 * and gzip for each transcript, which the browser unpacks when its task is opened.
 */
export function* reportHtml(out: string, { run, tasks }: Summary, folder: string): Generator<string> {
  const policy = `default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'`;
  yield `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="agent-run">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>agent-run: ${tally(tasks)}</title>
<style>${style}</style>
<body>
<noscript>This page needs its own script. summary.md, beside it, has the same digest.</noscript>
${dataBlock('run', { run, folder })}`;

  const transcripts: string[] = [];
  let room = tasks.some(({ verdict }) => verdict === 'cancelled') ? ROOM.cancelled : ROOM.ended;
  for (const result of inReadingOrder(tasks)) {
    const task: PageTask = { result, diff: readDiff(out, result) };
    const file = taskFile(out, result.name, 'transcript.json');
    if (file) {
      const { size } = statSync(file);
      const fits = size <= Math.min(room, MAX_TRANSCRIPT_BYTES);
      task.stored = fits ? transcripts.push(file) - 1 : 'too long';
      if (fits) room -= size;
    }
    yield dataBlock('task', task);
  }

  // The script comes before the bulk of the file, so that the page is there while the rest is still being read.
  yield `<script>${script}</script>\n`;
  for (const file of transcripts) {
    yield `<script type="application/gzip">${gzipSync(readFileSync(file), { level: 1 }).toString('base64')}</script>\n`;
  }
}

function dataBlock(kind: string, data: PageRun | PageTask): string {
  return `<script type="application/json" class="${kind}">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>\n`;
}

function hash(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}
