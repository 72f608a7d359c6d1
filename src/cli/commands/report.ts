import path from 'node:path';
import { mergeResults } from '../../report/merge.ts';
import { closingTable, painter, printable, terminalOf } from '../../report/terminal.ts';
import { summaryJson } from '../../report/write-reports.ts';
import { exitCodeOf, worstVerdict } from '../../transcript/verdict.ts';
import { DEFAULT_OUT } from '../flags.ts';

export async function report(flags: { results: string[]; out?: string; json?: boolean }): Promise<number> {
  const out = path.resolve(flags.out ?? DEFAULT_OUT);
  const summary = await mergeResults(flags.results, out);
  process.stderr.write(printable(closingTable(summary, out, painter(terminalOf(process.stderr, process.env).color))));
  if (flags.json) process.stdout.write(summaryJson(summary));
  return exitCodeOf(worstVerdict(summary.tasks));
}
