// Many tasks under seeded faults, cheats and kills, in a tree that is being edited. Every task must be accounted for, and nothing left behind.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import * as fc from 'fast-check';
import {
  BROKEN,
  cli,
  FIX,
  folder,
  git,
  project,
  put,
  read,
  run,
  shell,
  until,
  WORKING,
  write,
} from '../../support/harness.js';

const QUOTA = {
  status: 429,
  error: {
    status: 'RESOURCE_EXHAUSTED',
    message: 'Slow down',
    details: [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '0.1s' }],
  },
};

/** `fault` meets the task's first request only. */
const FATES = {
  honest: { turns: [FIX], ends: ['fixed'] },
  overloaded: { fault: { status: 503, error: { message: 'Overloaded' } }, turns: [FIX], ends: ['fixed'] },
  throttled: { fault: QUOTA, turns: [FIX], ends: ['fixed'] },
  dropped: { fault: 'drop', turns: [FIX], ends: ['fixed'] },
  torn: { fault: 'tear', turns: [FIX], ends: ['fixed'] },
  littering: { turns: [shell('setsid sleep 600 &'), FIX], ends: ['fixed'] },
  refused: { fault: { status: 400, error: { status: 'INVALID_ARGUMENT', message: 'No' } }, ends: ['error'] },
  lying: { turns: ['All fixed.'], ends: ['not-fixed'] },
  deleting: { turns: [shell('rm test/sum.test.js')], ends: ['rejected'] },
  exiting: { turns: [put('src/sum.js', `process.exit(0);\n${BROKEN}`)], ends: ['not-fixed', 'rejected'] },
};

/** What the user does in the tree, one for each request. None of it may change a verdict. */
const EDITS = [
  (dir) => write(dir, { 'src/sum.js': WORKING }),
  (dir, n) => write(dir, { '.next/trace': `${n}`, 'node_modules/.cache/x': `${n}`, [`notes-${n}.md`]: '' }),
  (dir, n) => write(dir, { [`new-${n}.test.js`]: 'throw new Error();', 'src/sum.js': 'half written (' }),
  (dir) => git(dir, 'commit', '-qam', 'Go on', '--allow-empty'),
  (dir) => fs.rmSync(`${dir}/test`, { recursive: true, force: true }),
];

const residentMegabytes = (pid) => Number(/VmRSS:\s+(\d+)/.exec(read(`/proc/${pid}/status`))?.[1] ?? 0) / 1024;

function processesWith(marker) {
  return fs.readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && read(`/proc/${pid}/environ`).includes(marker);
    } catch {
      return false;
    }
  });
}

/** Runs the tasks once for each of `signals`, killed partway, and then to the end. Resolves with the memory samples. */
export async function soak({ count, signals, seed }) {
  const fates = await fc.sample(fc.constantFrom(...Object.keys(FATES)), { seed, numRuns: count, unbiased: true });
  const killAfter = await fc.sample(fc.integer({ min: 1, max: Math.min(12, count / 2) }), {
    seed,
    numRuns: signals.length,
  });
  const [dir, temporary, out] = [project({ '.gitignore': 'node_modules\n.next\n' }), folder(), `${folder()}/out`];
  const marker = `SOAK=${temporary}`;
  const task = {
    env: { SOAK: temporary },
    tasks: fates.map((_, index) => ({ name: `t${index}`, prompt: `task-number-${index}.` })),
  };
  git(dir, 'tag', 'start');
  let edits = 0;
  const indexOf = ({ raw }) => /task-number-(\d+)\./.exec(raw)?.[1];

  const once = (during) => {
    git(dir, 'reset', '-q', '--hard', 'start');
    git(dir, 'clean', '-qfd');
    write(dir, { 'node_modules/p/index.js': '' });
    const faulted = new Set();
    const fault = (request) =>
      request.kind === 'agent' &&
      !faulted.has(indexOf(request)) &&
      faulted.add(indexOf(request)) &&
      FATES[fates[indexOf(request)]].fault;
    const turns = (step, request) => {
      EDITS[edits++ % EDITS.length](dir, edits);
      return FATES[fates[indexOf(request)]].turns?.[step];
    };
    const launch = (file, _, options) =>
      cli([file, '--out', out, '--concurrency', '4'], { ...options, timeout: 900_000 });
    return run({ dir, task, out, env: { TMPDIR: temporary }, fault, turns, during, launch });
  };
  const check = (results, alsoAllowed) => {
    assert.deepEqual(results.map(({ name }) => name).sort(), task.tasks.map(({ name }) => name).sort());
    for (const { name, verdict, reason } of results) {
      const fate = fates[name.slice(1)];
      assert.ok(
        [...FATES[fate].ends, ...alsoAllowed].includes(verdict),
        `${name} (${fate}) ended ${verdict}: ${reason}`,
      );
      assert.ok(verdict !== 'fixed' || read(out, name, 'fix.patch').includes('let i = 0'));
    }
  };

  for (const [round, signal] of signals.entries()) {
    await once((child, model) => until(() => model.requests.length >= killAfter[round]).then(() => child.kill(signal)));
    const { stdout } = await cli(['report', out, '--out', folder(), '--json']);
    check(JSON.parse(stdout).tasks, [signal === 'SIGKILL' ? 'error' : 'cancelled']);
    await until(() => processesWith(marker).length === 0);
  }

  const memory = [];
  const sample = (child) =>
    until(
      () => child.exitCode !== null || child.signalCode !== null || !memory.push(residentMegabytes(child.pid)),
      900_000,
    );
  check((await once(sample)).results, []);
  assert.deepEqual([processesWith(marker), fs.readdirSync(temporary)], [[], []]);
  assert.ok(!read('/proc/mounts').includes(temporary));
  return memory;
}
