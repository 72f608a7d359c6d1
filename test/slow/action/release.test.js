import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { execa } from 'execa';
import { step } from '../../action/step.js';
import { FIX, folder, git, project, REPOSITORY } from '../../support/harness.js';

function cloneOf(source, ...options) {
  const dir = folder();
  git(dir, 'clone', '-q', '-c', 'advice.detachedHead=false', ...options, source, '.');
  return dir;
}

test('a fresh clone builds itself, and the release made from it starts with no build', async () => {
  const remote = cloneOf(REPOSITORY, '--bare', '--no-tags');
  const source = cloneOf(remote);
  const first = await step(project(), { test: 'node --test' }, { root: source, turns: [FIX], timeout: 400_000 });
  assert.match(first.stdout, /^Building agent-run/);
  assert.equal(first.outputs.verdict, 'fixed', first.stdout);
  assert.equal(git(source, 'status', '--porcelain', '--ignored'), '!! dist/\n');

  const release = () => execa('.github/tag-release.sh', { cwd: source });
  await release();
  const { version } = JSON.parse(fs.readFileSync(path.join(source, 'package.json')));
  const major = `v${version.split('.')[0]}`;
  assert.equal(git(remote, 'rev-parse', major), git(remote, 'rev-parse', `v${version}`));
  const second = await step(
    project(),
    { test: 'node --test' },
    { root: cloneOf(remote, '--branch', major), turns: [FIX] },
  );
  assert.doesNotMatch(second.stdout, /Building/);
  assert.equal(second.outputs.verdict, 'fixed', second.stdout);

  fs.appendFileSync(path.join(source, 'dist/action.js'), '\n');
  await assert.rejects(release, /already exists|rejected/);
});
