import path from 'node:path';
import { detectMake } from './common/detect.ts';
import { common } from './common/index.ts';
import { cpp } from './cpp/index.ts';
import type { Ecosystem, Runner, Script } from './ecosystem.ts';
import { withChecks } from './find-checks.ts';
import { go } from './go/index.ts';
import { jvm } from './jvm/index.ts';
import { node } from './node/index.ts';
import type { Project, Suite } from './project.ts';
import { python } from './python/index.ts';
import { rust } from './rust/index.ts';
import { scripting } from './scripting/index.ts';
import type { SourceFiles } from './source-files.ts';
import type { TestCase } from './tally.ts';
import { systemPackages } from './toolchain.ts';

/** All of them apply at once, since repositories mix languages. */
export const ECOSYSTEMS: readonly Ecosystem[] = [node, python, go, rust, jvm, cpp, scripting, common];
export const RUNNERS = ECOSYSTEMS.flatMap(({ runners }) => runners ?? []);
export const CHECKERS = ECOSYSTEMS.flatMap(({ checkers }) => checkers ?? []);
export const HOSTING = ECOSYSTEMS.flatMap(({ hosting }) => hosting ?? []);

const BY_EXTENSION = new Map(ECOSYSTEMS.flatMap((each) => each.extensions.map((name) => [`.${name}`, each])));

export const ecosystemOf = (file: string): Ecosystem | undefined => BY_EXTENSION.get(path.extname(file).toLowerCase());
export const runnerOf = ({ path }: TestCase): Runner | undefined => RUNNERS.find(({ name }) => name === path[0]);
export const isCode = (file: string): boolean => ecosystemOf(file) !== undefined;

export function findSuites(project: Project): Suite[] {
  const suites = ECOSYSTEMS.flatMap((ecosystem) =>
    (ecosystem.detect?.(project) ?? []).map((suite) => withChecks(project, suite, ecosystem.checkTools ?? [])),
  );
  const found = suites.filter(({ test, checks }) => test || checks?.length).map(likeCi);
  return found.some(({ test }) => test) ? found : [...detectMake(project), ...found];
}

/** With the variables and the system's packages that its tests have in CI, but not the colours, which nobody sees. */
function likeCi(suite: Suite): Suite {
  const env = Object.entries({ ...suite.inCi?.env, ...suite.env }).filter(([name]) => !/COLOR/.test(name));
  const steps = [...systemPackages(suite.inCi), ...suite.steps];
  return { ...suite, env: env.length > 0 ? Object.fromEntries(env) : undefined, steps };
}

/** The project's own files that a file depends on. */
export async function importsOf(file: string, sources: SourceFiles): Promise<string[]> {
  const found = (await ecosystemOf(file)?.imports?.(file, await sources.text(file), sources)) ?? [];
  return [...new Set(found)].filter((other): other is string => other !== undefined && other !== file);
}

/** The commands that a command runs by name. */
export async function scriptsOf(command: string, read: (name: string) => Promise<string>): Promise<Script[]> {
  return (await Promise.all(ECOSYSTEMS.map(async (each) => each.scripts?.(command, read) ?? []))).flat();
}

/** One pattern that matches where that of any ecosystem does. */
export function joined(pick: (ecosystem: Ecosystem) => RegExp[] | undefined, flags?: string): RegExp {
  const sources = ECOSYSTEMS.flatMap((ecosystem) => pick(ecosystem) ?? []).map(({ source }) => source);
  return new RegExp(sources.join('|') || '(?!)', flags);
}
