import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { glob } from 'tinyglobby';
import { gitRootOf } from '../task/folders.ts';
import type { Check } from '../task/task.ts';
import { type CiCall, type CiJob, jobsIn } from './ci.ts';
import { foldersAbove } from './paths.ts';

/** Folders whose manifests describe other people's code or test data. */
export const FOREIGN = /(^|\/)(\.[^/]+|node_modules|vendor|third_party|site-packages|_*fixtures?_*|testdata|target)\//;
/** A folder of tests may be a project itself, but those inside it are its data. */
const SAMPLES = /(^|\/)((examples?|samples?|templates?)(\/|$)|tests?\/)/;
const MAX_MANIFEST_BYTES = 1024 * 1024;

/** The files that `init` looks at. Paths are relative to `root`. */
export interface Project {
  root: string;
  files: string[];
  ci: CiJob[];
  /** The comment on the licence that its workflows start with, or ''. A build may refuse a file without it. */
  notice: string;
  has(folder: string, name: string): boolean;
  /** Empty when there is no such file. */
  read(folder: string, name: string): string;
  /** The folders that hold one of these manifests, outermost first. */
  foldersWith(...names: string[]): string[];
}

/** Tests that were found, which become one task. */
export interface Suite {
  /** Tells tasks of one folder apart. */
  kind: string;
  workdir: string;
  /** Tests have no network, so this downloads all that a build needs. It must also end well on broken code. */
  setup: string[];
  /** Empty where there may only be checks. */
  test: string;
  checks?: Check[];
  /** The project's named scripts, each with the command that runs it. */
  scripts?: { name: string; text: string; run: string }[];
  /** Commands that its language's task runner has, among which may be checks. */
  calls?: string[];
  /** How to start a tool's program here, and what must be done first; undefined if the project does not have it. */
  provide?: (program: string) => { prefix: string; suffix?: string; setup?: string; step?: Step } | undefined;
  env?: Record<string, string>;
  /** Where the project's own CI runs these tests. */
  inCi?: CiCall;
  /** Workflow steps that install what GitHub's runner lacks. */
  steps: Step[];
}

export interface Step {
  uses?: string;
  with?: Record<string, string | boolean>;
  run?: string;
}

export async function openProject(cwd: string): Promise<Project> {
  const gitRoot = gitRootOf(cwd);
  const root = gitRoot ?? cwd;
  const listed = gitRoot
    ? await filesInGit(root)
    : await glob('**', {
        cwd: root,
        dot: true,
        deep: 6,
        followSymbolicLinks: false,
        ignore: ['**/node_modules', '**/.*/*'],
      });
  const known = new Set(listed.filter((file) => file && !FOREIGN.test(file)).sort());
  const files = [...known];
  const workflows = (await glob('.github/workflows/*.y?(a)ml', { cwd: root, absolute: true })).sort().map(readSmall);
  const headings = workflows.map((text) => /^(#.*\r?\n)*/.exec(text)![0]);

  const stat = (folder: string, name: string): fs.Stats | undefined =>
    known.has(path.join(folder, name))
      ? fs.statSync(path.join(root, folder, name), { throwIfNoEntry: false })
      : undefined;
  return {
    root,
    files,
    ci: workflows.flatMap(jobsIn),
    notice: headings.find((text) => /SPDX-License-Identifier|Licensed (to|under)/.test(text)) ?? '',
    has: (folder, name) => stat(folder, name) !== undefined,
    read: (folder, name) => (stat(folder, name) ? readSmall(path.join(root, folder, name)) : ''),
    foldersWith(...names) {
      const folders = files.filter((file) => names.includes(path.basename(file))).map((file) => path.dirname(file));
      const own = [...new Set(folders)].filter((folder) => !SAMPLES.test(folder));
      return own.sort((a, b) => foldersAbove(a).length - foldersAbove(b).length);
    },
  };
}

function readSmall(file: string): string {
  const stats = fs.statSync(file);
  return stats.isFile() && stats.size <= MAX_MANIFEST_BYTES ? fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, '') : '';
}

async function filesInGit(cwd: string): Promise<string[]> {
  const git = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd,
    reject: false,
  });
  if (git.failed) throw new Error(`git cannot list the project's files: ${git.stderr || git.originalMessage}`);
  return git.stdout.split('\0');
}

/** Gives a tool's usual call for a folder that itself has a file with such a name. */
export function having(name: RegExp, call: string): (project: Project, folder: string) => string | false {
  return ({ files }, folder) =>
    files.some((file) => name.test(path.basename(file)) && path.dirname(file) === folder) && call;
}

/** Those of the folders that hold a matching file, not counting the files of folders nested in them. */
export function owners(project: Project, folders: string[], pattern: RegExp): string[] {
  const candidates = new Set(folders);
  const matching = project.files.filter((file) => pattern.test(file));
  const found = new Set(matching.map((file) => foldersAbove(file).find((folder) => candidates.has(folder))));
  return folders.filter((folder) => found.has(folder));
}

export function outermost(folders: string[]): string[] {
  return folders.filter((folder) => !foldersAbove(folder).some((above) => folders.includes(above)));
}
