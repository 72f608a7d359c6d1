import { existsSync } from 'node:fs';
import path from 'node:path';
import { fromRoot, isFolder } from '../task/folders.ts';
import type { Result } from '../transcript/format.ts';
import { readResults, readTranscript, transcriptFile } from '../transcript/read.ts';
import { inReadingOrder } from './digest.ts';
import { plural } from './figures.ts';
import { closingTable, type Paint } from './terminal.ts';
import { oneLine } from './text.ts';
import { denialLines, transcriptLines } from './transcript-text.ts';

interface ShowOptions {
  denied?: boolean;
  full?: boolean;
}

/** The lines that show a transcript, a task's folder or a results folder. They come a task at a time. */
export function* showLines(
  target: string,
  { denied, full = false }: ShowOptions,
  paint: Paint,
): Generator<string[], void, void> {
  const file = transcriptAt(target);
  if (file) {
    const transcript = readTranscript(file);
    yield denied
      ? denials([transcript.result], paint)
      : transcriptLines(transcript, full, paint, fromRoot(path.join(file, '../..')));
    return;
  }

  const dir = path.basename(target) === 'summary.json' ? path.dirname(target) : target;
  const summary = readResults(dir);
  if (denied) return yield denials(summary.tasks, paint);
  for (const result of full || summary.tasks.length === 1 ? inReadingOrder(summary.tasks) : []) {
    const file = transcriptFile(dir, result.name);
    if (file) yield [...transcriptLines({ ...readTranscript(file), result }, full, paint, fromRoot(dir)), ''];
  }
  yield closingTable(summary, dir, paint);
}

function transcriptAt(target: string): string | undefined {
  if (isFolder(target))
    return ['transcript.json', 'events.jsonl'].map((name) => path.join(target, name)).find(existsSync);
  const isFile = existsSync(target) || /\.jsonl?$/.test(target);
  return isFile && path.basename(target) !== 'summary.json' ? target : undefined;
}

function denials(results: Result[], paint: Paint): string[] {
  const lines = results
    .filter((result) => result.denials.length > 0)
    .flatMap(({ name, verdict, denials }) => [
      `${paint('strong', oneLine(name))}  ${verdict}, ${plural(denials.length, 'denied call')}`,
      ...denialLines(denials, paint),
    ]);
  return lines.length > 0 ? lines : ['No call was denied.'];
}
