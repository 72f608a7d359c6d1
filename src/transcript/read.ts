import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { messageOf, UsageError } from '../task/errors.ts';
import { taskOfFolder } from '../task/folder-name.ts';
import { isFolder } from '../task/folders.ts';
import { FORMAT_VERSION, summarySchema, transcriptSchema, eventSchema } from './format.ts';
import type { Result, RunInfo, StoredTranscript, Summary, Event } from './format.ts';
import { isFolderName, parseStored, readStored, taskFile } from './read-file.ts';
import { missingResult, bareResult, tally } from './result.ts';

/** Reads a `transcript.json`, or an `events.jsonl` even if it is torn. */
export function readTranscript(file: string): StoredTranscript {
  return file.endsWith('.jsonl') ? readLog(file) : parseStored(readStored(file), transcriptSchema, file);
}

/** A task's transcript in a results folder, or else the log that a killed run left in its place. */
export function transcriptFile(dir: string, task: string): string | undefined {
  return taskFile(dir, task, 'transcript.json') ?? taskFile(dir, task, 'events.jsonl');
}

export function holdsResults(dir: string): boolean {
  return isFolder(dir) && (existsSync(path.join(dir, 'summary.json')) || startedTasks(dir).length > 0);
}

/** Reads a results folder, also that of a killed run. Each name in the answer is safe to join to a path. */
export function readResults(dir: string): Summary {
  if (!holdsResults(dir)) {
    const why = isFolder(dir) ? 'it has no summary.json and no transcript' : 'there is no such folder';
    throw new UsageError(`No results in ${dir}: ${why}.`);
  }
  const file = path.join(dir, 'summary.json');
  const summary = existsSync(file) ? parseStored(readStored(file), summarySchema, file) : readKilledRun(dir);
  const { run, tasks } = summary;

  const reported = new Set(tasks.map(({ name }) => name));
  const unsafe = [...reported, ...run.expected, ...(run.shard?.all ?? [])].find((name) => !isFolderName(name));
  if (unsafe !== undefined) throw new UsageError(`${dir} is damaged: ${JSON.stringify(unsafe)} is not a task's name.`);
  if (reported.size < tasks.length) throw new UsageError(`${dir} is damaged: two of its tasks have the same name.`);

  const silent = [...new Set(run.expected)].filter((name) => !reported.has(name));
  const missing = silent.map((name) => missingResult(name, 'the run ended before this task began.'));
  return { ...summary, tasks: [...tasks, ...missing] };
}

function startedTasks(dir: string): string[] {
  return readdirSync(dir)
    .map(taskOfFolder)
    .filter((name) => transcriptFile(dir, name));
}

/** There is no summary, but the first event of each task describes the whole run. */
function readKilledRun(dir: string): Summary {
  const tasks: Result[] = [];
  let run: RunInfo | undefined;
  let ended = 0;
  let problem = `No results in ${dir}: no transcript in it says which run it belongs to.`;
  for (const name of startedTasks(dir)) {
    try {
      const { result, events } = readTranscript(transcriptFile(dir, name) ?? '');
      tasks.push({ ...result, name });
      run ??= events.find((event) => event.type === 'start')?.run;
      ended = Math.max(ended, Date.parse(events.at(-1)?.time ?? '') || 0);
    } catch (error) {
      problem = messageOf(error);
      tasks.push(missingResult(name, problem));
    }
  }
  if (!run) throw new UsageError(problem);
  return { version: FORMAT_VERSION, run: { ...run, ms: Math.max(0, ended - Date.parse(run.started)) || 0 }, tasks };
}

/** Reads an `events.jsonl`. A killed run leaves one with no result, and perhaps with half a last line. */
function readLog(file: string): StoredTranscript {
  const events = parseLines(readStored(file), file);
  const [start] = events;
  if (start?.type !== 'start') throw new UsageError(`${file} is damaged: it does not begin with a start event.`);
  const result = events.findLast((event) => event.type === 'result')?.result ?? killedResult(start.task.name, events);
  return { version: FORMAT_VERSION, task: start.task, result, events };
}

function parseLines(bytes: Buffer, file: string): Event[] {
  const events: Event[] = [];
  for (let from = 0, number = 1; from < bytes.length; number++) {
    const newline = bytes.indexOf('\n', from);
    const end = newline < 0 ? bytes.length : newline;
    const line = bytes.subarray(from, end);
    from = end + 1;
    if (line.length <= 1) continue;
    try {
      events.push(parseStored(line, eventSchema, `${file}:${number}`));
    } catch (error) {
      const torn = from >= bytes.length && events.length > 0;
      if (!torn) throw error;
    }
  }
  return events;
}

/** All that the events can tell. Whatever they show, nothing was verified to the end, so it is an error. */
function killedResult(name: string, events: Event[]): Result {
  const step = lastStep(events);
  const result = bareResult(
    name,
    'error',
    `The run was killed before this task had a verdict.${step ? ` Its last step: ${step}` : ''}`,
  );
  result.timing.total = Date.parse(events.at(-1)?.time ?? '') - Date.parse(events[0]?.time ?? '') || 0;
  for (const event of events) {
    tally(result, event);
    if (event.type === 'tests' && event.phase === 'baseline' && !event.focused) result.tests.before = event.counts;
    if (event.type === 'patch') result.changedFiles = event.files;
  }
  return result;
}

/** The last thing that was begun. Requests and calls count only while they are open. */
function lastStep(events: Event[]): string | undefined {
  const ended = new Set<number | string>();
  for (const event of events.toReversed()) {
    if (event.type === 'phase') return event.text;
    if (event.type === 'reply' || event.type === 'no-reply') ended.add(event.request);
    if (event.type === 'tool') ended.add(event.id);
    if (event.type === 'request' && !ended.has(event.id))
      return `request ${event.id}, to ${event.model}, had no reply yet.`;
    if (event.type === 'permission' && !ended.has(event.call)) return `${event.tool} ${event.subject.slice(0, 200)}`;
  }
  return undefined;
}
