import type { Policy } from '../permission/policy.ts';
import type { Proposal } from '../verify/evidence.ts';
import { problemsIn } from '../verify/findings.ts';
import { inspectChanges, type Inspector } from '../verify/inspect/inspect.ts';
import { MODES } from '../workspace/change.ts';
import { isWithin } from '../workspace/paths.ts';

/** What the model may write, given what it has unlocked so far. */
export class Locks {
  #unlocked: Proposal['unlocked'] = [];

  constructor(private inspector: Inspector) {}

  /** The whole baseline may show more files to be tests than a head start did. */
  follow(protection: Inspector['protection']): void {
    this.inspector = { ...this.inspector, protection };
  }

  get unlocked(): Proposal['unlocked'] {
    return this.#unlocked;
  }

  readonly unlock = (file: string, reason: string): void => {
    this.#unlocked = [...this.#unlocked, { file, reason }];
  };

  readonly reason: Policy['protection'] = (file, intent) => {
    const { protection } = this.inspector;
    const isAsked = intent === 'unlock' || this.#unlocked.some((each) => isWithin(each.file, file));
    const isOpen = (isAsked && protection.isUnlockable(file)) || (intent === 'add' && protection.takesNewTests(file));
    return isOpen ? undefined : protection.reason(file);
  };

  /** Refuses at the edit what verification would refuse at the end. An ignored file may be written, but stays out of a patch. */
  readonly vet = async (file: string, content: Uint8Array | string): Promise<void> => {
    const { tree } = this.inspector;
    const before = tree.stateOf(file);
    const change = { path: file, before, after: { mode: before?.mode ?? MODES.file, content: Buffer.from(content) } };
    const problems = problemsIn((await inspectChanges([change], this.#unlocked, this.inspector)).findings);
    if (problems.length === 0 || (await tree.ignored([file])).size > 0) return;
    throw new Error(`Nothing was written, since ${problems.join('; ')}.`);
  };
}
