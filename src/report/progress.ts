import type { Event, Summary } from '../transcript/format.ts';
import { addUsage, NO_USAGE } from '../transcript/result.ts';
import { echoesOfDenials, isNews } from './describe.ts';
import { clock, elapsed, spend } from './figures.ts';
import { closingTable, columnWidth, eventLine, noticeLines, painter, printable } from './terminal.ts';
import { oneLine } from './text.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 125;
const MAX_SILENCE_MS = 30_000;
const MAX_RUNNING_SHOWN = 6;

export interface Progress {
  event: (task: string, event: Event) => void;
  finish: (summary: Summary, out: string) => void;
}

/**
 * A line for each step, and a closing table. A terminal (`live`) also gets a footer of what is running, redrawn in
 * place. A log gets that as a line of its own whenever nothing else has been written for a while.
 */
export function createProgress(
  stream: { write: (text: string) => unknown },
  { color, live }: { color: boolean; live: boolean },
): Progress {
  const paint = painter(color);
  const started = Date.now();
  const running = new Map<string, { doing: string; since: number; phase?: string }>();
  const roots = new Map<string, string>();
  const echoes = new Map<string, (event: Event) => boolean>();
  let expected: string[] | undefined;
  let nameWidth = 0;
  let done = 0;
  let usage = NO_USAGE;
  let footerLines = 0;
  let timer: NodeJS.Timeout | undefined;

  const now = (): string => paint('quiet', clock(Date.now() - started).padStart(5));
  const status = (): string => `${done} of ${expected?.length ?? 1} done · ${spend(usage)}`;
  const activities = (): [name: string, doing: string][] =>
    [...running]
      .slice(0, MAX_RUNNING_SHOWN)
      .map(([name, { doing, since }]) => [oneLine(name), `${doing} (${elapsed(Date.now() - since)})`]);

  function footer(): string[] {
    const frame = paint('accent', SPINNER.charAt(Math.floor(Date.now() / FRAME_MS) % SPINNER.length));
    const tasks = activities().map(([name, doing]) => `    ${frame} ${name.padEnd(nameWidth)}  ${doing}`);
    return [...tasks, `${now()} ${paint('quiet', status())}`];
  }

  function print(lines: string[]): void {
    const below = live && running.size > 0 ? footer() : [];
    const erase = footerLines > 0 ? `\x1b[${footerLines}A\r\x1b[J` : '';
    // Wrapping is off for the footer, so that each of its lines takes one row however narrow the window is.
    stream.write(erase + printable(lines) + (below.length > 0 ? `\x1b[?7l${printable(below)}\x1b[?7h` : ''));
    footerLines = below.length;
    timer?.refresh();
  }

  function tick(): void {
    if (running.size === 0) return;
    const doing = activities().map((activity) => activity.join(': '));
    print(live ? [] : [`${now()} ${paint('quiet', `Still running ${doing.join('; ')} · ${status()}`)}`]);
  }

  /** A terminal shows phases in its footer, and is not flooded with the steps of many tasks. */
  function isShown(event: Event): boolean {
    if (!isNews(event)) return false;
    if (!live) return true;
    return expected?.length === 1 ? event.type !== 'phase' : ['result', 'permission', 'retry'].includes(event.type);
  }

  return {
    event(task, event) {
      if (event.type === 'start' && !expected) {
        expected = event.run.expected;
        nameWidth = columnWidth(expected, 24);
        timer = setInterval(tick, live ? FRAME_MS : MAX_SILENCE_MS).unref();
        print(noticeLines(event.run, paint));
      }
      if (event.type === 'start') {
        echoes.set(task, echoesOfDenials());
        if (typeof event.task.root === 'string') roots.set(task, event.task.root);
      }
      if (echoes.get(task)?.(event)) return;
      const phase = event.type === 'phase' ? activityOf(event) : running.get(task)?.phase;
      // A review runs beside the tests, so once it has answered, the task is back in their phase.
      const doing = event.type === 'reply' && event.purpose === 'review' ? phase : activityOf(event);
      if (doing) running.set(task, { doing, since: Date.now(), phase });
      if ('usage' in event && event.usage) usage = addUsage(usage, event.usage);
      if (event.type === 'result' && running.delete(task)) done++;
      if (isShown(event))
        print([`${now()} ${paint('strong', oneLine(task).padEnd(nameWidth))}  ${eventLine(event, paint)}`]);
    },

    finish(summary, out) {
      clearInterval(timer);
      timer = undefined;
      running.clear();
      print(['', ...closingTable(summary, out, paint, roots)]);
    },
  };
}

function activityOf(event: Event): string | undefined {
  if (event.type === 'start') return 'Starting';
  if (event.type === 'phase') return oneLine(event.text, 100);
  if (event.type === 'request') return `Waiting for ${oneLine(event.model, 60)}`;
  if (event.type === 'retry') return 'Waiting to ask again';
  if (event.type === 'permission' && event.decision === 'allow') return oneLine(`${event.tool} ${event.subject}`, 100);
  return undefined;
}
