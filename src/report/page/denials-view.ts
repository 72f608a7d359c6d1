import { rulesThatAllow } from '../../transcript/denials.ts';
import type { Decision, Result } from '../../transcript/format.ts';
import { stageOf } from '../describe.ts';
import { TO_ALLOW } from '../next-step.ts';
import { copyable, el, inParts, section, set, type Child } from './dom.ts';
import { linkTo } from './place.ts';

export function denialsView(denials: Decision[]): Child {
  const rules = rulesThatAllow(denials).join('\n');
  return [inParts(denials, 5, denialView), rules && [el('p.remark', TO_ALLOW), copyable(rules)]];
}

export function allDenialsView(results: Result[]): Child {
  const ofTask = ({ name, verdict, denials }: Result): HTMLElement =>
    section([set(el('a.link', name), { href: linkTo({ task: name }) }), el('small', verdict)], denialsView(denials));
  return [
    el(
      'header',
      el('div.title', el('h2', 'Denied calls')),
      results.length === 0 && el('p.lead', 'No call was denied.'),
      el('p.remark', set(el('a.link', 'Show everything again'), { href: linkTo({ denials: '' }) }), ', or press d.'),
    ),
    inParts(results, 30, ofTask),
  ];
}

function denialView(denial: Decision): HTMLElement {
  return el(
    'div.card.denial',
    el('p', el('b', denial.tool), el('span.figures', stageOf(denial))),
    el('pre', denial.subject),
    el('p', denial.reason),
  );
}
