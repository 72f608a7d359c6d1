// Decides what a merged report holds: which results count, and who failed to report.
import { readdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { messageOf, UsageError } from '../task/errors.ts';
import { isFolder } from '../task/folders.ts';
import type { Result, Summary } from '../transcript/format.ts';
import { holdsResults, readResults } from '../transcript/read.ts';
import { isMissing, missingResult } from '../transcript/result.ts';
import { asName, ownName, type Entry } from './merged-names.ts';

export interface Source {
  dir: string;
  summary: Summary;
}

export function gather(inputs: string[], out: string): { sources: Source[]; entries: Entry[] } {
  const sources: Source[] = [];
  const unreadable: Result[] = [];
  const problems: string[] = [];
  for (const dir of resultFolders(inputs)) {
    try {
      sources.push({ dir, summary: readResults(dir) });
    } catch (error) {
      // The merge clears `out`, which it may do only to results that it has taken in.
      if (holdsResults(dir) && isFolder(out) && realpathSync(dir) === realpathSync(out)) throw error;
      problems.push(messageOf(error));
      unreadable.push(missingResult(asName(path.basename(path.resolve(dir))), messageOf(error)));
    }
  }
  if (sources.length === 0) throw new UsageError(problems.join('\n') || 'Name the folders of results to merge.');

  const reported = sources.flatMap(({ dir, summary }) =>
    summary.tasks.map((result) => ({ result, dir, repository: result.origin?.repository ?? summary.run.repository })),
  );
  const gaps = shardSets(sources).map(gapsIn);
  const silent = gaps.flatMap(({ entries }) => entries);
  // An unreadable folder is most likely one of the missing shards, which are errors already.
  const explained = unreadable.length <= gaps.reduce((sum, { shards }) => sum + shards, 0);
  if (explained) for (const { result } of silent) result.notes = problems;
  const lost = explained ? [] : unreadable.map((result) => ({ result }));
  return { sources, entries: withoutRepeats([...reported, ...silent, ...lost]) };
}

/** An input is a results folder, or a folder of them, as CI leaves the artifacts that it downloads. */
function resultFolders(inputs: string[]): string[] {
  const folders = inputs.flatMap((input) => {
    const dir = path.basename(input) === 'summary.json' ? path.dirname(input) : input;
    if (!isFolder(dir)) return [dir];
    const inside = readdirSync(dir, { withFileTypes: true })
      .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.'))
      .map(({ name }) => path.join(dir, name))
      .filter(holdsResults);
    return holdsResults(dir) || inside.length === 0 ? [dir, ...inside] : inside;
  });
  return [...new Map(folders.map((dir) => [isFolder(dir) ? realpathSync(dir) : dir, dir])).values()];
}

/** The shards that were cut from one list of tasks. */
function shardSets(sources: Source[]): Summary['run'][][] {
  const shards = sources.map(({ summary }) => summary.run).filter(({ shard }) => shard);
  const sets = Map.groupBy(shards, (run) =>
    JSON.stringify([run.repository, run.shard?.count, run.shard?.all.toSorted()]),
  );
  return [...sets.values()];
}

function gapsIn(runs: Summary['run'][]): { shards: number; entries: Entry[] } {
  const { repository, shard: { count = 0, all = [] } = {} } = runs[0] ?? {};
  const present = new Set(runs.map(({ shard }) => shard?.index));
  const numbers = Array.from({ length: Math.min(count, 1000) }, (_, index) => index + 1);
  const absent = numbers.filter((index) => !present.has(index));
  const which = `${absent.slice(0, 10).join(', ')}${absent.length > 10 ? ', …' : ''} of ${count}`;
  const why = absent.length > 0 ? `no results came from shard ${which}.` : 'no shard ran it.';

  const covered = new Set(runs.flatMap(({ expected }) => expected));
  const names = all.filter((name) => !covered.has(name));
  // With more shards than tasks, a lost shard may have had none. It is reported as an error all the same.
  if (names.length === 0 && absent.length > 0) names.push(`shard-${absent[0]}-of-${count}`);
  return { shards: absent.length, entries: names.map((name) => ({ result: missingResult(name, why), repository })) };
}

/** A result that arrives twice counts once, and any real one replaces a stand-in. Two that differ both stay. */
function withoutRepeats(entries: Entry[]): Entry[] {
  const task = ({ repository, result }: Entry): string => JSON.stringify([repository, ownName(result)]);
  const answered = new Set(entries.filter(({ result }) => !isMissing(result)).map(task));
  const kept = new Map<string, Entry>();
  for (const entry of entries) {
    const { verdict, reason, timing, usage } = entry.result;
    if (isMissing(entry.result) && answered.has(task(entry))) continue;
    const key = task(entry) + (isMissing(entry.result) ? '' : JSON.stringify([verdict, reason, timing, usage]));
    if (!kept.has(key)) kept.set(key, entry);
  }
  return [...kept.values()];
}
