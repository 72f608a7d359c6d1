import type { Summary } from '../../transcript/format.ts';
import { grouped, notices, tally, totals } from '../digest.ts';
import { dollars, elapsed, plural } from '../figures.ts';
import { el, set, type Child } from './dom.ts';

export function masthead(summary: Summary): HTMLElement {
  const { run, tasks } = summary;
  const { expected, reported, usage } = totals(summary);
  const started = new Date(run.started).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  const context = [run.repository, run.shard && `shard ${run.shard.index} of ${run.shard.count}`, started];
  const figure = (label: string, value: string, tone = 'plain'): HTMLElement =>
    el(`div.${tone}`, el('dt', label), el('dd', value));

  return el(
    'header.masthead',
    el(
      'div.heading',
      el('p.origin', el('b', 'agent-run'), context.filter(Boolean).join(' · ')),
      el('h1', headline(summary)),
    ),
    el(
      'dl.figures',
      figure('Tasks reported', `${reported} of ${expected}`, reported < expected ? 'bad' : 'plain'),
      figure('Model requests', String(usage.requests)),
      figure('Spend', dollars(usage.cost)),
      figure('Time', elapsed(run.ms)),
    ),
    set(
      el(
        'div.bar',
        grouped(tasks).map(({ tone, title, results }) => share(tone, results.length, `${title}: ${results.length}`)),
      ),
      { role: 'img', ariaLabel: tally(tasks) },
    ),
    notices(run).map((notice) => el('p.notice.warn', notice)),
  );
}

export function share(kind: string, size: number, title: string): HTMLElement {
  const part = set(el(`span.${kind}`), { title });
  part.style.flexGrow = String(size);
  return part;
}

function headline({ tasks }: Summary): Child {
  if (tasks.every(({ verdict }) => verdict === 'passed')) return tasks.length > 0 ? 'All green' : 'No tasks';
  const phrases = grouped(tasks.filter(({ verdict }) => verdict !== 'passed')).map(({ title, results: { length } }) => {
    if (title === 'Needs you' && length > 1) return `${length} need you`;
    return title === 'Errors' ? plural(length, 'error') : `${length} ${title.toLowerCase()}`;
  });
  return phrases.map((phrase, index) => [el('span', phrase, index < phrases.length - 1 && ','), ' ']);
}
