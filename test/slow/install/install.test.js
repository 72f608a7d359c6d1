// The package as users get it, far from this checkout, on both supported Node versions.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { BASE_ENV, cli, expect, FIX, folder, git, read, REPOSITORY, run } from '../../support/harness.js';

const NODES = { [process.version]: path.dirname(process.execPath), 'Node 24': '/usr/local/node24/bin' };
const npm = (cwd, ...args) =>
  execFileSync('npm', [...args, '--no-audit', '--no-fund'], { cwd, encoding: 'utf8', stdio: 'pipe' });

/** The files of this checkout that git would take, with nothing installed or built. */
function freshClone() {
  const clone = folder();
  for (const file of git(REPOSITORY, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0')) {
    if (file && fs.existsSync(path.join(REPOSITORY, file)))
      fs.cpSync(path.join(REPOSITORY, file), path.join(clone, file));
  }
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', 'Clone'],
  ])
    git(clone, ...args);
  return clone;
}

async function expectWorking(source) {
  const prefix = folder();
  npm(prefix, 'install', '--prefix', prefix, source);
  const installed = path.join(prefix, 'node_modules/agent-run');
  assert.deepEqual(
    fs.readdirSync(path.join(prefix, 'node_modules')).filter((name) => !name.startsWith('.')),
    ['agent-run'],
  );
  assert.match(read(installed, 'dist/LICENSES.txt'), /^execa .*MIT[^]*^zod /m);

  for (const [name, bin] of Object.entries(NODES)) {
    const env = { ...BASE_ENV, PATH: `${bin}:${BASE_ENV.PATH}` };
    const command = path.join(prefix, 'node_modules/.bin/agent-run');
    const demo = spawnSync(command, ['demo'], { cwd: folder(), env, encoding: 'utf8' });
    assert.equal(demo.status, 0, `${name}: ${demo.stderr}`);
    const launch = (file, out, options) =>
      cli([file, '--out', out], { ...options, env: { ...options.env, ...env }, node: `${bin}/node`, script: command });
    expect(await run({ launch, turns: [FIX] }), 'fixed');
  }
}

test("the README's demo command works in a fresh clone, and so does the tarball packed from it", async () => {
  const clone = freshClone();
  assert.match(read(clone, 'README.md'), /^npm run demo\b/m);
  npm(clone, 'run', 'demo');
  assert.match(read(clone, 'agent-run-results/summary.json'), /"verdict": "fixed"/);
  const tarball = npm(clone, 'pack', '--silent').trim().split('\n').at(-1);
  await expectWorking(path.join(clone, tarball));
});

test('it installs from a git URL', () => expectWorking(`git+file://${freshClone()}`));
