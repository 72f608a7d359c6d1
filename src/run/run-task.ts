import { OutOfTime } from '../agent/clock.ts';
import { intentOfBranch } from '../brief/intent.ts';
import { SourceFiles } from '../ecosystems/source-files.ts';
import { HOSTING } from '../ecosystems/registry.ts';
import { createSandboxes } from '../sandbox/sandboxes.ts';
import { Site } from '../sandbox/site.ts';
import { leadOf } from '../suite/lead.ts';
import type { Selection } from '../suite/suite-run.ts';
import { messageOf } from '../task/errors.ts';
import type { Result } from '../transcript/format.ts';
import { type Conclusion, type Ending, type Interruption, isNeed, rulesOf } from '../verify/evidence.ts';
import { FIXES_ALONE } from '../verify/fixes.ts';
import { Gatherer } from '../verify/gatherer.ts';
import { type Offer, offerOfDiff } from '../verify/offer.ts';
import { Tester } from '../verify/tester.ts';
import { openTree } from '../workspace/open-tree.ts';
import type { Tree } from '../workspace/tree.ts';
import { findCulprit } from './bisect.ts';
import { recall } from './history.ts';
import type { Job } from './job.ts';
import { repair } from './repair.ts';
import { report } from './report.ts';

/** Gives one task what it runs in, and reports what comes of it. */
export async function runTask(job: Job): Promise<Result> {
  const { task, env, hide, sites, transcript, clock, meter, models, earlier } = job;
  const signal = clock.signal();
  const tree = openTree(task, job.snapshot);
  transcript.redactor.learn(job.snapshot.secrets);
  const site = sites.of(task, () => new Site(task, tree, env, hide, HOSTING));
  const sandboxes = createSandboxes(task, tree, env, site);
  const tester = new Tester(task, tree, sandboxes, transcript, signal);
  const start = { rules: rulesOf(task, job.patch !== undefined, job.pastFlakes), lead: leadFor(job, tree) };
  const reviewer = meter.wrap(models(task.reviewer));
  const gatherer = new Gatherer(tester, reviewer, start, earlier?.result.base?.lastGreen, clock);

  const dispose = (): Promise<unknown> => Promise.all([sandboxes.dispose(), sites.release(task)]);
  // Only disposal ends a slow copy or the pull of an image.
  const onAbort = (): void => void dispose();
  signal.addEventListener('abort', onAbort);
  const conclusion = await takeSteps(job, tester, gatherer).catch((error: unknown) =>
    gatherer.interrupt(interruptionOf(error, signal)),
  );
  await tester.stop();
  // Node keeps a combined signal alive, and with it the whole task, for as long as it has a listener.
  signal.removeEventListener('abort', onAbort);
  return report(job, tree, conclusion).finally(dispose);
}

/** The task's steps. Every verdict on the way comes from `decide`, through the gatherer. */
async function takeSteps(job: Job, tester: Tester, gatherer: Gatherer): Promise<Conclusion> {
  const { task, tree, signal } = tester;
  signal.throwIfAborted();
  const given = job.patch && (await offerOfDiff(tree, job.patch, 'given'));
  if (given?.problem) return gatherer.interrupt({ kind: 'unusable', reason: given.problem });
  if (task.base) gatherer.follow(await intentOfBranch(tree, task.base));
  await tester.setUp();
  const triaged = await gatherer.gather();
  const conclusion = isNeed(triaged) ? await gatherer.conclude(await propose(job, tester, gatherer, given)) : triaged;
  signal.throwIfAborted();
  return conclusion;
}

/** The tests that the red CI job saw fail, or else the last run. */
function leadFor({ task, failed, earlier, transcript }: Job, tree: Tree): Selection | undefined {
  const remembered = earlier?.result.failures.filter(({ before }) => before === 'failed') ?? [];
  if (!failed && remembered.length === 0) return undefined;
  const sources = new SourceFiles(tree, task.workdir);
  const reported = failed && leadOf(failed, sources);
  const text = '--failed names no failing test that this task could start with.';
  if (failed && !reported) transcript.record({ type: 'phase', text });
  return reported ?? leadOf(remembered, sources);
}

/** Offers the patch that was given; or else that of the `fix` commands, then an earlier run's, then the model's, one after another. */
async function propose(job: Job, tester: Tester, gatherer: Gatherer, given?: Offer): Promise<Ending> {
  await gatherer.offer(given ?? FIXES_ALONE);
  const step = given ? undefined : await gatherer.gather();
  if (!step || !isNeed(step)) return { kind: 'given' };
  const recalled = await recall(job, tester, gatherer, step.before);
  if (recalled) return recalled;

  // One run at a commit says nothing of a flake.
  const lastGreen = job.task.base || step.before.flakes ? undefined : job.earlier?.result.base?.lastGreen;
  const found = lastGreen && (await findCulprit(tester, step, lastGreen));
  if (found) gatherer.follow(found.intent, found.culprit);
  return repair(job, tester, gatherer, step);
}

export function interruptionOf(error: unknown, signal: AbortSignal): Interruption {
  if (!signal.aborted) return { kind: 'failed', reason: messageOf(error) };
  if (!(signal.reason instanceof OutOfTime)) return { kind: 'cancelled', reason: messageOf(signal.reason) };
  return { kind: 'out-of-time', reason: 'The time limit was reached before there was a verdict.' };
}
