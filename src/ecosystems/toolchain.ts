// What the workflows of `init` install, since the tools on `ubuntu-latest` change under a project.
import path from 'node:path';
import { execaSync } from 'execa';
import { type CiCall, callsBefore, NOT_PORTABLE, runsTests } from './ci.ts';
import type { Project, Step } from './project.ts';

export interface Toolchain {
  /** The input of its set-up action that takes a version. */
  input: string;
  /** The files that the action reads a version from. */
  files: string[];
  /** Prints the version on this machine. */
  command: [string, ...string[]];
  /** Finds in that output, or in a workflow's value, as much of a version as is pinned. */
  version: RegExp;
  otherwise: string;
}

/** The input that pins a version: the project's own file, or else one that its tests are known to pass on. */
export function pin(project: Project, folder: string, toolchain: Toolchain): Record<string, string> {
  const { input, files, otherwise } = toolchain;
  const file = [folder, '.'].flatMap((at) => files.map((name) => path.join(at, name))).find((f) => project.has('.', f));
  if (file) return { [`${input}-file`]: file };

  const tested = project.ci
    .filter(runsTests)
    .flatMap((job) => job.inputs(input))
    .flatMap((value) => (/^[\d.]+x?$/.test(value) && toolchain.version.exec(value)?.[0]) || [])
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  const local = localVersion(toolchain);
  return { [input]: (local && tested.includes(local) ? local : (tested[0] ?? local)) ?? otherwise };
}

const localVersions = new Map<Toolchain, string | undefined>();

export function localVersion(toolchain: Toolchain): string | undefined {
  if (!localVersions.has(toolchain)) {
    const [program, ...args] = toolchain.command;
    // Outside the project, whose settings could make a version manager download or run something.
    const { all = '', failed } = execaSync(program, args, { cwd: '/', all: true, reject: false, timeout: 10_000 });
    localVersions.set(toolchain, failed ? undefined : toolchain.version.exec(all)?.[0]);
  }
  return localVersions.get(toolchain);
}

/** The system's packages that CI installs before it tests. */
export function systemPackages(test: CiCall | undefined): Step[] {
  const names = callsBefore(test)
    .flatMap(({ text }) => (!NOT_PORTABLE.test(text) && /^sudo apt(?:-get)? .*?\binstall (.+)/.exec(text)?.[1]) || [])
    .flatMap((list) => list.split(' ').filter((word) => /^[a-z\d][\w.+-]*$/.test(word)));
  return names.length > 0 ? [{ run: `sudo apt-get update && sudo apt-get install -y ${names.join(' ')}` }] : [];
}
