import fs from 'node:fs';
import path from 'node:path';
import * as core from '@actions/core';
import { allFailures, inReadingOrder, overview, tally } from '../report/digest.ts';
import { oneLine, shorten } from '../report/text.ts';
import type { Failure, Result, Summary } from '../transcript/format.ts';
import { isGreen, worstVerdict } from '../transcript/verdict.ts';
import { inert, say } from './log.ts';

/** GitHub shows no more than this many of each level for a step, and no more than 4,096 characters of each. */
const MOST_OF_A_LEVEL = 10;
const MAX_CHARS = 3000;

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

interface Annotation extends core.AnnotationProperties {
  level: 'error' | 'warning' | 'notice';
  title: string;
  message: string;
}

/** `roots` has the folder that each task's paths are relative to, where that may not be the workspace. */
function annotate(results: Result[], roots: Map<string, string>): void {
  const workspace = fs.realpathSync(process.env.GITHUB_WORKSPACE || '.');
  const notable = inReadingOrder(results).filter(({ verdict }) => verdict !== 'passed');
  const verdicts = notable.map(ofVerdict);
  const tests = notable.flatMap((result) =>
    allFailures(result)
      .slice(0, MOST_OF_A_LEVEL)
      .map((failure) => ofTest(result, failure, path.relative(workspace, roots.get(result.name) ?? workspace))),
  );
  for (const level of ['error', 'warning', 'notice'] as const) {
    const [first, second] = [verdicts, tests].map((list) => list.filter((annotation) => annotation.level === level));
    // Half of the room is kept for failing lines, if there are that many.
    const room = MOST_OF_A_LEVEL - Math.min(second!.length, MOST_OF_A_LEVEL / 2);
    const shown = [...first!.slice(0, room), ...second!].slice(0, MOST_OF_A_LEVEL);
    for (const { level, message, title, ...place } of shown)
      core[level](inert(shorten(message, MAX_CHARS)), { ...place, title: inert(oneLine(title)) });
  }
}

function ofVerdict({ name, verdict, reason }: Result): Annotation {
  const level = verdict === 'flaky' ? 'warning' : isGreen(verdict) ? 'notice' : 'error';
  return { level, title: `${name}: ${verdict}`, message: reason };
}

function ofTest(result: Result, { name, file, line, message, after }: Failure, root: string): Annotation {
  const mended = isGreen(result.verdict) || (result.verdict === 'partial' && after === 'passed');
  const inWorkspace = file && path.join(root, file);
  const place = inWorkspace && !inWorkspace.startsWith('../') ? { file: inert(inWorkspace), startLine: line } : {};
  const title = `${result.name}: ${name}`;
  return { level: mended ? 'warning' : 'error', title, message: message || 'Failed.', ...place };
}
