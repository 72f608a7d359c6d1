import { posix } from 'node:path';
import type { TestCase } from '../ecosystems/tally.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Change } from '../workspace/change.ts';
import type { Tree } from '../workspace/tree.ts';
import type { Installer } from './installer.ts';
import { covers, filesOf, type Project, textIn } from './projects.ts';

/**
 * Lockfiles that made `setup` fail, by being out of step with their manifests. `setup` may not run again on a patch,
 * so it goes on with a lockfile made from the user's own manifest. Each stale one then counts as a failing test.
 */
export class StaleLocks {
  readonly #complaints = new Map<Project, string>();

  constructor(
    private readonly installer: Installer,
    private readonly tree: Tree,
    private readonly workdir: string,
  ) {}

  /** Locks the project of which a failed command complains, if there is one. The command is then worth another try. */
  async relock(sandbox: Sandbox, command: string, output: string): Promise<boolean> {
    const isNamed = ({ root }: Project): boolean =>
      command.split(/[\s=;&'"]+/).some((word) => posix.join(this.workdir, word, '.') === root);
    const suspects = (await this.installer.projects())
      .filter((each) => each.lockfile && each.manager.outOfStep?.test(output) && !this.#complaints.has(each))
      .sort((a, b) => b.root.length - a.root.length);
    const project = suspects.find((each) => isNamed(each) || covers(each, this.workdir));
    if (!project) return false;
    const { manager, lockfile } = project;
    const title = `${manager.name}: lock, for setup alone`;
    await this.installer.run(sandbox, project, title, manager.lock!()).catch((error: Error) => {
      throw new Error(`Setup failed: ${lockfile} is out of step, and its manifest cannot be locked. ${error.message}`);
    });
    const complaint = output.slice(output.lastIndexOf('\n', output.search(manager.outOfStep!)) + 1).split('\n', 8);
    const advice = 'Call set_dependency for a package as the manifest declares it, and the project is locked again.';
    this.#complaints.set(
      project,
      `${lockfile} is out of step, so \`${command}\` fails. ${advice}\n${complaint.join('\n')}`,
    );
    return true;
  }

  /** Puts the user's files back, once `setup` has ended. */
  async restore(sandbox: Sandbox): Promise<void> {
    for (const file of [...this.#complaints.keys()].flatMap(filesOf))
      await sandbox.write(file, await textIn(this.tree, file));
  }

  /** For changes that were installed. An install is from the lockfile alone, so one that worked proves it in step. */
  async testsOf(changes: readonly Change[], installer: Installer): Promise<TestCase[]> {
    const updated = this.#complaints.size > 0 ? [...(await installer.updatesIn(changes)).keys()] : [];
    return [...this.#complaints].map(([project, message]) => {
      const name = `${project.lockfile} is in step with its manifest`;
      const test = { id: `setup ${name}`, name, path: ['setup', name] };
      return updated.some(({ lockfile }) => lockfile === project.lockfile)
        ? { ...test, status: 'passed' }
        : { ...test, status: 'failed', message };
    });
  }
}
