import { folderOf } from '../../task/folder-name.ts';
import type { Counts, Failure, Finding, Result } from '../../transcript/format.ts';
import { hasVerifiedPatch, patchName } from '../../transcript/verdict.ts';
import { statusBefore, markOf, messagesOf, reasonAboveRemarks, remarks, toneOf } from '../digest.ts';
import { elapsed, plural, spend } from '../figures.ts';
import { nextStep, patchTitle } from '../next-step.ts';
import { splitAtCode } from '../text.ts';
import type { PageRun, PageTask } from './data.ts';
import { denialsView } from './denials-view.ts';
import { diffView } from './diff-view.ts';
import { backLink, copyable, el, inParts, section, set, type Child } from './dom.ts';
import { share } from './masthead.ts';

const STATUS_TONES = { passed: 'good', failed: 'bad', skipped: 'warn', absent: 'warn' };

/** All that a decision to merge rests on, the most telling first. */
export function taskView({ result, diff }: PageTask, page: PageRun): Child {
  const { name, verdict, reason, diagnostics, explanation, checks, denials, failures, tests } = result;
  const denied = denials.length > 0 && section(plural(denials.length, 'denied call'), denialsView(denials));
  // The rest of a blocked task's reason is the denial, which comes right below.
  const lead = verdict === 'blocked' && denied ? reason.replace(/(?<=\.) [^]*/, '') : reasonAboveRemarks(result);
  const tested = (tests.before || tests.after || failures.length > 0) && section('Tests', testsView(result));
  const checked = diagnostics && section('Checks', diagnosticsView(diagnostics, result));
  const notes = remarks(result).map((remark) => el('li', withCode(remark)));
  const verified = checks.length > 0 && section('Verification', el('ul.card.checks', checks.map(checkView)));
  const cost = `${spend(result.usage)}, in ${elapsed(result.timing.total)}`;
  const costed = result.timing.total > 0 && section(['Cost', el('small', cost)], timeBar(result));
  return [
    el(
      'header',
      backLink(),
      el('div.title', el('h2', name), el(`span.badge.${toneOf(verdict)}`, verdict)),
      el('p.lead', withCode(lead)),
      notes.length > 0 && el('ul.notes', notes),
    ),
    // A decision comes before its evidence, and a patch that needs none after it.
    !hasVerifiedPatch(verdict) && nextView(result, page),
    verdict === 'blocked' && denied,
    diff && section(patchTitle(result), diffView(diff)),
    explanation &&
      section(['Cause', el('small', "in the model's words, which nothing checks")], el('blockquote', explanation)),
    el('div.columns', el('div', tested, checked, costed), verified),
    hasVerifiedPatch(verdict) && nextView(result, page),
    verdict !== 'blocked' && denied,
  ];
}

function withCode(text: string): Child {
  return splitAtCode(text).map((part, index) => (index % 2 ? el('code', part) : part));
}

function nextView(result: Result, { run, folder }: PageRun): Child {
  const { advice, command } = nextStep(result, folder, run) ?? {};
  const file = patchName(result.verdict);
  const link = set(el('a.link', file), { href: `${encodeURIComponent(folderOf(result.name))}/${file}` });
  return (
    advice &&
    section(['Next', command && el('small', link)], el('p.advice', withCode(advice)), command && copyable(command))
  );
}

function testsView(result: Result): HTMLElement {
  const counts = ({ failed, passed, skipped }: Counts): Child => [
    failed > 0 && el('b.bad', `${failed} failed`),
    el(failed > 0 ? 'b' : 'b.good', `${passed} passed`),
    skipped > 0 && el('b.warn', `${skipped} skipped`),
  ];
  const { before, after } = result.tests;
  return beforeAndAfter([before ? counts(before) : false, after ? counts(after) : false], result.failures, result);
}

function diagnosticsView({ before, after, rows }: NonNullable<Result['diagnostics']>, result: Result): HTMLElement {
  const count = (size: number): Child => el(size > 0 ? 'b.bad' : 'b.good', plural(size, 'diagnostic'));
  return beforeAndAfter([count(before), after !== null && count(after)], rows, result);
}

function beforeAndAfter([before, after]: Child[], rows: Failure[], result: Result): HTMLElement {
  return el(
    'div.card.tests',
    el('div.counts', before && el('p', el('small', 'Before'), before), after && el('p', el('small', 'After'), after)),
    inParts(rows, 8, (row) => failureView(row, result)),
  );
}

function failureView(failure: Failure, result: Result): HTMLElement {
  const { name, file, line, message, before, after } = failure;
  // Diagnostics of one rule in one file share their name.
  const gist = result.diagnostics?.rows.includes(failure) && el('small', message.split('\n', 1));
  const was = el(`span.${STATUS_TONES[before]}`, statusBefore(failure, result));
  const change = el('span.change', was, after ? [' → ', el(`span.${STATUS_TONES[after]}`, after)] : false);
  return el(
    'details.failure',
    el('summary', el('span.name', name, gist), change),
    file && el('p.remark', `${file}${line ? `:${line}` : ''}`),
    messagesOf(failure).map(({ from, text }) => [from && el('p', el('b', from)), el('pre', text || 'No message.')]),
  );
}

function checkView(check: Finding): HTMLElement {
  const { sign, word, tone } = markOf(check);
  const mark = set(el(`span.${tone}`, sign), { role: 'img', ariaLabel: word });
  return el(check.passed ? 'li' : 'li.failed', mark, el('b', check.name), el('p', withCode(check.detail)));
}

function timeBar({ timing: { total, tests, model, tools } }: Result): Child {
  const parts = Object.entries({ tests, model, tools, other: total - tests - model - tools }).filter(
    ([, ms]) => ms > 0,
  );
  return [
    el(
      'div.bar',
      parts.map(([part, ms]) => share(`in-${part}`, ms, `${part}: ${elapsed(ms)}`)),
    ),
    el(
      'p.legend',
      parts.map(([part, ms]) => el(`span.in-${part}`, `${part} `, el('b', elapsed(ms)))),
    ),
  ];
}
