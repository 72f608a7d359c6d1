// What every back end, and every way of making the copy, must do alike.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { describe, test } from 'node:test';
import { runCommand } from '../../src/sandbox/run-command.ts';
import * as support from './sandbox.js';

const { CANARY, folder, git, repository, sh, sleeper, touched, until, write } = support;

export function checkBackend(name, { fields, env, fileSystem, isolates = true, isJoined = false }) {
  const options = (more) => ({ fields, ...more, env: { ...env, ...more?.env } });
  const sandboxesOf = async (...args) => {
    const sandboxes = await support.sandboxesOf(...args);
    sandboxes.join(isJoined);
    return sandboxes;
  };
  const sandboxOf = async (...args) => (await sandboxesOf(...args)).open();

  describe(name, () => {
    test('the copy is whole and private, and lists what was touched', async (t) => {
      const files = { 'a/b/1': '1', 'a/2': '2', 'c/3': '3', 'c/4': '4', same: 's', gone: 'g', kept: 'k', turn: 't' };
      const dir = `${folder()}/my, prøject:1`;
      fs.renameSync(repository({ ...files, '.gitignore': 'dep' }), dir);
      write(dir, { 'dep/x': 'ignored', draft: 'new' });
      const sandboxes = await sandboxesOf(t, dir, options());
      const sandbox = await sandboxes.open();
      if (isolates) assert.equal(sandbox.root, dir);
      if (fileSystem) assert.match(await sh(sandbox, 'stat -f -c %T .'), fileSystem);
      assert.equal(await sh(sandbox, 'cat dep/x draft'), 'ignorednew');
      assert.deepEqual(await touched(sandbox), []);

      await sh(
        sandbox,
        'rm -r a c gone turn; mkdir c turn; printf 3 >c/3; printf x >same; printf s >same; touch turn/5',
      );
      await sh(sandbox, `ln -s ${folder({ outside: '' })} link; touch 'é "q"' brief; rm brief; git add draft`);
      const expected = ['a/2', 'a/b/1', 'c/3', 'c/4', 'gone', 'link', 'same', 'turn', 'turn/5', 'é "q"'];
      assert.deepEqual(await touched(sandbox), expected);
      const before = await sandbox.touched();
      await sandbox.write('same', 'S');
      const after = await sandbox.touched();
      assert.deepEqual(
        expected.filter((path) => before.get(path) !== after.get(path)),
        ['same'],
      );
      assert.equal(git(dir, 'status', '--porcelain'), '?? draft\n');
      assert.equal(await sh(await sandboxes.open(), 'cat a/b/1 same; git status --porcelain'), '1s?? draft');
    });

    test('every copy shows the tree as it stood, also one that is open while the user works', async (t) => {
      const dir = repository({ '.gitignore': 'node_modules\ndist', 'src/a': 'a', 'src/b': 'b', top: 't' });
      write(dir, { 'node_modules/p/x': 'x', 'dist/a': 'd', 'app/node_modules/y': 'y' });
      const sandboxes = await sandboxesOf(t, dir, options());
      const look = 'find . -name .git -prune -o -type f -print | sort | xargs tail; git status -s; git log --oneline';
      const early = await sandboxes.open();
      const before = await sh(early, look);
      write(dir, { 'src/a': '1', 'src/new': '', top: '2', 'dist/a': '3', 'app/new': '', 'new/.env': '', '.env': '' });
      fs.rmSync(`${dir}/src/b`);
      git(dir, 'commit', '-qam', 'Go on');
      assert.match(before, /node_modules\/p\/x/);
      assert.equal(await sh(early, look), before);
      assert.equal(await sh(await sandboxes.open(), `test ! -e .env && ${look}`), before);
      await sh(early, 'rm -r src');
      assert.deepEqual(await touched(early), ['src/a', 'src/b']);
    });

    test("in the copy to edit, git's undoing leads back to the user's files", async (t) => {
      const dir = repository({ a: '1', quiet: '1', gone: '', stashed: '1' });
      git(write(dir, { stashed: CANARY }), 'stash', '-q');
      git(dir, 'submodule', 'add', '-q', repository({ inner: '1' }), 'sub');
      git(dir, 'update-index', '--assume-unchanged', 'quiet');
      fs.rmSync(`${write(dir, { a: '2', quiet: '3', 'new/draft': '4', 'sub/inner': '5' })}/gone`);
      const sandboxes = await sandboxesOf(t, dir, options());
      const undo = 'git checkout -q .; git stash -qu; git reset -q --hard; git clean -qfd; git -C sub checkout -q .';
      const look = 'cat a quiet new/draft sub/inner; test ! -e gone; git stash list; git status -s';
      assert.equal(await sh(await sandboxes.openToEdit(), `set -e; echo | tee a quiet; ${undo}; ${look}`), '2345');
      assert.match(await sh(await sandboxes.open(), 'git status -s'), /M a\n[^]*\?\? new/);
    });

    test('task files, credentials and tokens are out of reach, through git too', async (t) => {
      const dir = repository({ 'tasks/t.yaml': `old ${CANARY}`, 'keys/test.pem': 'fixture', '.env.example': 'A=' });
      git(write(dir, { 'tasks/t.yaml': `new ${CANARY}` }), 'commit', '-qam', 'Change');
      write(dir, { 'tasks/t.yaml': CANARY, '.env': CANARY, 'new/deep/id_rsa': CANARY, 'out/summary.md': CANARY });
      write(dir, { '.git/store': CANARY, '.git/hooks/pre-push': CANARY });
      write(dir, { 'api/pyvenv.cfg': '', 'api/.env': CANARY, 'api/pip.conf': CANARY, '.git/FETCH_HEAD': CANARY });
      write(dir, { '.git/info/exclude': 'pyvenv.cfg' });
      git(dir, 'update-ref', '-m', `pull https://me:${CANARY}@example.invalid/r.git`, 'refs/heads/pulled', 'HEAD');
      git(dir, 'remote', 'add', 'origin', `https://me:${CANARY}@example.invalid/r.git`);
      git(dir, 'config', 'http.https://example.invalid/.extraheader', CANARY);
      const more = { hide: ['tasks/t.yaml', 'out'], env: { DEPLOY: CANARY, GEMINI_API_KEY: CANARY } };
      const sandbox = await sandboxOf(t, dir, options(more));
      const seen = await sh(sandbox, 'git log -p --all; git diff; git show HEAD~:tasks/t.yaml; git remote -v; env');
      assert.match(seen, /Change[^]*https:\/\/example.invalid\/r.git[^]*AGENT_RUN=1/);
      assert.doesNotMatch(seen, new RegExp(CANARY));
      assert.equal(await sh(sandbox, `grep -rl ${CANARY} .; git status --porcelain; cat keys/test.pem`), 'fixture');
      await sh(sandbox, 'rm -r tasks new');
      assert.deepEqual(await touched(sandbox), []);
      await sandbox.write('tasks/t.yaml', 'mine');
      assert.deepEqual(await touched(sandbox), ['tasks/t.yaml']);
    });

    test('what setup leaves is the base of every copy, a layer only of its own, and nothing is left in the end', async (t) => {
      const [dir, TMPDIR] = [folder({ 'dep/old': '', stale: '' }), folder()];
      const sandboxes = await sandboxesOf(t, dir, options({ env: { TMPDIR } }));
      const install = 'rm -r dep stale; mkdir -p dep ~/cache/locked; echo 1 >dep/new; echo 2 >~/cache/locked/x';
      await sandboxes.setUp((sandbox) => sh(sandbox, `${install}; chmod 555 ~/cache/locked`));
      const first = await sandboxes.open();
      assert.equal(
        await sh(first, 'ls . dep | xargs; cat dep/new ~/cache/locked/x; rm -r dep'),
        '.: dep dep: new\n1\n2',
      );
      assert.deepEqual(await touched(first), ['dep/new']);
      assert.equal(await sh(await sandboxes.open(), 'cat dep/new'), '1');
      const extend = (layer, command) => layer.extend((sandbox) => sh(sandbox, command), { network: false });
      const higher = await extend(await extend(sandboxes, 'rm dep/new; echo 3 >dep/more'), 'echo 4 >~/cache/y');
      const onLayers = await higher.open();
      assert.equal(await sh(onLayers, 'cat dep/* ~/cache/y ~/cache/locked/x; rm -r dep'), '3\n4\n2');
      assert.deepEqual(await touched(onLayers), ['dep/more']);
      assert.equal(await sh(await sandboxes.open(), 'cat dep/*; ls ~/cache'), '1\nlocked');
      await sandboxes.dispose();
      assert.deepEqual([fs.readdirSync(TMPDIR), fs.readdirSync(dir)], [[], ['dep', 'stale']]);
      await assert.rejects(sandboxes.open(), /ended/);
    });

    test('files and streams carry any bytes, and processes end when told to', async (t) => {
      const sandbox = await sandboxOf(t, folder({ 'run.sh': '#!/bin/sh\n' }), options());
      const bytes = randomBytes(300_000);
      await sandbox.write('new/-$(x)\n.bin', bytes);
      assert.ok(bytes.equals(await sandbox.read('new/-$(x)\n.bin')));
      await sandbox.write('run.sh', '#!/bin/sh\necho out >/dev/stdout; echo err >/dev/stderr; cat; exit 7');
      const { code, stdout, stderr } = await runCommand(sandbox, './run.sh');
      assert.deepEqual([code, stdout, stderr], [7, 'out\n', 'err\n']);

      const [detached, left] = [sleeper(), sleeper()];
      const slow = await runCommand(sandbox, `echo early; env -i setsid ${detached.command} & trap '' TERM; sleep 30`, {
        timeout: 400,
      });
      assert.deepEqual([slow.timedOut, slow.stdout, detached.alive()], [true, 'early\n', false]);
      await sh(sandbox, `setsid ${left.command} &`);
      await until(left.alive);
      await sandbox.close();
      await until(() => !left.alive());
    });

    test('git works in a linked worktree with a submodule, and writes to neither', async (t) => {
      const main = repository({ top: '1' });
      git(main, 'submodule', 'add', '-q', repository({ inner: '2' }), 'libs/sub');
      git(main, 'commit', '-qm', 'Add a submodule');
      const dir = `${folder()}/linked`;
      git(main, 'worktree', 'add', '-q', dir);
      git(dir, 'submodule', 'update', '-q', '--init');
      for (const each of [dir, `${dir}/libs/sub`]) git(each, 'config', 'http.extraheader', CANARY);
      write(main, { 'main-only': '' });
      const commit = 'git -c user.name=a -c user.email=a@example.invalid commit -qam Inside';
      const sandbox = await sandboxOf(t, dir, options());
      const script = `git config -l; cd libs/sub; git config -l; echo >inner; ${commit}; cd ../..; ${commit}; git log --oneline`;
      const seen = await sh(sandbox, `set -e; ${script}`);
      assert.ok(/Inside/.test(seen) && !seen.includes(CANARY), seen);
      if (isolates) await sh(sandbox, `test ! -e ${main}/main-only`);
      assert.deepEqual(await touched(sandbox), ['libs/sub/inner']);

      const inSubmodule = await sandboxOf(t, `${dir}/libs/sub`, options());
      assert.equal(await sh(inSubmodule, `echo >inner; git status --porcelain; ${commit}`), 'M inner');
      assert.doesNotMatch(git(dir, 'log', '--all') + git(`${dir}/libs/sub`, 'log', '--all'), /Inside/);
    });
  });
}
