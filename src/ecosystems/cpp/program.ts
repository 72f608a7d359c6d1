import type { ReportedTest } from '../tally.ts';

/** What one entry of CTest ran. */
export interface Program {
  name: string;
  command: string[];
  output: string;
}

/** The tests inside a program of a known framework. There are none if its output does not tell them apart. */
export interface Inside {
  tests: Omit<ReportedTest, 'path'>[];
  finished: boolean;
}
