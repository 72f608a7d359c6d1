// Times a private copy of a large tree, for each way of making one. docs/sandbox.md has the method.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { pathRefusing, repository, sh, treeOf, write } from '../test/support/sandbox.js';
import { HOSTING } from '../src/ecosystems/registry.ts';
import { createSandboxes } from '../src/sandbox/sandboxes.ts';
import { Site } from '../src/sandbox/site.ts';
import { figure, listOption, printHead, printRow, readOptions } from './support/command-line.js';
import { median } from './support/measure.js';

const CHECKSUM = 'find src node_modules -type f -print0 | LC_ALL=C sort -z | xargs -0 cat | cksum';
const PATHS = {
  overlay: pathRefusing({ mount: '*' }),
  'staged overlay': pathRefusing({ bwrap: '--overlay-src' }),
  'plain copy': pathRefusing({ bwrap: '--overlay-src', mount: '*' }),
};

const { methods, rounds } = readOptions('node --import ./.build/register.js bench/workspace.js', {
  methods: listOption('Ways to copy', Object.keys(PATHS)),
  rounds: { describe: 'Runs of each method', type: 'number', default: 3 },
});
/** Milliseconds, of this process and its ended children. */
const cpuTime = () =>
  readFileSync('/proc/self/stat', 'utf8')
    .split(' ')
    .slice(13, 17)
    .reduce((sum, ticks) => sum + 10 * ticks, 0);
const files = (folder, content) =>
  Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => [`${folder}/${n % 1000}/${n}.js`, content(n)]));

const dir = repository({ ...files('src', String), '.gitignore': 'node_modules\n', 'task.yaml': 'test: npm test\n' });
write(
  dir,
  files('node_modules', () => randomBytes(15_000)),
);
const expected = execFileSync('sh', ['-c', CHECKSUM], { cwd: dir, encoding: 'utf8' }).trim();
// Otherwise the rounds would share the disk with the writing of the tree.
execFileSync('sync', ['-f', dir]);

printHead(`Medians of ${rounds} rounds.`, ['Method', 'First copy, ms', 'Its CPU time, ms', 'Each further copy, ms']);
for (const method of methods) {
  const [first, cpu, further] = [[], [], []];
  for (let round = 0; round < rounds; round++) {
    const [started, spent] = [performance.now(), cpuTime()];
    const { task, tree, env, hidden } = await treeOf(dir, { env: { PATH: PATHS[method] }, hide: ['task.yaml'] });
    const site = new Site(task, tree, env, hidden, HOSTING);
    const sandboxes = createSandboxes(task, tree, env, site);
    await sandboxes.open();
    const opened = performance.now();
    cpu.push(cpuTime() - spent);
    const sandbox = await sandboxes.open();
    first.push(opened - started);
    further.push(performance.now() - opened);
    if (round === 0) assert.equal(await sh(sandbox, CHECKSUM), expected);
    await site.dispose();
    await tree.snapshot.remove();
  }
  printRow([method, figure(median(first)), figure(median(cpu)), figure(median(further))]);
}
