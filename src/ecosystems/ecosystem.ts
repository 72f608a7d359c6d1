import type { Hosting } from '../sandbox/hosting.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Tree } from '../workspace/tree.ts';
import type { Build } from './build.ts';
import type { PackageManager } from './package-manager.ts';
import type { Project, Suite } from './project.ts';
import type { SourceFiles } from './source-files.ts';
import type { LineReader, ReportedTest, Tally, TestCase } from './tally.ts';

/** What a file is for. When a name suggests several roles, the first counts. Product code has none. */
export const FILE_ROLES = [
  'installed dependency',
  'CI file',
  'lockfile',
  'mock',
  'test data',
  'test',
  'test script',
  'helper',
  'manifest',
  'runner configuration',
  'check configuration',
  // A test, unless its content shows that it is product code.
  'likely test',
  // Unlike a manifest, it has no say in how the tests run.
  'dependency list',
] as const;
export type FileRole = (typeof FILE_ROLES)[number];

/** All that is known of one language. Patterns have no flags, since those of all ecosystems are joined. */
export interface Ecosystem {
  name: string;
  /** Of its source files. */
  extensions: string[];
  /** Match a path from the folder of any project that holds the file. */
  roles?: Patterns<FileRole>;
  /** Match the paths that running things leaves behind. */
  byProducts?: Patterns<'cache' | 'other'>;
  /** The names of folders that the model's searches skip, even where git does not ignore them. */
  neverSource?: string[];
  /** Match the start of the line on which a test begins, after its indentation. */
  testStarts?: RegExp[];
  /** Match a line by which a tool says that it could not start. */
  signs?: Patterns<Sign>;
  /** Match a line that a tool prints of any failure, and that names no cause. */
  boilerplate?: RegExp[];
  /** What its tools need and say that they lack, even from within a test. */
  lacks?: Lack[];
  /** Match a line that tells the model nothing: a frame outside the project, or a test that passed. */
  noise?: Patterns<'frame' | 'passing'>;
  /** Global patterns for what its tools print differently each time, or repeat from the source, with their replacements. */
  unsteady?: [RegExp, string][];
  /** Match code that could turn tests green without mending anything. */
  smells?: Patterns<Smell>;
  /** Match a comment or an attribute that turns a check off, or takes code out of the build. */
  suppressions?: RegExp[];
  /** Match code that renames or links a file, which fails from one mount to another. */
  movesFiles?: RegExp[];
  /** Match the paths of files that mostly pass on what others export. */
  gateways?: RegExp[];
  /** Patterns for the programs that run the file that they are given. */
  interpreters?: string[];
  /** Its tests are usually in the file that they test. */
  testsBesideCode?: boolean;
  runners?: Runner[];
  probe?: Probe;
  tracer?: Tracer;
  /** Its compilers, linters and formatters. Where two could read the same lines, the first does. */
  checkers?: Checker[];
  packageManagers?: PackageManager[];
  builds?: Build[];
  hosting?: Hosting;
  /** The suites for which `init` writes tasks. */
  detect?(project: Project): Suite[];
  /** The tools that `init` looks for among the scripts, workflows and configuration of those suites. */
  checkTools?: CheckTool[];
  /** The project's own files that a file depends on. */
  imports?(file: string, text: string, sources: SourceFiles): Imported | Promise<Imported>;
  /** Rewrites stack frames that give no path as `path:line`. */
  spellFrames?(text: string): string;
  /** The commands that `command` runs by name, as npm's scripts. `read` gives a file of the workdir, or ''. */
  scripts?(command: string, read: (name: string) => Promise<string>): Promise<Script[]>;
  /** Whether the text has tests in it. Less is needed if its file `isNamed` like a test. */
  declaresTests?(text: string, collected: readonly TestCase[], isNamed: boolean): boolean;
  /** Whether a file with tests in it holds the code under test too. */
  testsItself?(file: string, text: string, sources: SourceFiles): boolean;
  /** The tests inside a source file. It is asked of every file, since documents hold examples too. */
  inlineTests?(file: string, text: string, isCollected: boolean): Partial<InlineTests> | undefined;
  /** The project's files of which a sandbox has an installed copy. */
  installedCopy?(open: () => Promise<Sandbox>, sources: SourceFiles): Promise<InstalledCopy | undefined>;
  /** Where the host may have the packages that a command did not find. */
  hostPackages?(search: PackageSearch): HostPackage[];
  /** The package that `lines[index]` says is missing. */
  missingImport?(lines: string[], index: number, sources: SourceFiles, hasSetup: boolean): Promise<Missing | undefined>;
}

export type Patterns<Kind extends string> = Partial<Record<Kind, RegExp[]>>;
export type Imported = (string | undefined)[];
export type Sign = 'program' | 'toolchain' | 'dependency' | 'command' | 'empty';
export type Smell = 'exit' | 'runner' | 'equality' | 'detection' | 'reports' | 'dynamic' | 'helper' | 'assertion';

