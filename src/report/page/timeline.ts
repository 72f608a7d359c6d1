import type { Event } from '../../transcript/format.ts';
import { echoesOfDenials, stepOf } from '../describe.ts';
import { clock } from '../figures.ts';
import { detailsOf, wholeRequest, type Detail } from '../step-details.ts';
import { shorten } from '../text.ts';
import { diffView } from './diff-view.ts';
import { el, fold, set, type Child } from './dom.ts';

/** These parts of a request start folded, since they are long and never change. */
const FOLDED = ['System', 'Tools'];

export function timeline(task: string, events: Event[]): HTMLElement {
  const started = Date.parse(events[0]?.time ?? '');
  const isEcho = echoesOfDenials();
  const steps = events.map((event, index) => {
    if (isEcho(event) || event.type === 'phase' || (event.type === 'check' && event.passed)) return false;
    const time = set(el('a.time', clock(Date.parse(event.time) - started)), {
      href: `#${new URLSearchParams({ task, step: String(index) })}`,
      title: 'Link to this step',
    });
    const step = set(el('li', time, stepView(event, events)), { id: `step-${index}` });
    step.classList.toggle('denial', event.type === 'permission' && event.decision === 'deny');
    step.classList.toggle('nested', event.parent !== undefined);
    return step;
  });
  return el('ol.card.timeline', steps);
}

function stepView(event: Event, events: Event[]): HTMLElement {
  const { label, text, figures, tone = 'plain' } = stepOf(event);
  const summary = [
    el(`b.${tone}`, label),
    el('span.text', shorten(text, 300)),
    el('span.figures', figures),
    event.type === 'permission' && el('span.why', shorten(event.reason, 300)),
  ];
  return fold('step', summary, () => el('div.body', body(event, events, text)));
}

function body(event: Event, events: Event[], text: string): Child {
  if (event.type === 'patch') return diffView(event.diff);
  const details = detailsOf(event);
  const whole =
    event.type === 'request' &&
    event.continues &&
    fold('part', 'The whole request, as it was sent', () =>
      el('div.body', detailsOf(wholeRequest(event, events)).map(part)),
    );
  return details.length > 0 ? [details.map(part), whole] : el('pre', text);
}

function part({ title, text }: Detail): HTMLElement {
  return set(
    fold('part', title, () => el('pre', text)),
    { open: !FOLDED.includes(title) },
  );
}
