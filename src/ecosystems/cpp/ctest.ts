// CTest prints how each of its entries ended, and logs what each printed, however it was started.
import { stripVTControlCharacters } from 'node:util';
import { quote, withArguments } from '../../sandbox/quote.ts';
import type { Ask, Runner } from '../ecosystem.ts';
import type { Tally } from '../tally.ts';
import { readCatch2 } from './catch2.ts';
import { readGoogleTest } from './googletest.ts';
import lastLog from './last-log.sh' with { type: 'text' };
import type { Program } from './program.ts';

const OUTCOME = /^ *(?:\d+\/\d+ )?Test +#(\d+): (.+?) \.{3,} *(?:\*\*\*)?(\w.*?) +[\d.]+ sec$/;
const LOGGED = /^\d+\/\d+ Test: (.+)\nCommand: "?(.*?)"?\nDirectory: .*\n.*\nOutput:\n-+\n([^]*?)<end of output>$/gm;

export const ctest: Runner = {
  name: 'ctest',
  selector: ({ path }) => path[1],
  cannotExcuse: true,
  async readOutput(tally, { stdout }, ask) {
    if (!stdout.includes('Test project /')) return;
    for (const [build, outcomes] of outcomesByBuild(stdout)) {
      tally.runners.add('ctest');
      const log = await ask(withArguments(lastLog, build));
      const programs = new Map<string, Program>();
      for (const [, name, command, output] of stripVTControlCharacters(log).matchAll(LOGGED)) {
        programs.set(name!, { name: name!, command: command!.split('" "'), output: output! });
      }
      for (const { name, outcome } of outcomes.values()) {
        await readEntry(tally, programs.get(name) ?? { name, command: [], output: '' }, outcome, ask);
      }
    }
  },
};

/** The last outcome of each entry counts, as it does under `--repeat` and `--rerun-failed`. */
function outcomesByBuild(stdout: string): Map<string, Map<number, { name: string; outcome: string }>> {
  const builds: ReturnType<typeof outcomesByBuild> = new Map();
  let build: string | undefined;
  for (const line of stripVTControlCharacters(stdout).split('\n')) {
    build = /^Test project (\/.*)/.exec(line)?.[1] ?? build;
    if (!build) continue;
    if (!builds.has(build)) builds.set(build, new Map());
    const [, number, name, outcome] = OUTCOME.exec(line.slice(0, 5000)) ?? [];
    if (name) builds.get(build)!.set(Number(number), { name, outcome: outcome! });
  }
  return builds;
}

async function readEntry(tally: Tally, program: Program, outcome: string, ask: Ask): Promise<void> {
  const { name, output } = program;
  const path = ['ctest', name];
  const status = outcome === 'Passed' ? 'passed' : /^Skipped|\(Disabled\)/.test(outcome) ? 'skipped' : 'failed';
  const message = `${outcome}\n${output}`;
  const inner = readGoogleTest(program) ?? (await readCatch2(program, ask));
  const anyFailed = inner?.tests.some((test) => test.status === 'failed');

  // An entry that passes with failures inside was meant to fail.
  if (inner?.tests.length && !(anyFailed && status === 'passed' && inner.finished)) {
    for (const test of inner.tests) tally.add({ ...test, path: [...path, test.name] });
    if (!inner.finished) tally.madeUp(path, `${name} did not finish`, { message });
    else if (status === 'failed' && !anyFailed) tally.madeUp(path, name, { message });
  } else if (status === 'failed' && (inner || !outcome.startsWith('Failed') || (await mayHoldTests(program, ask)))) {
    // CMake makes up an entry for a program whose tests it could not list.
    tally.madeUp(name.includes('_NOT_BUILT') ? ['ctest'] : path, name, { message });
  } else tally.add({ path, name, status, message });
}

/** Whether it links GoogleTest or Catch2. If so it crashed before its tests, and its failure stands for them all. */
async function mayHoldTests({ command: [file] }: Program, ask: Ask): Promise<boolean> {
  return !file || (await ask(`grep -lE 'N7testing|N5Catch' ${quote(file)}`)) !== '';
}
