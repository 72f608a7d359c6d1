import { runCommand, strictly } from '../sandbox/run-command.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { CopyFiles } from '../suite/copy-files.ts';
import { runCheck } from '../suite/run-check.ts';
import { type CheckRun, isUnread } from '../suite/suite-run.ts';
import type { Check } from '../task/task.ts';
import { type Change, differs, hashOf, MODES } from '../workspace/change.ts';
import { writeChanges } from '../workspace/write-changes.ts';
import { diskOf, readChange } from './changes.ts';
import type { Copies } from './copies.ts';
import { faultedFiles, findUnchecked } from './unchecked.ts';

/** One fix can give the next its work, and a tool may name only its first few files. */
const MAX_FIX_ROUNDS = 12;
/** Each costs a run of a check that names no file. */
const MAX_FILES_TO_TRY = 20;

/** Runs a task's checks and their `fix` commands, in copies of their own, where no test has left anything behind. */
export class Checks {
  readonly #runs = new Map<string, CheckRun[]>();

  constructor(private readonly copies: Copies) {}

  /** Every check, whichever are red. A check needs no confirming run, so the same files are checked once. */
  async run(changes: readonly Change[], signal?: AbortSignal): Promise<CheckRun[]> {
    const { checks } = this.copies.task;
    if (checks.length > 0 && !this.#runs.has(this.#keyOf(changes))) await this.#runUntil(changes, undefined, signal);
    return this.#runs.get(this.#keyOf(changes)) ?? [];
  }

  forget(): void {
    this.#runs.clear();
  }

  /** The changes, with what the `fix` commands of red checks make of them. The same list if that is nothing. */
  async fixed(changes: readonly Change[]): Promise<readonly Change[]> {
    const { checks } = this.copies.task;
    if (!checks.some(({ fix }) => fix) || (await this.copies.installer.problemWith(changes))) return changes;
    for (let round = 0; round < MAX_FIX_ROUNDS; round++) {
      let next = changes;
      await this.#runUntil(changes, async (run, { fix }) => {
        if (fix && run.diagnostics.length > 0) next = await this.#fix(run, fix, changes);
        return hashOf(next) !== hashOf(changes);
      });
      if (hashOf(next) === hashOf(changes)) break;
      changes = next;
    }
    return changes;
  }

  /** A run in one kind of copy says nothing of another. */
  #keyOf(changes: readonly Change[]): string {
    return `${this.copies.adaptations} ${hashOf(changes)}`;
  }

  /** Goes through the checks, and keeps their runs unless `stops` says that these files are of no further interest. */
  async #runUntil(
    changes: readonly Change[],
    stops?: (run: CheckRun, check: Check) => Promise<boolean>,
    signal?: AbortSignal,
  ): Promise<void> {
    const { task, tree } = this.copies;
    const known = this.#runs.get(this.#keyOf(changes));
    for (const [index, run] of (known ?? []).entries()) if (await stops?.(run, task.checks[index]!)) break;
    if (known) return;

    const work = async (sandbox: Sandbox): Promise<CheckRun[] | undefined> => {
      const done: CheckRun[] = [];
      for (const check of task.checks) {
        const run = await this.#check(sandbox, check.run, changes, signal);
        this.copies.recordCommand('check', { ...run, exitCode: run.exitCode || Number(run.diagnostics.length > 0) });
        if (await stops?.(run, check)) return undefined;
        done.push(run);
      }
      return done;
    };
    const runs = await this.copies.inCopy(changes, work, (done) => done?.every(({ timedOut }) => !timedOut) ?? false);
    if (!runs) return;
    const complaints = runs.flatMap(({ diagnostics, output }) => (diagnostics.some(isUnread) ? output : []));
    if (await this.copies.adaptTo(complaints.join('\n'))) return this.#runUntil(changes, stops, signal);
    for (const [index, before] of (this.#runs.get(this.#keyOf([])) ?? []).entries()) {
      const check = (files: readonly Change[]): Promise<CheckRun> =>
        this.copies.inCopy(files, (sandbox) => this.#check(sandbox, before.command, files, signal));
      runs[index]!.unchecked = await findUnchecked(before, runs[index]!, changes, tree, check);
    }
    this.#runs.set(this.#keyOf(changes), runs);
  }

  /** Of what the command writes, only the files that the check faults or that are changed already are kept. */
  #fix(check: CheckRun, command: string, changes: readonly Change[]): Promise<Change[]> {
    const { task, tree, signal } = this.copies;
    return this.copies.inCopy(changes, async (sandbox) => {
      const { code, ...done } = await runCommand(sandbox, strictly(command), { signal, timeout: task.limits.command });
      this.copies.recordCommand('fix', { ...done, command, exitCode: code });
      // It may have been stopped halfway through a file.
      if (done.timedOut) return [...changes];

      const [own, touched] = [new Set(tree.files), await sandbox.touched()];
      const wanted = new Set([...changes.map(({ path }) => path), ...faultedFiles(check)]);
      const others = [...touched.keys()].filter((file) => own.has(file) && !wanted.has(file));
      const kept = new Map(changes.map((change) => [change.path, change]));
      const written: Change[] = [];
      for (const file of wanted) if (touched.has(file)) written.push(await readChange(sandbox, tree, file));
      if (check.diagnostics.some(isUnread)) written.push(...(await this.#neededBy(check, sandbox, others)));
      for (const change of written) if (change.after?.mode !== MODES.link) kept.set(change.path, change);
      return [...kept.values()].filter(differs).sort((a, b) => (a.path < b.path ? -1 : 1));
    });
  }

  /** A check that names no file faults those with which it turns red again when they are put back. */
  async #neededBy({ command }: CheckRun, sandbox: Sandbox, files: string[]): Promise<Change[]> {
    const passes = async (): Promise<boolean> => (await this.#check(sandbox, command, [])).diagnostics.length === 0;
    if (files.length > MAX_FILES_TO_TRY || !(await passes())) return [];
    const needed: Change[] = [];
    for (const file of files) {
      const change = await readChange(sandbox, this.copies.tree, file);
      if (!differs(change)) continue;
      await writeChanges(diskOf(sandbox), [{ path: file, before: change.after, after: change.before }]);
      if (await passes()) continue;
      await writeChanges(diskOf(sandbox), [change]);
      needed.push(change);
    }
    return needed;
  }

  async #check(sandbox: Sandbox, command: string, changes: readonly Change[], signal?: AbortSignal): Promise<CheckRun> {
    const { task, tree } = this.copies;
    const files = new CopyFiles(tree, task.workdir, sandbox.root, changes);
    return runCheck(sandbox, task, command, files, signal ?? this.copies.signal);
  }
}
