import type { Progress } from '../agent/loop.ts';
import { KEEP_GOING, NOT_ACCEPTED } from '../agent/system-prompt.ts';
import { failureText } from '../suite/failure-text.ts';
import { redactRun } from '../suite/redact-run.ts';
import { sharesNetwork } from '../task/task.ts';
import type { Toolbox } from '../tools/tool.ts';
import type { ModelMessage } from '../transcript/format.ts';
import { type Conclusion, isNeed, type PatchNeed } from '../verify/evidence.ts';
import type { Gatherer } from '../verify/gatherer.ts';
import { offerOfDiff } from '../verify/offer.ts';
import type { Tester } from '../verify/tester.ts';
import { type Change, hashOf } from '../workspace/change.ts';
import { makePatch } from '../workspace/patch.ts';
import type { InstallPermit } from './install-permit.ts';
import type { Locks } from './locks.ts';
import type { WorkingCopy } from './working-copy.ts';

const MAX_FAILURE_CHARS = 6000;
const MAX_NAMED = 5;

/** After each turn that changed files, offers them as a patch, and tells the model what came of it. */
export class Retests {
  #tested = '';
  #hasOffered = false;
  /** What to tell a model that thinks that it is done. */
  #standing = KEEP_GOING;
  #explanation: string | undefined;

  constructor(
    private readonly tester: Tester,
    private readonly gatherer: Gatherer,
    private readonly copy: WorkingCopy,
    private readonly locks: Locks,
    private readonly permit: InstallPermit,
    private readonly toolbox: Toolbox,
    private readonly signal: AbortSignal,
  ) {}

  async afterTurn(message: ModelMessage): Promise<Progress> {
    if (message.calls.length === 0) return { done: false, remark: this.#standing };
    const { copy, locks } = this;
    const remarks = (await copy.refresh()).map((file) => `Git ignores ${file}, so it cannot be part of the fix.`);
    const protection = await this.gatherer.protection();
    const scripts = copy.scripts.filter(({ path }) => !protection.roleOf(path));
    const changes = copy.changes.filter((change) => !scripts.includes(change));
    const regenerated = copy.regenerated.filter(({ path }) => !locks.reason(path, 'change'));
    const state = `${hashOf(changes)} ${hashOf([...regenerated, ...scripts])} ${locks.unlocked.length}`;
    if (state === this.#tested) return { done: false, remark: remarks.join('\n') };
    this.#tested = state;
    this.#explanation = explanationIn(message) ?? this.#explanation;
    // Unlocking alone changes nothing that could be tested.
    if (copy.changes.length + regenerated.length === 0 && !this.#hasOffered)
      return { done: false, remark: remarks.join('\n') };

    // Inspection refuses a locked file before anything is installed.
    const open = changes.filter(({ path }) => !locks.reason(path, 'change'));
    const refusal = (await this.permit.refusal(open)) ?? (await this.permit.refusal([...open, ...regenerated]));
    if (refusal) {
      this.#standing = NOT_ACCEPTED;
      return { done: false, remark: [...remarks, `Nothing was retested. ${refusal}`].join('\n') };
    }

    let step = await this.#offer(changes);
    // Only a run can tell a generated file or a script that the tests need from one that is merely left behind.
    for (const more of [regenerated, scripts].filter(({ length }) => length > 0)) {
      if (!isNeed(step) || step.denial) break;
      const withMore = await this.#offer([...changes, ...more]);
      step = isNeed(withMore) && withMore.mended.length <= step.mended.length ? await this.#offer(changes) : withMore;
    }
    if (!isNeed(step)) return { done: true };
    locks.follow(await this.gatherer.protection());
    if (!sharesNetwork(this.tester.task) || !copy.ranCommands) this.gatherer.rerunWhileIdle(step);
    this.#standing = step.denial || step.problems.length > 0 ? NOT_ACCEPTED : KEEP_GOING;
    return { done: false, remark: [...remarks, this.#describe(step)].join('\n') };
  }

  async #offer(changes: readonly Change[]): Promise<Conclusion | PatchNeed> {
    const { task, tree } = this.tester;
    // A server that the model left running must not answer the tests of another copy, or hold their port.
    if (sharesNetwork(task)) await Promise.all([this.toolbox.stopProcesses(), this.copy.stopServices()]);
    this.#hasOffered = true;
    const paths = changes.map(({ path }) => path);
    const offer = paths.length > 0 && (await offerOfDiff(tree, await makePatch(tree.root, changes), 'model', paths));
    await this.gatherer.offer(
      offer ? { ...offer, explanation: this.#explanation, unlocked: this.locks.unlocked } : undefined,
    );
    return this.gatherer.gather(this.signal);
  }

  #describe({ problems, denial, before, after, mended, addsTests }: PatchNeed): string {
    const failures = after && failureText(redactRun(after, this.tester.transcript.redactor), MAX_FAILURE_CHARS, before);
    if (denial)
      return `Everything passes, but a review denied the patch: ${denial}\nYour edits are still in place. You have one more try.`;
    if (problems.length > 0)
      return [`The patch cannot be accepted, since ${problems.join('; ')}.`, failures].join('\n').trim();
    if (!failures) return this.copy.changes.length > 0 ? '' : 'The files are as they were at the start.';
    const more = mended.length > MAX_NAMED ? `, and ${mended.length - MAX_NAMED} more` : '';
    return [
      `The runner retested on a clean copy${addsTests ? ', without the tests and test data that you added' : ''}.`,
      mended.length > 0 ? `Now passing: ${mended.slice(0, MAX_NAMED).join('; ')}${more}.` : 'Nothing is mended yet.',
      `Still red:\n${failures}`,
    ].join(' ');
  }
}

function explanationIn({ text, calls }: ModelMessage): string | undefined {
  const said = [text, ...calls.map((call) => call.args.instruction)];
  return said
    .find((each): each is string => typeof each === 'string' && each.trim() !== '')
    ?.trim()
    .slice(0, 1000);
}
