import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import type { Revision } from '../ecosystems/package-manager.ts';
import { clip } from '../sandbox/capture.ts';
import { quote } from '../sandbox/quote.ts';
import { runCommand, strictly } from '../sandbox/run-command.ts';
import type { Layer, Sandbox } from '../sandbox/sandbox.ts';
import type { Task } from '../task/task.ts';
import type { Transcript } from '../transcript/transcript.ts';
import type { Change } from '../workspace/change.ts';
import type { Tree } from '../workspace/tree.ts';
import { admit, type Admitted, checkSources, InstallError, isChanged } from './admission.ts';
import { filesOf, findProjects, isDependencyFile, type Project, textIn } from './projects.ts';

const MAX_ERROR_CHARS = 3000;

/**
 * Installs what a patch's manifests and lockfiles ask for. A sandbox with the network starts from the user's own
 * files and gets only what `admit` lets through, so no source, script or setting of a patch is ever in it.
 */
export class Installer {
  #projects: Promise<Project[]> | undefined;
  readonly #layers = new Map<string, Promise<Layer>>();

  constructor(
    private readonly task: Task,
    private readonly tree: Tree,
    private readonly base: Layer,
    private readonly transcript: Transcript,
    private readonly signal: AbortSignal,
  ) {}

  projects(): Promise<Project[]> {
    return (this.#projects ??= findProjects(this.tree, this.task.workdir));
  }

  /** The projects in which the changes alter what is installed, with their files as admitted. */
  async updatesIn(changes: readonly Change[]): Promise<Map<Project, Admitted>> {
    const paths = changes.map(({ path }) => path).filter(isDependencyFile);
    const updates = new Map<Project, Admitted>();
    for (const project of paths.length > 0 ? await this.projects() : []) {
      const files = filesOf(project).some((file) => paths.includes(file)) && (await admit(project, this.tree, changes));
      if (files && [...files.values()].some(isChanged)) updates.set(project, files);
    }
    return updates;
  }

  /** The layer that has the packages for these changes, though not the changes. Each is installed once. */
  async layerFor(changes: readonly Change[]): Promise<Layer> {
    const updates = [...(await this.updatesIn(changes))];
    if (updates.length === 0) return this.base;
    const key = createHash('sha256')
      .update(JSON.stringify(updates.map(([, files]) => [...files])))
      .digest('hex');
    if (!this.#layers.has(key)) this.#layers.set(key, this.#install(updates));
    return this.#layers.get(key)!;
  }

  /** Why the dependencies of these changes cannot be installed, if so. */
  async problemWith(changes: readonly Change[]): Promise<string | undefined> {
    try {
      await this.layerFor(changes);
    } catch (error) {
      if (error instanceof InstallError) return error.message;
      throw error;
    }
  }

  /** So that a registry's passing fault is not held against a second try. */
  async forgetFailures(): Promise<void> {
    for (const [key, layer] of this.#layers) await layer.catch(() => this.#layers.delete(key));
  }

  /** The files that change when the project is locked with these changes. `name` is a package just declared. */
  async lock(project: Project, changes: readonly Change[], name: string): Promise<Map<string, string>> {
    const { manager, lockfile } = project;
    const files = await admit(project, this.tree, changes);
    const locked = new Map<string, string>();
    if (!lockfile || !manager.lock) return locked;
    const command = manager.lock(name);
    const lock = async (sandbox: Sandbox): Promise<void> => {
      await this.#checkSources(sandbox, project, files.get(lockfile)!);
      await this.#withFiles(sandbox, project, files, async () => {
        await this.run(sandbox, project, `${manager.name}: lock ${name}`, command);
        for (const [file, { after }] of files) {
          const text = (await sandbox.read(file).catch(() => after)).toString();
          if (text !== after) locked.set(file, text);
        }
      });
    };
    await this.base.extend(lock, { network: true });
    // Some managers write the manifest too. One that was given only in part cannot be taken back.
    const isWhole = (file: string): boolean =>
      changes.every(({ path, after }) => path !== file || after?.content.toString() === files.get(file)!.after);
    return new Map([...locked].filter(([file]) => isWhole(file)));
  }

  /** Runs one of the manager's commands, and records it under `title`. */
  async run(sandbox: Sandbox, { manager, root }: Project, title: string, command: string): Promise<void> {
    const { code, timedOut, ms, ...printed } = await runCommand(sandbox, strictly(command), {
      cwd: root,
      // Managers build what they take from git, whatever they are told of scripts.
      env: { ...manager.env, GIT_ALLOW_PROTOCOL: 'none' },
      timeout: this.task.limits.command,
      signal: this.signal,
    });
    const output = clip(this.transcript.redactor.redact(printed.output), MAX_ERROR_CHARS);
    this.transcript.record({ type: 'command', purpose: 'setup', command: title, exitCode: code, output, ms });
    if (timedOut) throw new InstallError(`${manager.name} ran past limits.command.`);
    if (code !== 0) throw new InstallError(`${manager.name} exited with ${code}:\n${output.trim()}`);
  }

  async #install(updates: [Project, Admitted][]): Promise<Layer> {
    // Once one project's packages are in place, a command for the next could run them.
    const placing = updates.filter(([{ manager }]) => !manager.onlyDownloads);
    if (placing.length > 1) {
      const files = placing.map(([{ manifests }]) => manifests[0]).join(' and ');
      throw new InstallError(`${files} are installed apart, and one patch may change the dependencies of only one.`);
    }
    const isSandboxed = this.task.sandbox !== 'none';
    const steps = [...updates.filter((each) => !placing.includes(each)), ...placing].map(([project, files]) => {
      const { manager, manifests, lockfile, root } = project;
      const revision = lockfile === undefined ? undefined : files.get(lockfile);
      const revisions = { manifests: manifests.map((file) => files.get(file)!), lockfile: revision };
      const title = `${manager.name}: install the patch's dependencies in ${root}`;
      const run = (sandbox: Sandbox, command: string): Promise<void> =>
        this.#withFiles(sandbox, project, files, () => this.run(sandbox, project, title, command));
      return { project, revision, run, commands: () => manager.install({ ...revisions, isSandboxed }) };
    });
    this.transcript.record({ type: 'phase', text: "Installing the patch's dependencies" });
    const online = async (sandbox: Sandbox): Promise<void> => {
      for (const { project, revision } of steps) if (revision) await this.#checkSources(sandbox, project, revision);
      for (const { run, commands } of steps) await run(sandbox, commands().online);
    };
    const layer = await this.base.extend(online, { network: true });
    const rest = steps.filter(({ commands }) => commands().offline);
    const offline = async (sandbox: Sandbox): Promise<void> => {
      for (const { run, commands } of rest) await run(sandbox, commands().offline!);
    };
    return rest.length > 0 ? layer.extend(offline, { network: false }) : layer;
  }

  #checkSources(sandbox: Sandbox, project: Project, lockfile: Revision): Promise<void> {
    const { manager, root } = project;
    const options = { cwd: root, signal: this.signal, timeout: this.task.limits.command };
    const registries = async (): Promise<string> =>
      (await runCommand(sandbox, manager.registries ?? '', options)).stdout;
    return checkSources(project, lockfile, registries);
  }

  /** The user's files come back afterwards, so that nothing that a manager mends in passing counts for a patch. */
  async #withFiles(
    sandbox: Sandbox,
    { manager, root }: Project,
    admitted: Admitted,
    work: () => Promise<void>,
  ): Promise<void> {
    const files = new Map(admitted);
    for (const [name, disarm] of Object.entries(manager.settings ?? {})) {
      const before = await textIn(this.tree, posix.join(root, name));
      if (before) files.set(posix.join(root, name), { before, after: disarm(before) });
    }
    const put = async (side: keyof Revision): Promise<void> => {
      for (const [file, { [side]: text }] of files) {
        await (text ? sandbox.write(file, text) : runCommand(sandbox, quote('rm', '-f', '--', file), { cwd: '.' }));
      }
    };
    await put('after');
    await work();
    await put('before');
  }
}
