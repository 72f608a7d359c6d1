import { posix } from 'node:path';
import { parseObject } from '../../model/json.ts';
import { clip } from '../../sandbox/capture.ts';
import type { Runner } from '../ecosystem.ts';
import { textOf } from '../formats/records.ts';
import type { LineReader, Tally } from '../tally.ts';

const MAX_OUTPUT_CHARS = 16_000;
const MAX_OPEN = 20_000;
const STATUSES = new Map<unknown, 'passed' | 'failed' | 'skipped'>([
  ['pass', 'passed'],
  ['fail', 'failed'],
  ['skip', 'skipped'],
]);

interface Open {
  pkg: string;
  test?: string;
  output: string;
}

/** Reads the events of `go test -json`. Subtests count beside their parents, as they do for Go. */
export function goReader(tally: Tally): LineReader {
  const modules: { name: string; dir: string }[] = [];
  const open = new Map<string, Open>();
  const failedPackages = new Set<string>();
  tally.runners.add('go');

  function opened(pkg: string, test?: string): Open {
    const key = `${pkg} ${test ?? ''}`;
    const entry = open.get(key) ?? { pkg, test, output: '' };
    if (open.size < MAX_OPEN) open.set(key, entry);
    return entry;
  }

  function details({ pkg, output }: Open): { message: string; file?: string; line?: number } {
    const [, name, line] = /([\w.-]{1,200}_test\.go):(\d+)/.exec(output) ?? [];
    const module = modules.findLast((each) => `${pkg}/`.startsWith(`${each.name}/`));
    const file = name && module && `${module.dir}${pkg.slice(module.name.length)}/${name}`;
    return { message: output, file, line: Number(line) };
  }

  function endPackage(entry: Open, action: unknown, failedBuild?: string): void {
    const unfinished = [...open.values()].filter(({ pkg, test }) => pkg === entry.pkg && test);
    for (const each of unfinished) {
      open.delete(`${each.pkg} ${each.test}`);
      // Benchmarks start and never report.
      if (action === 'pass' && each.test?.startsWith('Benchmark')) continue;
      tally.madeUp(
        pathOf(each),
        `${each.test} did not finish`,
        details({ ...each, output: each.output + entry.output }),
      );
    }
    if (action === 'skip') tally.addIdle(pathOf(entry));
    else if (action !== 'pass' && unfinished.length === 0 && !failedPackages.has(entry.pkg)) {
      failedPackages.add(entry.pkg);
      const output = (failedBuild ? opened('build', failedBuild).output : '') + entry.output;
      tally.madeUp(entry.pkg.startsWith('.') ? ['go'] : pathOf(entry), entry.pkg, details({ ...entry, output }));
    }
  }

  return {
    line(text) {
      const event = parseObject(text) ?? {};
      const [module, build] = [textOf(event.Module), textOf(event.ImportPath)];
      if (module) modules.push({ name: module, dir: textOf(event.Dir) ?? '' });
      if (event.Focused) tally.focused = true;
      const pkg = build ? 'build' : textOf(event.Package);
      if (!pkg) return;

      const entry = opened(pkg, build ?? textOf(event.Test));
      const output = textOf(event.Output);
      if (output && !/^\s*(=== [A-Z]+|--- FAIL:) /.test(output)) {
        entry.output += output;
        if (entry.output.length > MAX_OUTPUT_CHARS * 2) entry.output = clip(entry.output, MAX_OUTPUT_CHARS);
      }
      const status = STATUSES.get(event.Action);
      if (!status) return;
      open.delete(`${pkg} ${entry.test ?? ''}`);
      if (!entry.test) return endPackage(entry, event.Action, textOf(event.FailedBuild));
      if (status === 'failed') failedPackages.add(pkg);
      tally.add({ path: pathOf(entry), name: entry.test, status, ...(status === 'failed' && details(entry)) });
    },
    end() {
      for (const entry of open.values()) if (!entry.test) endPackage(entry, 'cut short');
    },
  };
}

function pathOf({ pkg, test }: Open): string[] {
  return ['go', pkg, ...(test?.split('/') ?? [])];
}

/** A top-level test and its package. Of a test that CI reported, only the file is known, and its folder stands for that. */
export const selector: Runner['selector'] = ({ path: [, place = '', test = ''], file }) =>
  /^[\p{L}\w]+$/u.test(test)
    ? `${test} ${place === file ? `./${posix.dirname(file)}`.replace(/\/\.$/, '') : place}`
    : undefined;
