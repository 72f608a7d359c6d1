import type { Inside, Program } from './program.ts';

const STATUSES: Record<string, 'passed' | 'skipped'> = { OK: 'passed', SKIPPED: 'skipped' };

export function readGoogleTest({ output }: Program): Inside | undefined {
  if (!/\[={10}\] Running \d+ tests? from/.test(output)) return undefined;
  // What a test prints may lack its last newline, so a mark need not start a line.
  const sections = output.split('[ RUN      ] ').slice(1);
  const tests = sections.map((section) => {
    const name = section.slice(0, section.indexOf('\n'));
    const ends = [...section.matchAll(/\[ +(OK|FAILED|SKIPPED) +\] ([^\s,]+)/g)];
    const end = ends.find((each) => each[2] === name);
    const message = section.slice(name.length, end?.index) + (end ? '' : '\nThe program ended during this test.');
    const [, file, line] = /^(\S+):(\d+): Failure$/m.exec(message) ?? [];
    return { name, status: STATUSES[end?.[1] ?? ''] ?? ('failed' as const), message, file, line: Number(line) };
  });
  return { tests, finished: /\[={10}\] \d+ tests? from .* ran\./.test(output) };
}
