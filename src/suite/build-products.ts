import { posix } from 'node:path';
import type { Build } from '../ecosystems/build.ts';
import { ECOSYSTEMS, isCode } from '../ecosystems/registry.ts';
import { SourceFiles } from '../ecosystems/source-files.ts';
import { quote } from '../sandbox/quote.ts';
import { type CommandResult, runCommand } from '../sandbox/run-command.ts';
import type { Layer, Sandbox, Sandboxes } from '../sandbox/sandbox.ts';
import type { Task } from '../task/task.ts';
import type { Change } from '../workspace/change.ts';
import { DELETED } from '../workspace/copier.ts';
import { lineage } from '../workspace/paths.ts';
import type { Tree } from '../workspace/tree.ts';

const BUILDS = ECOSYSTEMS.flatMap(({ builds }) => builds ?? []);

/** What the compilers made of the unpatched code. Later copies start with it, but with nothing that a test wrote. */
export class BuildProducts {
  layer: Layer;
  readonly #folders = new Map<Build, string[]>();
  readonly #sources: SourceFiles;

  constructor(
    private readonly task: Task,
    tree: Tree,
    private readonly sandboxes: Sandboxes,
    private readonly signal: AbortSignal,
  ) {
    this.layer = sandboxes;
    this.#sources = new SourceFiles(tree, task.workdir);
  }

  /** Keeps what was built in a copy with no changes. Nothing can run in that copy afterwards. */
  async keep(sandbox: Sandbox, touched: ReadonlyMap<string, string>): Promise<void> {
    const written = [...touched.keys()];
    const paths: string[] = [];
    for (const build of BUILDS) {
      const folders = new Set(build.folders(written, this.#sources));
      // With no sandbox, the caches are the user's own, and not ours to clean.
      if (folders.size === 0 || (build.caches && this.task.sandbox === 'none')) continue;
      this.#folders.set(build, [...new Set([...(this.#folders.get(build) ?? []), ...folders])]);
      const isProduct = (file: string): boolean =>
        [...lineage(file), '.'].some((each) => folders.has(each) && build.products?.test(posix.relative(each, file)));
      const products = written.filter(isProduct);
      // Only files can be kept, so an old product that the build deleted would come back beside the new ones.
      if (products.some((file) => touched.get(file) === DELETED)) continue;
      const caches = build.caches ? (await this.#run(sandbox, build.caches)).stdout.split('\n') : [];
      paths.push(...caches.filter((line) => line.startsWith('/')));
      for (const file of products) paths.push(posix.join(sandbox.root, file));
    }
    // If the run rewrote source files, its products do not match the source of the next copy.
    if (paths.length === 0 || written.some((file) => this.#sources.has(file) && isCode(file))) return;
    this.layer = (await this.sandboxes.keepFrom(sandbox, paths)) ?? this.layer;
  }

  /** For products with which the tests do not start. False if there are none. */
  drop(): boolean {
    const hadAny = this.layer !== this.sandboxes;
    this.layer = this.sandboxes;
    return hadAny;
  }

  /** Removes from a copy what would hide its changes from a build, be it kept here or the user's own. */
  async outdate(sandbox: Sandbox, changes: readonly Change[]): Promise<void> {
    for (const [build, folders] of this.#folders) {
      const command = await build.outdate?.(changes, this.#sources);
      if (!command) continue;
      const script = `for folder in ${quote(...folders)}; do (cd "./$folder" 2>/dev/null || exit 0; ${command}) || exit; done`;
      const { code, output } = await this.#run(sandbox, script, '.');
      if (code !== 0) throw new Error(`Could not remove stale build products: ${output.trim().slice(-300)}`);
    }
  }

  #run(sandbox: Sandbox, command: string, cwd?: string): Promise<CommandResult> {
    return runCommand(sandbox, command, { cwd, signal: this.signal, timeout: this.task.limits.command });
  }
}