export interface Script {
  text: string;
  /** It is a recipe of several steps, which may run the program under test as well as the tests. */
  isRecipe?: boolean;
}

export interface InlineTests {
  tests: string[];
  /** Examples in documentation, of which a fix may add more. */
  examples: string[];
}

export interface Lack {
  /** Matches the line that says so. */
  sign: RegExp;
  /** It counts only in a run with no network, in which no test failed and some name could not be resolved. */
  isDownload?: boolean;
  cause: string;
  cure: string;
}

export interface InstalledCopy {
  files: string[];
  /** Code that makes the file `marker` when it is loaded. */
  marking(marker: string): string;
  cure: string;
}

export interface PackageSearch {
  /** The names and paths in those complaints of something missing that match. */
  namesIn: (complaint: RegExp) => string[];
  /** The folders from which they may have been imported, and all above those. */
  folders: string[];
  tree: Tree;
  hostPath: string;
}

export interface HostPackage {
  path: string;
  /** How to bring it in, if it lies outside the tree. */
  cure: string;
}

export interface Missing {
  name: string;
  isDeclared: boolean;
  /** The lines that may name the file that imported it, the likeliest first. */
  nearby: string[];
}

/** What is put into a run's own folder, outside the tree, to watch the runners at any depth of scripts. */
export interface Probe {
  files?: Record<string, string>;
  /** Scripts that stand in for programs on PATH. They get `$real`, the program, and `$folder`. */
  shims?: Record<string, string>;
  /** Bash that runs once the files are in `$folder`. `$sandboxed` is empty if it could reach the user's own files. */
  prepare?: string;
  /** Values to put before those of the tests' variables, or in place of a home. `focus` is also in the file `focus.<ecosystem>`. */
  env?(folder: string, focus: string[]): Record<string, string>;
  /** Variables for a run with a seed, unless the project sets them. The seed is also in the file `seed`. */
  seeded?(seed: number): Record<string, string>;
}

/** Counts the lines that a run of some tests executes, for the brief. */
export interface Tracer {
  /**
   * More files for the probe's folder, which the probe loads if they are there. They write `/path/file:line count` or
   * `/path/file:first-last count` to files in `$AGENT_RUN_TRACE`.
   */
  files(tests: readonly TestCase[]): Record<string, string>;
  /** Each process that it counts in must be built anew. */
  compiles?: boolean;
  /** Matches the message of a failure after which no counts are written. */
  fatal?: RegExp;
}

/** Reads a tool's usual output, so that the project needs no flag and the tool may run behind any script. */
export interface Checker {
  name: string;
  /**
   * Matches one diagnostic, from the start of a line. Its groups are `file`, `line`, `column`, `rule`, `message`,
   * `detail` for what explains it further, and `warning`, which takes part only in one. With no `message`, the
   * diagnostic says that the file is not formatted.
   */
  pattern: RegExp;
  /** For a tool that names the `file` once, above its diagnostics. */
  heading?: RegExp;
  /** A line by which it says that its warnings fail it. */
  failsOnWarnings?: RegExp;
  /** It lists its findings and exits with 0, so scripts swallow the list to test it. Matches a bare call of it. */
  listsQuietly?: RegExp;
}

export interface CheckTool {
  /** Matches a call that only checks, from the program's name on. */
  call: RegExp;
  /** The writing form of such a call. */
  fix?(call: string): string;
  /** The usual call, for a project that configures the tool. */
  configured?(project: Project, folder: string): string | false;
}

export interface Runner {
  /** The first part of each of its tests' paths. */
  name: string;
  /** What a focused run must select to run the test. Undefined when only a whole run will do. */
  selector?(test: TestCase): string | undefined;
  /**
   * Tests share a process if this many names of their paths agree. It is set where single tests can be run: by their
   * selectors, or by their paths in the file `exact.json`.
   */
  processDepth?: number;
  /** Its probe cannot keep a failure out of the exit code, as known failures need. */
  cannotExcuse?: boolean;
  /** Reads the probe's reports whose names end in `.<name>`. */
  reader?: (tally: Tally, stderr: string) => LineReader;
  /** Reads a file of the task's `results` that is in the runner's own format. */
  results?: { extension: string; read: (text: string, file: string, add: (test: ReportedTest) => void) => void };
  /** The versions of TAP in which its output may repeat what it has reported. No version line means 13. */
  printsTap?: number[];
  /** For a runner that writes JUnit XML by itself, and is focused through the environment. */
  junit?: {
    /** Bash that adds its reports to `$@`. */
    list(command: string): string;
    reports: RegExp;
    source(report: string, className: string, stack: string): { file: string; line: number };
  };
  /** Adds what only the command's output shows. `stdout` is whole, and `output` has both streams, clipped. */
  readOutput?(tally: Tally, run: { command: string; stdout: string; output: string }, ask: Ask): void | Promise<void>;
}

/** Runs bash where the tests ran, and gives its standard output. */
export type Ask = (script: string) => Promise<string>;
