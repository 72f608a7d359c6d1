// The script of report.html: a list of tasks beside the one that is open.
import { showCommand } from '../digest.ts';
import { loadRun, loadTasks, loadTranscript, type PageTask } from './data.ts';
import { copyable, el, fill, section, set, type Child } from './dom.ts';
import { masthead } from './masthead.ts';
import { currentPlace, linkTo } from './place.ts';
import { taskList } from './task-list.ts';
import { taskView } from './task-view.ts';
import { timeline } from './timeline.ts';

const { run, folder } = loadRun();
const tasks = loadTasks();
const list = taskList(tasks, followFilters);
const pane = set(el('main'), { tabIndex: -1 });
let open: { task: PageTask; drawn: Promise<void> } | undefined;

document.body.append(masthead({ version: 1, run, tasks: tasks.map(({ result }) => result) }), list.element, pane);
addEventListener('hashchange', () => void followAddress());
addEventListener('keydown', onKey);
void followAddress();

function named(name: string | undefined): PageTask | undefined {
  return tasks.find(({ result }) => result.name === name);
}

async function followAddress(): Promise<void> {
  const place = currentPlace();
  const task = named(place.task);
  // A phone has room for the list or for a task, and opens on the list.
  document.body.classList.toggle('on-task', task !== undefined || tasks.length === 1);
  document.body.classList.toggle('single', tasks.length === 1);
  await show(task ?? open?.task ?? named(list.shown()[0]));

  pane.querySelector('.linked')?.classList.remove('linked');
  const step = document.getElementById(`step-${place.step}`);
  if (!step) return;
  step.classList.add('linked');
  step.querySelector('details')?.setAttribute('open', '');
  step.scrollIntoView({ block: 'center' });
}

function followFilters(): void {
  pane.classList.toggle('denials-only', list.denialsOnly.checked);
  const shown = list.shown();
  if (open && shown.includes(open.task.result.name)) return;
  history.replaceState(null, '', '#');
  void show(named(shown[0]));
}

async function show(task: PageTask | undefined): Promise<void> {
  list.select(task?.result.name, false);
  if (task && task === open?.task) return open.drawn;
  open = task && { task, drawn: draw(task) };
  if (!task) fill(pane);
  return open?.drawn;
}

async function draw(task: PageTask): Promise<void> {
  const article = el('article', taskView(task, { run, folder }));
  fill(pane, article);
  pane.scrollTo(0, 0);
  scrollTo(0, 0);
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

function move(by: number): void {
  const shown = list.shown();
  const name = shown[shown.indexOf(open?.task.result.name ?? '') + by];
  if (name === undefined) return;
  location.replace(linkTo(name));
  void show(named(name));
  list.select(name, true);
}

function onKey(event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement) return;
  const toList = (): void => move(0);
  const inList = event.target instanceof HTMLAnchorElement && list.element.contains(event.target);
  const actions: Record<string, () => void> =
    event.target === list.search
      ? { Enter: toList, ArrowDown: toList }
      : {
          j: () => move(1),
          k: () => move(-1),
          '/': () => list.search.focus(),
          d: () => list.denialsOnly.click(),
          c: () => pane.querySelector<HTMLElement>('.copy')?.click(),
          Escape: toList,
          ...(inList && { ArrowDown: () => move(1), ArrowUp: () => move(-1), ArrowRight: () => pane.focus() }),
        };
  const action = actions[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}
