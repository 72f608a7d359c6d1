import { parseObject } from '../model/json.ts';
import { describeConditions } from '../transcript/flakes.ts';
import type { Decision, Event, EventOf, Purpose, ToolCall } from '../transcript/format.ts';
import { toneOf, type Tone } from './digest.ts';
import { dollars, elapsed, testCounts, tokens } from './figures.ts';

const TEST_RUNS: Record<EventOf<'tests'>['phase'], string> = {
  baseline: 'Tests',
  confirm: 'Tests again',
  rerun: 'Tests again',
  retest: 'Tests after the edit',
  verify: 'Tests on a clean copy',
  control: 'Tests without the patch',
  base: 'Tests at the merge base',
  bisect: 'Tests at an earlier commit',
  hunt: 'Tests, varied',
  narrow: 'Tests, narrowed',
};

const COMMANDS = {
  setup: 'Setup',
  prompt: 'Prompt line',
  verify: 'Verify command',
  check: 'Check',
  fix: 'Fix command',
};

const SPEAKERS: Record<Purpose, string> = {
  agent: 'Model',
  classifier: 'Classifier',
  review: 'Patch review',
  search: 'Web search',
};

/** The arguments that best say what a call does, best first. */
const MAIN_ARGUMENTS = ['command', 'file_path', 'pattern', 'dir_path', 'url', 'query', 'question', 'reason', 'prompt'];

/** An event as a line of a timeline. `text` is raw: it is for the caller to make it safe. */
interface TimelineStep {
  label: string;
  text: string;
  figures?: string;
  tone?: Tone;
}

export function stepOf(event: Event): TimelineStep {
  const figures = 'ms' in event ? elapsed(event.ms) : undefined;
  switch (event.type) {
    case 'start':
      return { label: 'Start', text: event.task.test };
    case 'phase':
      return { label: '', text: event.text, tone: 'quiet' };
    case 'note':
      return { label: 'Note', text: event.text };
    case 'command': {
      const label = COMMANDS[event.purpose];
      if (event.exitCode === 0) return { label, text: event.command, figures };
      return { label, text: event.command, figures: `exit ${event.exitCode}, ${figures}`, tone: 'bad' };
    }
    case 'tests': {
      const text = testResult(event) + (event.conditions ? `, under ${describeConditions(event.conditions)}` : '');
      const label = event.phase === 'baseline' && event.focused ? 'Tests that failed in CI' : TEST_RUNS[event.phase];
      return { label, text, figures, tone: event.exitCode ? 'bad' : 'good' };
    }
    case 'request':
      return { label: `Request ${event.id}`, text: `${SPEAKERS[event.purpose]}, ${event.model}`, tone: 'quiet' };
    case 'retry':
      return { label: 'Retry', text: event.reason, figures: `in ${elapsed(event.waitMs)}`, tone: 'warn' };
    case 'reply': {
      const { message, usage } = event;
      const calls = message.calls.map(({ name }) => name).join(', ');
      const text = calls ? `calls ${calls}` : (judgementIn(event) ?? message.text);
      return { label: SPEAKERS[event.purpose], text, figures: `${tokens(usage)}, ${dollars(usage.cost)}, ${figures}` };
    }
    case 'no-reply':
      return { label: `${SPEAKERS[event.purpose]} gave no reply`, text: event.reason, figures, tone: 'bad' };
    case 'permission': {
      const step = { text: `${event.tool} ${event.subject}`, figures: stageOf(event) };
      return event.decision === 'deny'
        ? { ...step, label: 'Denied', tone: 'bad' }
        : { ...step, label: 'Allowed', tone: 'quiet' };
    }
    case 'tool':
      if (!event.isError) return { label: event.name, text: mainArgument(event), figures };
      return { label: event.name, text: mainArgument(event), figures: `error, ${figures}`, tone: 'warn' };
    case 'check':
      return event.passed
        ? { label: 'Check passed', text: event.name, tone: 'good' }
        : { label: 'Check failed', text: `${event.name}: ${event.detail}`, tone: 'bad' };
    case 'patch':
      return { label: 'Patch', text: event.files.join(', ') };
    case 'result':
      return { label: event.result.verdict, text: event.result.reason, tone: toneOf(event.result.verdict) };
  }
}

/** `deny: it reaches the network`, in place of the JSON that a judge answers in. */
function judgementIn({ purpose, message }: EventOf<'reply'>): string | undefined {
  const { decision, reason } = (purpose !== 'agent' && parseObject(message.text)) || {};
  return typeof decision === 'string' && typeof reason === 'string' ? `${decision}: ${reason}` : undefined;
}

/** Who decided: `deny-rule`, `classifier: unsure`, or `person, after classifier: unsure`. */
export function stageOf({ stage, classifier }: Pick<Decision, 'stage' | 'classifier'>): string {
  if (!classifier) return stage;
  return `${stage === 'classifier' ? '' : `${stage}, after `}classifier: ${classifier}`;
}

function testResult({ counts, noneFinished, exitCode, timedOut, focused }: EventOf<'tests'>): string {
  if (timedOut) return 'timed out';
  if (noneFinished) return `no test finished, and the exit code was ${exitCode}`;
  const exit = exitCode === 0 ? 'passed' : `failed with exit code ${exitCode}`;
  if (!counts) return exit;
  const unexplained = exitCode !== 0 && counts.failed === 0 ? `, but ${exit}` : '';
  return `${testCounts(counts)}${unexplained}${focused ? ' (a focused run)' : ''}`;
}

function mainArgument({ args }: Pick<ToolCall, 'args'>): string {
  const main = MAIN_ARGUMENTS.map((name) => args[name]).find((value) => typeof value === 'string');
  return main ?? (Object.keys(args).length > 0 ? JSON.stringify(args) : '');
}

/** Whether someone who follows a run wants a line for this event. */
export function isNews(event: Event): boolean {
  if (event.type === 'permission') return event.decision === 'deny';
  if (event.type === 'check') return !event.passed;
  if (event.type === 'reply') return event.purpose === 'agent' || event.purpose === 'review';
  // The result sums up the reruns, and the varied runs but for those that find a flake.
  if (event.type === 'tests' && event.conditions) return event.phase === 'hunt' && event.exitCode !== 0;
  if (event.type === 'tests') return event.phase !== 'rerun' && event.phase !== 'narrow';
  return event.type !== 'start' && event.type !== 'request';
}

/** Fed one task's events in order, it picks out the results of denied calls, which would read as if those had run. */
export function echoesOfDenials(): (event: Event) => boolean {
  const denied = new Set<string>();
  return (event) => {
    if (event.type === 'permission' && event.decision === 'deny') denied.add(event.call);
    return event.type === 'tool' && event.isError && denied.delete(event.id);
  };
}
