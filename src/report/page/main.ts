// The script of report.html: a list of tasks beside the one that is open.
import { showCommand } from '../next-step.ts';
import { loadRun, loadTasks, loadTranscript, type PageTask } from './data.ts';
import { allDenialsView } from './denials-view.ts';
import { backLink, copyable, el, fill, highlight, section, set, type Child } from './dom.ts';
import { masthead } from './masthead.ts';
import { currentPlace, linkTo, wordsOf, type Place } from './place.ts';
import { taskList } from './task-list.ts';
import { taskView } from './task-view.ts';
import { timeline } from './timeline.ts';

const { run, folder } = loadRun();
const tasks = loadTasks();
const list = taskList(tasks, followFilters);
const pane = set(el('main'), { tabIndex: 0 });
let open: { task?: PageTask; drawn?: Promise<void> } = {};

document.body.append(masthead({ version: 1, run, tasks: tasks.map(({ result }) => result) }), list.element, pane);
document.body.classList.toggle('single', tasks.length === 1);
history.scrollRestoration = 'manual';
addEventListener('hashchange', () => void followAddress().then(focusTask));
addEventListener('keydown', onKey);
// A link to the task that is open already changes no address.
list.element.onclick = ({ target }) => void (target instanceof Element && target.closest('a') && focusTask());
void followAddress();

async function followAddress(): Promise<void> {
  const place = currentPlace();
  const results = list.filter(place);
  const name = place.task ?? (place.denials ? undefined : results[0]?.name);
  const task = tasks.find(({ result }) => result.name === name);
  // A phone has room for the list or for a task, and opens on the list.
  const wasOnList = !document.body.classList.contains('on-task');
  const isOnTask = document.body.classList.toggle('on-task', place.task !== undefined || tasks.length === 1);
  document.body.classList.toggle('denials-only', Boolean(place.denials));
  if (task !== open.task || (wasOnList && isOnTask)) for (const box of [pane, window]) box.scrollTo(0, 0);
  list.select(name, place.task ?? open.task?.result.name);

  if (!task) fill(pane, el('article', name ? missing(name) : place.denials && allDenialsView(results)));
  if (task !== open.task) open = { task, drawn: task && draw(task) };
  highlight(pane, wordsOf(place));
  await open.drawn;

  pane.querySelector('.linked')?.classList.remove('linked');
  const step = document.getElementById(`step-${currentPlace().step}`);
  step?.classList.add('linked');
  step?.querySelector('details')?.setAttribute('open', '');
  step?.scrollIntoView({ block: 'center' });
}

/** Goes there, and leaves no step for Back. */
function go(changes: Place): void {
  history.replaceState(null, '', linkTo(changes));
  void followAddress();
}

function followFilters(filters: Place): void {
  const { task, denials = '' } = currentPlace();
  const stays = denials === filters.denials && list.filter(filters).some(({ name }) => name === task);
  go({ ...filters, task: stays ? task : '' });
}

function missing(name: string): Child {
  const lead = el('p.lead', `This report has no task named "${name}".`);
  return el('header', backLink(), el('div.title', el('h2', 'No such task')), lead);
}

async function draw(task: PageTask): Promise<void> {
  const article = el('article', taskView(task, { run, folder }));
  fill(pane, article);
  const steps = await timelineOf(task);
  if (steps) article.append(section('Timeline', steps));
}

async function timelineOf({ result: { name }, stored }: PageTask): Promise<Child> {
  const elsewhere = (why: string): Child => [el('p.remark', why), copyable(`${showCommand(folder, name)} --full`)];
  if (stored === undefined) return undefined;
  if (stored === 'too long') return elsewhere('This page had no room for the transcript. Read it in a terminal:');
  try {
    return timeline(name, (await loadTranscript(stored)).events);
  } catch {
    return elsewhere('The transcript cannot be read. This says why:');
  }
}

function focusTask(): void {
  pane.focus({ preventScroll: true });
}

function move(by: number, focus: () => void): void {
  const shown = list.filter(currentPlace());
  const at = shown.findIndex((result) => result === open.task?.result);
  const next = shown[at < 0 ? 0 : at + by];
  if (next) go({ task: next.name });
  focus();
}

function onKey(event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement) return;
  const toList = (): void => move(0, list.focus);
  const inList = event.target instanceof HTMLAnchorElement && list.element.contains(event.target);
  const actions: Record<string, () => void> =
    event.target === list.search
      ? { Enter: toList, ArrowDown: toList }
      : {
          j: () => move(1, focusTask),
          k: () => move(-1, focusTask),
          '/': () => list.search.focus(),
          d: () => list.denialsOnly.click(),
          c: () => pane.querySelector<HTMLElement>('.copy')?.click(),
          Escape: toList,
          ...(inList && { ArrowDown: () => move(1, list.focus), ArrowUp: () => move(-1, list.focus) }),
        };
  // The browser then scrolls whatever has the focus.
  if (inList && ['ArrowRight', 'PageDown', 'PageUp', ' '].includes(event.key)) focusTask();
  const action = actions[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}
