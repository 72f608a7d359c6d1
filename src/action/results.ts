import fs from 'node:fs';
import path from 'node:path';
import * as core from '@actions/core';
import { overview, tally } from '../report/digest.ts';
import type { Summary } from '../transcript/format.ts';
import { worstVerdict } from '../transcript/verdict.ts';
import { annotate } from './annotations.ts';
import { say } from './log.ts';

/** Hands a folder of results to GitHub: outputs, the job summary and annotations. */
export function handOver(summary: Summary, out: string, roots = new Map<string, string>()): void {
  const { tasks } = summary;
  core.setOutput('verdict', worstVerdict(tasks));
  core.setOutput('fixed', tasks.filter(({ verdict }) => verdict === 'fixed').length);
  core.setOutput('out', out);
  core.setOutput('junit', path.join(out, 'junit.xml'));
  core.setOutput('summary', path.join(out, 'summary.json'));
  addToJobSummary(fs.readFileSync(path.join(out, 'summary.md'), 'utf8'));
  annotate(tasks, roots);
  say(`${tally(tasks)} · ${overview(summary)}`);
}

export function addToJobSummary(markdown: string): void {
  const file = process.env.GITHUB_STEP_SUMMARY;
  if (file) fs.appendFileSync(file, markdown);
}
