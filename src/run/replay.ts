import path from 'node:path';
import { UsageError } from '../task/errors.ts';
import { type LoadOptions, resolveTask } from '../task/load.ts';
import type { Task } from '../task/task.ts';
import type { Event, StoredTranscript } from '../transcript/format.ts';
import { isInside } from '../workspace/change.ts';

/** These act only inside a sandbox with no network, so they can be taken from anyone's transcript. */
const HARMLESS =
  'name test checks known repeat prompt services verify results protect editable model classifier review permissions env'.split(
    ' ',
  );
/** These reach the host or the network. */
const REACHING = 'setup network ports mcpServers passEnv passFiles sandbox'.split(' ');
const READS = new Set(['read_file', 'glob', 'grep_search', 'list_directory']);

/** The recorded task, set in the current checkout, and the names of the settings that were not taken over. */
export async function taskToReplay(
  { task: stored }: StoredTranscript,
  options: LoadOptions & { trust: boolean },
): Promise<{ task: Task; leftOut: string[] }> {
  const recorded = stored as Partial<Task> & Record<string, unknown>;
  const plain = await resolveTask({ test: '# none' }, { ...options, flags: {} });
  const workdir = String(recorded.workdir ?? '.');
  if (!isInside(workdir)) throw new UsageError("The transcript's workdir lies outside the current checkout.");

  const { limits, tools } = recorded;
  const confinedTools = tools && {
    ...tools,
    enable: tools.enable?.filter((name) => name !== 'web_fetch'),
    web: undefined,
  };
  const fields = {
    ...Object.fromEntries([...HARMLESS, ...(options.trust ? REACHING : [])].map((key) => [key, recorded[key]])),
    test: stored.test || undefined,
    workdir: path.join(plain.root, workdir),
    limits: limits && { ...limits, time: `${limits.time}ms`, command: `${limits.command}ms` },
    tools: options.trust ? tools : confinedTools,
  };
  const task = await resolveTask(JSON.parse(JSON.stringify(fields)), {
    ...options,
    flags: { ...options.flags, base: recorded.base?.ref },
  });
  if (!isInside(path.relative(plain.root, task.root)))
    throw new UsageError("The transcript's workdir leads out of the current checkout.");
  const isLost = (key: string): boolean =>
    key in recorded && JSON.stringify(recorded[key]) !== JSON.stringify(task[key as keyof Task]);
  return { task, leftOut: options.trust ? [] : [...REACHING, 'tools'].filter(isLost) };
}

/** Where a run first differs from its recording in anything but timing, if it does. */
export function firstDeparture(recorded: readonly Event[], replayed: readonly Event[]): string | undefined {
  // A replay has no head start, so its whole baseline comes first.
  const isBaseline = (event: Event): boolean => event.type === 'tests' && event.phase === 'baseline';
  const inOrder = [...recorded.filter(isBaseline).slice(-1), ...recorded.filter((event) => !isBaseline(event))];
  const [then, now] = [inOrder.flatMap(stepOf), replayed.flatMap(stepOf)];
  const index = now.findIndex((step, at) => step.text !== then[at]?.text || step.detail !== then[at].detail);
  if (index < 0) return undefined;
  const [was, is] = [then[index]?.text ?? 'nothing more', now[index]?.text];
  const difference = was === is ? `${is}, but with other content` : `it has ${was}; this run has ${is}`;
  return `The run first departs from the recording at step ${index + 1}: ${difference}.`;
}

function stepOf(event: Event): { text: string; detail?: string }[] {
  switch (event.type) {
    case 'tests': {
      // Which later runs happen, and how much of the suite they cover, depends on the machine's speed.
      if (event.phase === 'retest') return [{ text: `a retest that ${event.exitCode === 0 ? 'passes' : 'fails'}` }];
      const counts = event.counts
        ? `${event.counts.passed} passed, ${event.counts.failed} failed`
        : `exit ${event.exitCode}`;
      return event.phase === 'baseline' && !event.focused ? [{ text: `a first test run with ${counts}` }] : [];
    }
    case 'permission':
      return [{ text: `${event.tool} ${event.decision === 'allow' ? 'allowed' : 'denied'}` }];
    case 'tool':
      return [
        {
          text: `${event.isError ? 'an error' : 'a result'} from ${event.name}`,
          detail: READS.has(event.name) ? event.output : '',
        },
      ];
    case 'patch':
      return [{ text: `a patch to ${event.files.join(', ')}`, detail: event.diff }];
    case 'result':
      return [{ text: `the verdict ${event.result.verdict}` }];
    default:
      return [];
  }
}
