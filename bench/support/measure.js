// Runs one program, by default Node, and measures its wall time and, when asked, its memory.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';

const SAMPLE_MS = 10;

export function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** A process and its descendants, but for the project's tests, which cost every agent the same. */
function family(pid) {
  try {
    const command = fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    if (/^[^\0]*node\0--test\0/.test(command)) return [];
    const status = fs.readFileSync(`/proc/${pid}/status`, 'utf8');
    const megabytes = (field) => Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1] ?? 0) / 1024;
    const children = fs
      .readdirSync(`/proc/${pid}/task`)
      .flatMap((thread) => fs.readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').match(/\d+/g) ?? []);
    return [
      { key: `${pid} ${command}`, now: megabytes('VmRSS'), peak: megabytes('VmHWM') },
      ...children.flatMap(family),
    ];
  } catch {
    // It ended while it was being read.
    return [];
  }
}

function watchMemory(pid) {
  let peak = 0;
  let known = new Set();
  const timer = setInterval(() => {
    const seen = family(pid);
    // Between fork and exec a child seems as large as its parent, so a process counts from its second sample.
    const settled = seen.filter(({ key }) => known.has(key));
    known = new Set(seen.map(({ key }) => key));
    peak = Math.max(
      peak,
      settled.reduce((sum, { now }) => sum + now, 0),
      ...settled.map((each) => each.peak),
    );
  }, SAMPLE_MS);
  return () => (clearInterval(timer), peak);
}

/** The environment is empty but for `env`, a home folder and a PATH on which `node` is this very Node. */
export async function measure(args, { program = process.execPath, cwd, home, env, memory = false }) {
  const PATH = [path.dirname(process.execPath), process.env.PATH].join(path.delimiter);
  const started = performance.now();
  const child = execa(program, args, {
    cwd,
    env: { PATH, HOME: home, LANG: 'C.UTF-8', ...env },
    extendEnv: false,
    stdin: 'ignore',
    all: true,
    reject: false,
    timeout: 240_000,
  });
  const stop = memory ? watchMemory(child.pid) : undefined;
  const { exitCode, all } = await child;
  return { ms: performance.now() - started, megabytes: stop?.(), exitCode, output: all };
}
