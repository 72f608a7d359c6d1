import type { Move } from '../dependencies/moves.ts';
import { findRoles } from '../ecosystems/roles.ts';
import { SourceFiles } from '../ecosystems/source-files.ts';
import { failureText } from '../suite/failure-text.ts';
import type { SuiteRun } from '../suite/suite-run.ts';
import { type Sample, sampleOf, type Trace } from '../suite/trace.ts';
import { commandsOf, type Task } from '../task/task.ts';
import type { Tree } from '../workspace/tree.ts';
import { basesOf, type Changes, recentChanges } from './changes.ts';
import { gatherClues } from './clues.ts';
import { rankByTrace } from './executed.ts';
import { readGuides } from './guide.ts';
import { describeIntent, type Intent } from './intent.ts';
import { movedPackages } from './moved-packages.ts';
import { isSettled, rank, type Ranking } from './rank.ts';
import { Sources } from './sources.ts';
import { steady } from './steady.ts';

export interface Research {
  run: SuiteRun;
  sources: Sources;
  guides: { path: string; text: string }[];
  changes: Changes | undefined;
  /** A section on the branch, or on the commit that broke the tests. */
  intent: string | undefined;
  moved: Move[];
  ranking: Ranking;
  steadied: (text: string) => string;
}

/** Finds what a brief could hold, and only reads. `past` is a change that was meant, or the last commit on which the task passed. */
export async function research(task: Task, tree: Tree, run: SuiteRun, past?: Intent | string): Promise<Research> {
  const files = new SourceFiles(tree, task.workdir);
  const sources = new Sources(files, await findRoles(files, run.tests));
  const steadied = (text: string): string => steady(text, tree.root, task.workdir);
  const bases = basesOf(tree.head, typeof past === 'object' ? past.from : past);
  const changing = recentChanges(sources, bases);
  const [guides, changes, moved, ranking] = await Promise.all([
    readGuides(sources),
    changing,
    movedPackages(sources, bases),
    gatherClues(run, sources, steadied).then((clues) => rank(clues, commandsOf(task).join('\n'), changing, sources)),
  ]);
  const intent = typeof past === 'object' ? await describeIntent(past, sources, ranking) : undefined;
  return { run, sources, guides, changes, intent, moved, ranking, steadied };
}

/** The same, with the source ranked by what the failing tests execute, unless reading was enough or none can be traced. */
export async function withTrace(found: Research, trace: (sample: Sample) => Promise<Trace>): Promise<Research> {
  const { run, ranking, sources } = found;
  const sample = !(await isSettled(ranking, sources)) && sampleOf(run);
  return sample ? { ...found, ranking: await rankByTrace(ranking, await trace(sample), sources) } : found;
}

/** What failed and why, in the same words each time. */
export function failuresIn({ run, steadied }: Research, maxChars: number): string {
  const tests = run.tests?.map((test) => (test.message ? { ...test, message: steadied(test.message) } : test));
  return steadied(failureText({ ...run, tests }, maxChars)).trim();
}
