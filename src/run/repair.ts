import { writeBrief } from '../brief/brief.ts';
import { type Research, withTrace } from '../brief/research.ts';
import { OverBudget } from '../agent/budget.ts';
import { OutOfTime } from '../agent/clock.ts';
import { type LoopEnd, runLoop } from '../agent/loop.ts';
import { runPromptLines } from '../agent/prompt-lines.ts';
import { SYSTEM_PROMPT, termsOf } from '../agent/system-prompt.ts';
import { messageOf } from '../task/errors.ts';
import type { Ending, PatchNeed } from '../verify/evidence.ts';
import { leftByFixes } from '../verify/fixes.ts';
import type { Gatherer } from '../verify/gatherer.ts';
import type { Tester } from '../verify/tester.ts';
import { PatchError } from '../workspace/change.ts';
import type { Protection } from '../suite/protection.ts';
import { traceTests } from '../suite/trace.ts';
import { converse, equip } from './equip.ts';
import type { Job } from './job.ts';
import { Locks } from './locks.ts';
import { Retests } from './retest.ts';
import { WorkingCopy } from './working-copy.ts';

const MAX_BRIEF_BYTES = 48_000;

/** Sets the model to work in a copy of its own. Its patches go to the gatherer; what is returned is why it stopped. */
export async function repair(job: Job, tester: Tester, gatherer: Gatherer, need: PatchNeed): Promise<Ending> {
  const { task, clock, transcript } = job;
  // The loop ends early enough for a partial patch to be verified. A head start does not show how long that takes.
  const wholeRunMs = need.before.focused ? Infinity : need.before.ms;
  const signal = clock.signal(Math.min(clock.left / 4, 2.5 * wholeRunMs + 1000));
  const stopped = (reason: string, cutShort = false): Ending => {
    return { kind: 'stopped', reason, cutShort, denials: transcript.totals.denials };
  };
  const protection = await gatherer.protection();
  const copy = new WorkingCopy(tester, await tester.products.layer.openToEdit());
  try {
    const research = await withTrace(await gatherer.research(leftByFixes(need)), (sample) => {
      transcript.record({ type: 'phase', text: 'Tracing the failing tests' });
      return traceTests(tester.products.layer, task, sample, signal);
    });
    gatherer.rerunWhileIdle(need);
    const locks = new Locks({ tree: tester.tree, protection, redactor: transcript.redactor });
    const { calls, toolbox, permit } = await equip(job, tester, copy, protection, locks, signal);
    const retests = new Retests(tester, gatherer, copy, locks, permit, toolbox, signal);
    const work = async (): Promise<LoopEnd> => {
      const terms = termsOf(task, calls.gate.offers('unlock_file'), gatherer.caveats);
      const brief = await briefFor(job, research, terms, copy, protection, signal);
      const conversation = converse(job, calls, SYSTEM_PROMPT, brief);
      return runLoop({
        ...calls,
        conversation,
        turns: task.limits.turns,
        afterTurn: (message) => retests.afterTurn(message),
      });
    };
    const end = await work().finally(toolbox.close);
    return end.kind === 'handed-over' ? end : stopped(end.kind === 'stopped' ? end.reason : 'The model stopped');
  } catch (error) {
    const reason = messageOf(error);
    if (error instanceof PatchError) return stopped(reason);
    if (error instanceof OverBudget) return stopped(reason, error.ofRun);
    if (!(error instanceof OutOfTime)) return { kind: 'failed', reason };
    if (transcript.totals.usage.requests > 0) return stopped(reason, true);
    return { kind: 'failed', reason: `${reason} before the model had answered.` };
  } finally {
    await copy.sandbox.close();
  }
}

/** The model's first message: the task's prompt with its `!` lines run, the failures and the likely source. */
async function briefFor(
  job: Job,
  research: Research,
  terms: string,
  copy: WorkingCopy,
  protection: Protection,
  signal: AbortSignal,
): Promise<string> {
  const { task, models } = job;
  // A token is about three bytes of code, and the brief may take a third of the context.
  const maxBytes = Math.min(MAX_BRIEF_BYTES, await models(task.model).contextTokens());
  const prompt = /^!/m.test(task.prompt) ? await expandPrompt(job, copy, signal) : task.prompt;
  const isProtected = (file: string): boolean => protection.reason(file) !== undefined;
  return writeBrief(research, {
    task,
    maxBytes,
    promptText: `${terms}\n${prompt}`,
    isProtected,
    sandbox: copy.sandbox,
  });
}

async function expandPrompt({ task, transcript }: Job, copy: WorkingCopy, signal: AbortSignal): Promise<string> {
  await copy.prepareForCommands();
  const text = await runPromptLines(
    copy.sandbox,
    task,
    signal,
    (command) => transcript.record({ type: 'command', purpose: 'prompt', ...command }),
    transcript.redactor.redact,
  );
  await copy.disownChanges();
  return text;
}
