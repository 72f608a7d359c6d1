import { rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { messageOf } from '../task/errors.ts';
import { fromRoot } from '../task/folders.ts';
import type { Summary, Result } from '../transcript/format.ts';
import { reportHtml } from './html.ts';
import { junitXml } from './junit.ts';
import { summaryMarkdown } from './markdown.ts';
import { temporaryName } from './own-files.ts';
import { readDiff } from './read-diff.ts';

/** Just under what GitHub takes as a job summary. */
const MAX_MARKDOWN_BYTES = 1_000_000;

/** Writes the four reports, the most needed first, each whole or not at all. Their commands call `out` `folder`. */
export async function writeReports(out: string, summary: Summary, folder = fromRoot(out)): Promise<void> {
  const diffOf = (result: Result): string | undefined => readDiff(out, result);
  await writeWhole(out, 'summary.json', [summaryJson(summary)]);
  await writeWhole(out, 'junit.xml', junitXml(summary, folder));
  await writeWhole(out, 'summary.md', [summaryMarkdown(summary, diffOf, MAX_MARKDOWN_BYTES, folder)]);
  await writeWhole(out, 'report.html', reportHtml(out, summary, folder));
}

/** `--json` prints this, so what a terminal or a CI runner would obey is written as an escape. */
export function summaryJson({ version, run, tasks }: Summary): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify({ version, run, tasks }, null, 2).replace(/#(?=#\w*\[)|[\x7f-\x9f]/g, escaped)}\n`;
}

async function writeWhole(out: string, name: string, pieces: Iterable<string>): Promise<void> {
  const file = path.join(out, name);
  const draft = path.join(out, temporaryName(name));
  try {
    await writeFile(draft, pieces, { flag: 'wx' });
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    throw new Error(`Cannot write ${file}: ${messageOf(error)}`, { cause: error });
  }
}
