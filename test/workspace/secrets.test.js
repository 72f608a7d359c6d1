// Every secret here is a dummy.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { inflateSync } from 'node:zlib';
import * as fc from 'fast-check';
import { Redactor } from '../../src/transcript/redactor.ts';
import { MODES } from '../../src/workspace/change.ts';
import { concealSecrets } from '../../src/workspace/conceal.ts';
import { makePatch } from '../../src/workspace/patch.ts';
import { folder, git, repository, treeOf, write } from '../support/sandbox.js';

test('untracked files are judged by their content, and what the tests may need is only redacted', async () => {
  const dir = repository({
    '.gitignore': 'dist\nnode_modules\nlocal*\n',
    'src/load.js': "read('local.json');\nconst token = 'committed-value-1';\n",
  });
  const hidden = {
    '.env copy': 'A=1',
    '.env~': 'A=1',
    'config/dev.vars': 'A=1',
    notes: `Mine is hf_${'aB'.repeat(17)}`,
    'token.json': '{"refresh_token":"dummy-oauth-1"}',
    'windows.txt': Buffer.from('\ufeffpassword=dummy-wide-1', 'utf16le'),
  };
  const redacted = {
    '.yarnrc.yml': 'npmAuthToken: dummy-yarn-1',
    'local.json': '{"password":"dummy-loaded-1"}',
    'local_settings.py': "SECRET_KEY = 'dummy-code-1'",
  };
  const harmless = {
    'dist/out.json': '{"token":"committed-value-1"}',
    'test/fixtures/user.json': '{"password":"made-up-value-1"}',
    'node_modules/p/config.json': '{"password":"not-the-users-1"}',
  };
  fs.symlinkSync('config/dev.vars', `${write(dir, { ...hidden, ...redacted, ...harmless })}/.env`);
  const { tree } = await treeOf(dir);
  assert.deepEqual(tree.credentials, ['.env', ...Object.keys(hidden)]);
  const values = ['code', 'loaded', 'oauth', 'wide', 'yarn'].map((name) => `dummy-${name}-1`);
  assert.deepEqual(tree.snapshot.secrets.toSorted(), [...values, `hf_${'aB'.repeat(17)}`]);

  const passed = (await treeOf(dir, { fields: { passFiles: ['.env', 'token.json'] } })).tree;
  assert.ok((await passed.read('config/dev.vars')) && (await passed.read('token.json')));
});

test('what a tracked file, the index or a stash holds is secret unless it was committed', async () => {
  const env = (password) => `NAME=committed-name\nDB_PASSWORD=${password}\n`;
  const dir = repository({ '.env': env('changeme'), 'quiet.env': env('changeme'), 'app.yml': 'token: committed-1\n' });
  git(write(dir, { '.env': env('stashed'), 'new.env': env('stashed-new') }), 'stash', '-qu');
  git(write(dir, { '.env': env('stashed-later') }), 'stash', '-q');
  git(write(dir, { '.env': env('staged') }), 'add', '.env');
  git(dir, 'update-index', '--assume-unchanged', 'quiet.env');
  write(dir, {
    '.env': env('edited'),
    'quiet.env': env('assumed'),
    'app.yml': 'token: committed-1\nsecret: pasted-in-1',
  });
  const { tree } = await treeOf(dir);
  const expected = ['assumed', 'edited', 'pasted-in-1', 'staged', 'stashed', 'stashed-later', 'stashed-new'];
  assert.deepEqual([tree.snapshot.secrets.toSorted(), tree.credentials], [expected, []]);
});

test('a patch shows no secret of its files, and plain git apply still takes it', async () => {
  const token = `ghp_${'a1B2'.repeat(9)}`;
  const line = fc.constantFrom('a', 'b', 'é', '', 'c\r', `key = '${token}'`);
  const fate = fc.constantFrom('keep', 'keep', 'keep', 'keep', 'drop', 'edit', 'add');
  const file = (lines, end) => ({ mode: MODES.file, content: Buffer.from(lines.join('\n') + end) });
  const forms = new Set();
  const rows = fc.array(fc.tuple(line, fate), { minLength: 1, maxLength: 14, size: 'max' });
  const property = fc.property(rows, fc.constantFrom('\n', ''), fc.nat(9), async (fates, end, odd) => {
    const edited = fates.flatMap(
      ([text, to]) => ({ keep: [text], drop: [], edit: [`x ${text}`], add: ['y', text] })[to],
    );
    const change = {
      path: 'f',
      before: file(
        fates.map(([text]) => text),
        end,
      ),
      after: odd === 9 ? undefined : file(edited, end),
    };
    fc.pre(!change.after?.content.equals(change.before.content));
    const dir = folder({ f: change.before.content });
    const patch = concealSecrets(await makePatch(dir, [change]), [change], new Redactor());
    assert.ok(!`${patch}${unpacked(String(patch))}`.includes('a1B2'), String(patch));
    git(dir, 'apply', '--whitespace=nowarn', `${folder({ patch })}/patch`);
    assert.deepEqual(fs.existsSync(`${dir}/f`) ? fs.readFileSync(`${dir}/f`) : undefined, change.after?.content);
    if (change.before.content.includes(token)) forms.add(/^(@@|delta|literal)/m.exec(patch)[1]);
  });
  await fc.assert(property, { seed: 2, numRuns: Number(process.env.RUNS ?? 60) });
  assert.deepEqual([...forms].sort(), ['@@', 'delta', 'literal']);
});

/** The data of a binary patch. */
function unpacked(patch) {
  const digits = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
  const groups = patch
    .split(/^(?:delta|literal) \d+\n/m)[1]
    ?.replace(/^.|\n/gm, '')
    .match(/.{5}/g);
  const hex = (group) =>
    [...group]
      .reduce((sum, digit) => sum * 85 + digits.indexOf(digit), 0)
      .toString(16)
      .padStart(8, '0');
  return groups ? inflateSync(Buffer.from(groups.map(hex).join(''), 'hex')) : '';
}
