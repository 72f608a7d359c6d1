import type { Result } from '../../transcript/format.ts';
import type { Verdict } from '../../transcript/verdict.ts';
import { allFailures, grouped, inReadingOrder, remarks, toneOf } from '../digest.ts';
import { oneLine, splitAtCode } from '../text.ts';
import type { PageTask } from './data.ts';
import { el, fill, set } from './dom.ts';
import { linkTo, wordsOf, type Place } from './place.ts';

export interface TaskList {
  element: HTMLElement;
  search: HTMLInputElement;
  denialsOnly: HTMLInputElement;
  /** Sets the filters, and returns the tasks that pass them, from top to bottom. */
  filter: (place: Place) => Result[];
  /** Marks the open task, and scrolls to the one that is to be seen. */
  select: (open: string | undefined, seen: string | undefined) => void;
  focus: () => void;
}

export function taskList(tasks: PageTask[], onFilter: (filters: Place) => void): TaskList {
  const results = inReadingOrder(tasks.map(({ result }) => result));
  const search = set(el('input'), { type: 'search', placeholder: 'Search tasks, tests, diffs', ariaLabel: 'Search' });
  const denialsOnly = set(el('input'), { type: 'checkbox' });
  const verdict = set(el('select', set(el('option', 'All verdicts'), { value: '' }), verdictOptions(results)), {
    ariaLabel: 'Verdict',
  });
  const groups = el('div.groups');
  let rows = new Map<string | undefined, HTMLElement>();
  let shown = results;
  let applied: string | undefined;
  let texts: Map<Result, string[]> | undefined;

  function lineWith(result: Result, word: string): string | undefined {
    texts ??= new Map(tasks.map((task) => [task.result, searchable(task)]));
    const line = texts.get(result)?.find((each) => each.toLowerCase().includes(word));
    const from = (line?.toLowerCase().indexOf(word) ?? 0) - 16;
    return from > 0 ? `…${line?.slice(from)}` : line;
  }

  function filter(place: Place): Result[] {
    const filters = { search: place.search ?? '', verdict: place.verdict ?? '', denials: place.denials ?? '' };
    if (JSON.stringify(filters) === applied) return shown;
    applied = JSON.stringify(filters);
    [search.value, verdict.value, denialsOnly.checked] = [filters.search, filters.verdict, filters.denials !== ''];
    const words = wordsOf(place);
    shown = results
      .filter((result) => !verdict.value || result.verdict === verdict.value)
      .filter((result) => !denialsOnly.checked || result.denials.length > 0)
      .filter((result) => words.every((word) => lineWith(result, word)));
    rows = new Map(shown.map((result) => [result.name, row(result, words[0] && lineWith(result, words[0]), filters)]));
    fill(
      groups,
      grouped(shown).map(({ title, tone, results }) =>
        el(
          'section',
          el(`h2.${tone}`, title, el('span', String(results.length))),
          results.map(({ name }) => rows.get(name)),
        ),
      ),
      shown.length === 0 && el('p.empty', 'No task matches.'),
    );
    return shown;
  }

  const filters = el('div.filters', search, verdict, el('label', denialsOnly, 'Denials only'));
  filters.oninput = () =>
    onFilter({ search: search.value, verdict: verdict.value, denials: denialsOnly.checked ? '1' : '' });

  const keys = Object.entries({ 'j k': 'move', '/': 'search', d: 'denials', c: 'copy' }).map(([keys, action]) =>
    el(
      'span',
      keys.split(' ').map((key) => el('kbd', key)),
      action,
    ),
  );
  return {
    element: set(el('nav', filters, groups, el('p.keys', keys)), { ariaLabel: 'Tasks' }),
    search,
    denialsOnly,
    filter,
    select(open, seen) {
      for (const [name, link] of rows) link.ariaCurrent = name === open ? 'true' : null;
      rows.get(seen)?.scrollIntoView({ block: 'nearest' });
    },
    focus: () => groups.querySelector<HTMLElement>('[aria-current]')?.focus(),
  };
}

/** Reasons of one verdict begin alike. What a task touched, was denied or leaves to decide tells it apart. */
function gistOf({ verdict, reason, denials, changedFiles, proposal }: Result): string {
  if (verdict === 'fixed' || verdict === 'partial') return changedFiles.join(', ');
  const denial = verdict === 'blocked' && denials.at(-1);
  return denial ? `Denied: ${denial.subject}` : splitAtCode(proposal?.decisions[0] ?? reason).join('');
}

function row(result: Result, match: string | undefined, filters: Place): HTMLAnchorElement {
  const { name, verdict, denials } = result;
  const gist = match && match !== name ? match : verdict !== 'passed' && gistOf(result);
  const link = el(
    'a.row',
    el('b', name),
    denials.length > 0 && el('span.denied', `${denials.length} denied`),
    el(`span.verdict.${toneOf(verdict)}`, verdict),
    gist && el('span.reason', oneLine(gist, 120)),
  );
  return set(link, { href: linkTo({ ...filters, task: name }) });
}

function verdictOptions(results: Result[]): HTMLOptionElement[] {
  const count = (wanted: Verdict): number => results.filter(({ verdict }) => verdict === wanted).length;
  const present = new Set(results.map(({ verdict }) => verdict));
  return [...present].map((value) => set(el('option', `${value} (${count(value)})`), { value }));
}

function searchable({ result, diff }: PageTask): string[] {
  const { name, verdict, reason, explanation, changedFiles, checks, denials } = result;
  const tests = allFailures(result).flatMap((row) => [row.name, row.file, row.message, row.messageAfter]);
  const calls = denials.flatMap((denial) => [denial.tool, denial.subject, denial.reason]);
  const findings = checks.map(({ detail }) => detail);
  return [name, verdict, reason, explanation, changedFiles, diff, remarks(result), tests, calls, findings]
    .flat()
    .join('\n')
    .split('\n');
}
