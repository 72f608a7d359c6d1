import { Installer } from '../dependencies/installer.ts';
import { clip } from '../sandbox/capture.ts';
import type { Sandbox, Sandboxes } from '../sandbox/sandbox.ts';
import { BuildProducts } from '../suite/build-products.ts';
import { ByProducts } from '../suite/by-products.ts';
import type { Task } from '../task/task.ts';
import type { EventOf } from '../transcript/format.ts';
import type { Transcript } from '../transcript/transcript.ts';
import type { Change } from '../workspace/change.ts';
import type { Tree } from '../workspace/tree.ts';
import { writeChanges } from '../workspace/write-changes.ts';
import { diskOf } from './changes.ts';

type Command = Pick<EventOf<'command'>, 'command' | 'exitCode' | 'output' | 'ms'>;

/** One task's fresh copies, each with a patch, its dependencies and what has been built already. */
export class Copies {
  readonly byProducts = new ByProducts();
  readonly installer: Installer;
  readonly products: BuildProducts;
  /** How often the way of making copies has changed. */
  adaptations = 0;

  constructor(
    readonly task: Task,
    readonly tree: Tree,
    readonly sandboxes: Sandboxes,
    readonly transcript: Transcript,
    readonly signal: AbortSignal,
  ) {
    this.installer = new Installer(task, tree, sandboxes, transcript, signal);
    this.products = new BuildProducts(task, tree, sandboxes, signal);
  }

  /**
   * Works in a fresh copy that has the changes. Whatever else is written there is a by-product. If there are no changes,
   * and `hasBuilt` says that the work ran to its end, what it compiled is kept for later copies.
   */
  async inCopy<Value>(
    changes: readonly Change[],
    work: (sandbox: Sandbox) => Promise<Value>,
    hasBuilt?: (value: Value) => boolean,
  ): Promise<Value> {
    const installed = await this.installer.layerFor(changes);
    const sandbox = await (installed === this.sandboxes ? this.products.layer : installed).open();
    try {
      await writeChanges(diskOf(sandbox), changes);
      await this.products.outdate(sandbox, changes);
      const value = await work(sandbox);
      const [patched, touched] = [new Set(changes.map((change) => change.path)), await sandbox.touched()];
      for (const file of touched.keys()) {
        if (!patched.has(file)) this.byProducts.add(file, changes.length > 0 ? 'patched' : 'unpatched');
      }
      if (changes.length === 0 && hasBuilt?.(value)) await this.products.keep(sandbox, touched);
      return value;
    } finally {
      await sandbox.close();
    }
  }

  /** Whether a command failed through the way in which copies are made. Later ones are made otherwise, so it is worth another try. */
  async adaptTo(output: string): Promise<boolean> {
    return (await this.sandboxes.adaptTo(output)) && this.adapted();
  }

  protected adapted(): true {
    this.transcript.record({ type: 'phase', text: 'Trying again on a slower, full copy' });
    this.adaptations++;
    return true;
  }

  recordCommand(purpose: EventOf<'command'>['purpose'], { command, exitCode, output, ms }: Command): void {
    this.transcript.record({ type: 'command', purpose, command, exitCode, output: this.excerpt(output), ms });
  }

  excerpt(output: string, maxChars?: number): string {
    return clip(this.transcript.redactor.redact(output), maxChars);
  }
}
