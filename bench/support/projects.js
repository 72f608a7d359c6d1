// The projects that agents are timed on. A bug is `{ id, project, test, files: [{ path, broken, fixed }] }`.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';

export const TEST = 'node --test test/sum.test.js';
const BROKEN = `export function sum(items) {
  let total = 0;
  for (let i = 1; i < items.length; i++) total += items[i];
  return total;
}
`;
const TESTS = `import assert from 'node:assert/strict';
import test from 'node:test';
import { sum } from '../src/sum.js';

test('an empty list', () => assert.equal(sum([]), 0));
test('adds every item', () => assert.equal(sum([140, 25, 3]), 168));
`;

export function write(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), content);
  }
}

export function git(cwd, ...args) {
  const settings = ['user.name=Bench', 'user.email=bench@example.invalid', 'gc.auto=0'].flatMap((each) => ['-c', each]);
  return execa('git', [...settings, ...args], { cwd, env: { GIT_CONFIG_GLOBAL: '/dev/null' } });
}

export async function commit(dir) {
  await git(dir, 'init', '--quiet', '--initial-branch=main');
  await git(dir, 'add', '--all');
  await git(dir, 'commit', '--quiet', '--message=Start');
}

/** One off-by-one error and one failing test, beside any further `files`. */
export async function smallBug(project, files = {}) {
  const manifest = JSON.stringify({ type: 'module', scripts: { test: TEST } });
  write(project, { 'package.json': manifest, 'src/sum.js': BROKEN, 'test/sum.test.js': TESTS, ...files });
  await commit(project);
  const fixed = BROKEN.replace('i = 1', 'i = 0');
  return { id: 'off-by-one', project, test: TEST, files: [{ path: 'src/sum.js', broken: BROKEN, fixed }] };
}

/** Each is a release of an npm package, with some files put back as they were before its authors fixed them. */
export const REAL_BUGS = JSON.parse(fs.readFileSync(new URL('../real-bugs.json', import.meta.url), 'utf8'));

/** Downloads a real bug into `<cases>/<id>`, unless it is there already. */
export async function realBug(bug, cases) {
  const dir = path.join(cases, bug.id);
  if (!fs.existsSync(path.join(dir, 'fix'))) await download(bug, dir);
  const read = (side, file) => fs.readFileSync(path.join(dir, side, file), 'utf8');
  const files = bug.files.map((file) => ({ path: file, broken: read('project', file), fixed: read('fix', file) }));
  return { id: bug.id, project: path.join(dir, 'project'), test: bug.test, files };
}

async function download(bug, dir) {
  fs.mkdirSync(path.dirname(dir), { recursive: true });
  const cwd = fs.mkdtempSync(`${dir}-`);
  const at = (...parts) => path.join(cwd, ...parts);
  for (const [folder, version] of Object.entries({ project: bug.fixed, old: bug.broken })) {
    const { stdout } = await execa({ cwd })`npm pack --json --ignore-scripts ${bug.package}@${version}`;
    fs.mkdirSync(at(folder));
    await execa({ cwd })`tar -xzf ${JSON.parse(stdout)[0].filename} -C ${folder} --strip-components=1 --no-same-owner`;
  }
  for (const file of bug.files) {
    write(at('fix'), { [file]: fs.readFileSync(at('project', file)) });
    write(at('project'), { [file]: fs.readFileSync(at('old', file)) });
  }
  // Bundles built from the fixed source would give the answer away.
  for (const name of bug.omit ?? []) fs.rmSync(at('project', name), { recursive: true });
  // Beside the package's own manifest, npm would install all its development tools.
  await execa({ cwd })`npm install --prefix . --ignore-scripts --no-audit --no-fund ${bug.install}`;
  fs.renameSync(at('node_modules'), at('project', 'node_modules'));
  fs.appendFileSync(at('project', '.gitignore'), '\nnode_modules/\n');
  await commit(at('project'));
  fs.renameSync(cwd, dir);
}
