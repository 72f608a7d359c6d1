// The launcher, on a package that has no dependencies and a build of a few lines. test/slow builds the real one.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { folder, REPOSITORY, until, write } from '../support/harness.js';
import { METADATA, step } from './step.js';

function unbuilt(build) {
  const manifest = { name: 'x', type: 'module', scripts: { prepare: 'exit 1' } };
  return write(folder(), {
    [METADATA.runs.main]: fs.readFileSync(path.join(REPOSITORY, METADATA.runs.main)),
    'package.json': JSON.stringify(manifest),
    'package-lock.json': JSON.stringify({ name: 'x', lockfileVersion: 3, packages: { '': { name: 'x' } } }),
    'node_modules/kept': '',
    '.build/bundle.js': `import fs from 'node:fs';\n${build}`,
  });
}

describe('the launcher', { concurrency: 3 }, () => {
  test('builds once, out of sight of secrets, and leaves PATH and the packages alone', async () => {
    const root = unbuilt(`fs.mkdirSync('dist');
      fs.writeFileSync('dist/seen', Object.keys(process.env).join());
      fs.writeFileSync('dist/action.js', 'console.log(process.env.PATH)');`);
    const first = await step(folder(), { 'github-token': 'secret' }, { root, env: { NPM_TOKEN: 'secret' } });
    assert.equal(first.stdout.split('\n')[1], process.env.PATH, first.stdout);
    const seen = fs.readFileSync(path.join(root, 'dist/seen'), 'utf8').split(',');
    assert.deepEqual(
      seen.filter((name) => !/CERT|proxy/i.test(name)),
      ['HOME', 'PATH'],
    );
    assert.deepEqual(fs.readdirSync(path.join(root, 'node_modules')), ['kept']);
    assert.deepEqual(fs.readdirSync(first.temp), ['output', 'summary']);
    assert.equal((await step(folder(), {}, { root })).stdout, `${process.env.PATH}\n`);
  });

  test('stops a build at its time limit', async () => {
    const root = unbuilt('setTimeout(() => {}, 40_000);');
    const done = await step(folder(), {}, { root, env: { AGENT_RUN_BUILD_SECONDS: '1' } });
    assert.equal(done.code, 3);
    assert.match(done.stdout, /^::error .*more than 1 s/m);
    assert.ok(!fs.existsSync(path.join(root, 'dist')));
  });

  test('ends the build when the job is cancelled', async () => {
    const mark = path.join(folder(), 'pid');
    const root = unbuilt(
      `fs.writeFileSync(${JSON.stringify(mark)}, String(process.pid)); setTimeout(() => {}, 40_000);`,
    );
    const during = (child) =>
      until(() => fs.existsSync(mark) && fs.statSync(mark).size > 0).then(() => child.kill('SIGINT'));
    assert.match((await step(folder(), {}, { root, during })).stdout, /cancelled/);
    assert.ok(!fs.existsSync(`/proc/${fs.readFileSync(mark, 'utf8')}`));
  });
});
