import { stripVTControlCharacters } from 'node:util';
import type { LineReader, Tally } from '../tally.ts';

/** The outcome is set flush right in twelve columns, which tells it from the indented output of a test. */
const RESULT = /^(?=.{12} \[) *(\S.*?) \[[ >\d.s]*\] (?:\(.*?\) )?(\S+) (.+)$/;
const PASSED = /^(TRY \d+ )?(PASS|LEAK|SLOW|FLAKY \d+\/\d+|SLOW ?\+ ?LEAK|TIMEOUT-PASS|TMPASS)$/;
const MAX_OUTPUT_CHARS = 16_000;

/** Reads the list that follows cargo-nextest's summary. */
export function nextestReader(tally: Tally): LineReader {
  let test: { outcome: string; program: string; name: string } | undefined;
  let output = '';
  let isFocused: boolean | undefined;
  let isListing = false;
  /** Each test has a process, so one that exits with 0 passes. Only its harness's last line shows that it ended. */
  let isCutShort = false;
  tally.runners.add('nextest');

  function close(): void {
    // What a focused run leaves out is listed as skipped.
    if (!test || (isFocused && test.outcome === 'SKIP')) return;
    const { outcome, program, name } = test;
    const status = outcome === 'SKIP' ? 'skipped' : PASSED.test(outcome) && !isCutShort ? 'passed' : 'failed';
    const message = isCutShort ? `It crashed, hung or exited before its end.\n${output}` : output;
    const place = status === 'failed' ? /panicked at (\S+?):(\d+)/.exec(message) : null;
    tally.add({ path: ['nextest', program, name], name, status, message, file: place?.[1], line: Number(place?.[2]) });
  }

  return {
    line(text) {
      const line = stripVTControlCharacters(text);
      isFocused ??= line === 'focused';
      const [, outcome, program, name] = (isListing && RESULT.exec(line)) || [];
      if (name) {
        close();
        [test, output, isCutShort] = [{ outcome: outcome!, program: program!, name }, '', false];
        return;
      }
      isListing ||= /^ {5}Summary \[/.test(line);
      isCutShort = /^ *running 1 test$/.test(line) || (isCutShort && !line.includes('test result: '));
      output = `${output}${line}\n`.slice(-MAX_OUTPUT_CHARS);
    },
    end() {
      close();
      if (isFocused) tally.focused = true;
      if (!isListing) tally.madeUp(['nextest'], 'cargo-nextest did not finish', { message: output });
    },
  };
}
