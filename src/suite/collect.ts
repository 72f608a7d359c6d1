import { StringDecoder } from 'node:string_decoder';
import type { Ask } from '../ecosystems/ecosystem.ts';
import { recordReader } from '../ecosystems/formats/records.ts';
import { RUNNERS } from '../ecosystems/registry.ts';
import { type LineReader, ReportTooLarge, type Tally } from '../ecosystems/tally.ts';
import { Whole } from '../sandbox/run-command.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Task } from '../task/task.ts';
import type { Document } from './documents.ts';
import { probeScript } from './probes.ts';

const MAX_DOCUMENT_CHARS_IN_ALL = 64_000_000;
const MAX_LINE_CHARS = 1_000_000;
const TIME_LIMIT = 60_000;

interface Report {
  write(text: string): void;
  end(): void;
}

/**
 * One job fetches every report of a run. Those made of lines stream into `tally`, and the rest are returned.
 * `errors` is the run's standard error.
 */
export async function collectReports(
  sandbox: Sandbox,
  task: Task,
  tally: Tally,
  { folder, errors, signal }: { folder: string; errors: string; signal?: AbortSignal },
): Promise<Document[]> {
  const documents: Document[] = [];
  let documentChars = 0;

  function open(name: string): Report {
    const format = name.startsWith(folder) && name.split('.').at(-1);
    const reader = format === 'records' ? recordReader : RUNNERS.find((runner) => runner.name === format)?.reader;
    if (reader) return byLine(reader(tally, errors));
    const document = { name, text: '' };
    return {
      write(text) {
        documentChars += text.length;
        if (documentChars > MAX_DOCUMENT_CHARS_IN_ALL) throw new ReportTooLarge('over 64 MB of JUnit XML and TAP');
        document.text += text;
      },
      end: () => documents.push(document),
    };
  }

  const refusal = new AbortController();
  const split = splitReports(open);
  const { timedOut } = await sandbox.spawn(probeScript(task, folder, 'show_reports "$@"'), {
    timeout: TIME_LIMIT,
    signal: signal ? AbortSignal.any([signal, refusal.signal]) : refusal.signal,
    onStdout(chunk) {
      try {
        if (!refusal.signal.aborted) split(chunk);
      } catch (error) {
        refusal.abort(error);
      }
    },
  }).exited;
  refusal.signal.throwIfAborted();
  if (timedOut) throw new ReportTooLarge('a minute was not enough');
  return documents.sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function askIn(sandbox: Sandbox, signal?: AbortSignal): Ask {
  return async (script) => {
    const answer = new Whole();
    const { timedOut } = await sandbox.spawn(script, { timeout: TIME_LIMIT, signal, onStdout: answer.write }).exited;
    if (timedOut) throw new ReportTooLarge('a minute was not enough');
    return answer.text();
  };
}

function splitReports(open: (name: string) => Report): (chunk: Buffer) => void {
  const decoder = new StringDecoder();
  let name = '';
  let report: Report | undefined;
  return (chunk) => {
    for (const [index, text] of decoder.write(chunk).split('\0').entries()) {
      if (index > 0) {
        report?.end();
        report = report ? undefined : open(name);
        name = '';
      }
      if (report) report.write(text);
      else name += text;
    }
  };
}

function byLine(reader: LineReader): Report {
  let partial = '';
  return {
    write(text) {
      const lines = text.split('\n');
      lines[0] = partial.length < MAX_LINE_CHARS ? partial + lines[0] : partial;
      partial = lines.pop()!;
      for (const line of lines) reader.line(line);
    },
    end() {
      reader.line(partial);
      reader.end();
    },
  };
}
