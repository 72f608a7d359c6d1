import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { writeBrief } from '../../src/brief/brief.ts';
import { research, withTrace } from '../../src/brief/research.ts';
import { resolveTask } from '../../src/task/load.ts';
import { treeNow } from '../support/tree.js';

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'brief-')));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

export function write(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), content);
  }
  return dir;
}

export const folder = (files) => write(fs.mkdtempSync(path.join(scratch, 'p')), files);

/** Commits everything, in a new repository if need be, and gives the commit. */
export function commit(cwd) {
  const script = 'git init -q && git add -A && git -c user.name=T -c user.email=t@example.invalid commit -qm Step';
  return execFileSync('sh', ['-c', `${script} && git rev-parse HEAD`], { cwd, encoding: 'utf8' }).trim();
}

export const failed = (name, more) => ({
  id: name,
  name,
  path: name.split(' > '),
  status: 'failed',
  message: 'expected 1, got 2',
  ...more,
});

export async function briefOf(dir, { tests, output = '', task: fields, hide = [], lastGreen, trace, ...input } = {}) {
  const { env } = process;
  const task = await resolveTask({ test: 'run-tests', ...fields }, { cwd: dir, env, flags: {} });
  const tree = await treeNow(task, { hide: hide.map((name) => path.join(dir, name)), env });
  const run = { tests, exitCode: 1, timedOut: false, focused: false, output, ms: 5 };
  const found = await research(task, tree, run, lastGreen);
  return writeBrief(trace ? await withTrace(found, trace) : found, {
    task,
    promptText: '',
    maxBytes: 48_000,
    isProtected: () => false,
    ...input,
  });
}

/** The names of the files whose code a brief shows. */
export function shownIn(brief) {
  const headings = brief.matchAll(/^## (\S+)(?: \((?!diff).*\))?$/gm);
  return [...new Set(Array.from(headings, ([, name]) => name))];
}
