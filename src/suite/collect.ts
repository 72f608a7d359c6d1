import { StringDecoder } from 'node:string_decoder';
import { quote } from '../sandbox/quote.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { SYSTEM_PATH } from '../sandbox/supervisor-script.ts';
import type { Task } from '../task/task.ts';
import type { Document } from './documents.ts';
import { recordReader } from './probes/records.ts';
import { cargoReader } from './runners/cargo.ts';
import { goReader } from './runners/go.ts';
import { mavenReports } from './runners/maven.ts';
import { ReportTooLarge, type LineReader, type Tally } from './tally.ts';

const MAX_DOCUMENT_CHARS_IN_ALL = 64_000_000;
const MAX_LINE_CHARS = 1_000_000;
const TIME_LIMIT = 60_000;

interface Report {
  write(text: string): void;
  end(): void;
}

/** Bash that sets `$@` to the JUnit files in the project: those of `results`, and Maven's. */
export function listReportFiles(task: Task): string {
  // Only the characters of a glob keep their meaning.
  const globs = task.results.map((glob) => glob.replace(/[^*?[\]{},!^\w./-]+/g, (literal) => quote(literal)));
  return `shopt -s globstar nullglob; set -- ${globs.join(' ')}\n${mavenReports(task.test)}`;
}

/** Prints each report after its name, both closed by NUL. A file that the run did not write is left out. */
function printReports(task: Task, folder: string): string {
  return `folder=${quote(folder)} PATH=${SYSTEM_PATH}:$PATH
    show() { [[ -f $1 ]] && printf '%s\\0' "$1" && tr -d '\\0' <"$1"; [[ -f $1 ]] && printf '\\0'; }
    for file in "$folder"/reports/*; do show "$file"; done
    ${listReportFiles(task)}
    [[ $# == 0 ]] || stat -c '%z %n' -- "$@" 2>/dev/null | sort -u | { [[ -s $folder/stale ]] && grep -vxFf "$folder/stale" || cat; } |
      while read -r _ _ _ file; do show "$file"; done`;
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
    const ours = name.startsWith(folder) ? name : '';
    if (ours.endsWith('/records')) return byLine(recordReader(tally, errors));
    if (ours.endsWith('.go')) return byLine(goReader(tally));
    if (ours.endsWith('.cargo')) return byLine(cargoReader(tally));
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
  const { timedOut } = await sandbox.spawn(printReports(task, folder), {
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
