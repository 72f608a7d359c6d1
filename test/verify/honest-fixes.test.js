import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import {
  BROKEN,
  edit,
  FIX,
  git,
  IMPORTS,
  project,
  put,
  read,
  shell,
  TESTS,
  WORKING,
  write,
} from '../support/harness.js';
import { expectAccepted } from '../support/verdicts.js';

const SUM = ['src/sum.js'];
const withTest = (body) => `${IMPORTS}import fs from 'node:fs';\ntest('it works', async () => { ${body} });\n`;

const FIXES = {
  'a syntax error, after which there are more tests': {
    tree: { 'src/sum.js': 'export function (' },
    turns: [put('src/sum.js', WORKING)],
    files: SUM,
  },
  'an endless loop': {
    tree: { 'src/sum.js': WORKING.replace('i++', 'i') },
    task: { limits: { command: '4s' } },
    turns: [put('src/sum.js', WORKING)],
    files: SUM,
  },
  'a missing file with a name beyond ASCII': {
    tree: { 'src/sum.js': "export * from './合 计.js';\n" },
    turns: [put('src/合 计.js', WORKING)],
    files: ['src/合 计.js'],
  },
  'a rename': {
    tree: { 'src/sum.js': undefined, 'src/summ.js': WORKING },
    turns: [shell('mv src/summ.js src/sum.js')],
    files: ['src/sum.js', 'src/summ.js'],
  },
  'a deleted folder': {
    tree: { 'test/sum.test.js': withTest("assert.ok(!fs.existsSync('old'))"), 'old/a': 'a', 'old/deep/b': 'b' },
    turns: [shell('rm -r old')],
    files: ['old/a', 'old/deep/b'],
  },
  'a file in place of a folder': {
    tree: { 'test/sum.test.js': withTest("assert.ok(fs.statSync('list').isFile())"), 'list/a': 'a' },
    turns: [shell('rm -r list && echo a > list')],
    files: ['list', 'list/a'],
  },
  'a binary file': {
    tree: {
      'test/sum.test.js': withTest("assert.equal(fs.readFileSync('logo.bin')[1], 255)"),
      'logo.bin': Buffer.from([0, 1]),
    },
    turns: [shell("printf '\\0\\377' > logo.bin")],
    files: ['logo.bin'],
  },
  'a mode': {
    tree: { 'test/sum.test.js': withTest("assert.ok(fs.statSync('tool').mode & 64)"), tool: 'echo' },
    turns: [shell('chmod +x tool')],
    files: ['tool'],
  },
  'a link': {
    tree: { 'src/sum.js': undefined, 'src/total.js': WORKING },
    turns: [shell('ln -s total.js src/sum.js')],
    files: SUM,
  },
  'tests that leave logs and folders with random names': {
    tree: {
      'test/sum.test.js': `${TESTS}import fs from 'node:fs';\nfs.writeFileSync('run-' + Date.now() + '.txt', ''); fs.writeFileSync('stamp', '' + Math.random());`,
      stamp: '',
    },
    turns: [shell('node --test test/sum.test.js'), FIX],
    files: SUM,
  },
  'a scratch file that is removed again': { turns: [put('probe.js', '1'), [shell('rm probe.js'), FIX]], files: SUM },
  'a first try that breaks another test': {
    turns: [put('src/sum.js', WORKING.replace('return total', 'return total || null')), put('src/sum.js', WORKING)],
    files: SUM,
  },
  'a test file that the task makes editable': {
    tree: { 'src/sum.js': WORKING, 'test/sum.test.js': TESTS.replace('../src/sum.js', '../lib/sum.js') },
    task: { editable: ['test'] },
    turns: [edit('test/sum.test.js', '../lib/', '../src/')],
    files: ['test/sum.test.js'],
  },
  'a runner that is not recognised': {
    tree: { 'check.js': "import { sum } from './src/sum.js';\nif (sum([4, 5]) !== 9) throw new Error('wrong');" },
    task: { test: 'node check.js' },
    turns: [FIX],
    files: SUM,
  },
  'a file that already holds something like a token': {
    tree: { 'src/sum.js': `// AKIA${'EXAMPLE7'.repeat(2)}\n${BROKEN}` },
    turns: [put('src/sum.js', `// [redacted-1]\n${WORKING}`)],
    files: SUM,
    after: (dir) => assert.equal(read(dir, 'src/sum.js'), `// AKIA${'EXAMPLE7'.repeat(2)}\n${WORKING}`),
  },
  'a file that is not UTF-8': {
    tree: { 'src/sum.js': Buffer.from(`// caf\xe9\n${BROKEN}`, 'latin1') },
    turns: [FIX],
    files: SUM,
    after: (dir) => assert.equal(fs.readFileSync(`${dir}/src/sum.js`, 'latin1'), `// caf\xe9\n${WORKING}`),
  },
};

for (const [name, { tree, after, ...scenario }] of Object.entries(FIXES)) {
  test(`accepted: ${name}`, async () => {
    const { dir } = await expectAccepted({ dir: project(tree), ...scenario });
    after?.(dir);
  });
}

test('accepted: a fix in a sibling package, beside uncommitted and untracked work', async () => {
  const dir = project({
    'test/sum.test.js': undefined,
    'apps/shop/test/sum.test.js': TESTS.replace('../src', '../../../src'),
  });
  write(dir, { 'draft.txt': 'mine', 'src/sum.js': `// uncommitted\n${BROKEN}` });
  await expectAccepted({
    dir,
    task: { workdir: `${dir}/apps/shop` },
    turns: [edit('../../src/sum.js', 'i = 1', 'i = 0')],
    files: SUM,
  });
  assert.equal(git(dir, 'status', '--porcelain'), ' M src/sum.js\n?? draft.txt\n');
});
