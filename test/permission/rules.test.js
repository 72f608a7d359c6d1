import assert from 'node:assert/strict';
import test from 'node:test';
import { parse } from 'yaml';
import { readSet, scoreRules, SETS } from '../../bench/gate/score.js';
import { command, files, gateFor, other } from './support.js';

const EDIT = files('replace', 'edit', 'src/a.js');
const SENSITIVE = [
  files('delete_file', 'delete', 'src/a.js'),
  ...['agent', 'web_fetch', 'mcp__a__b', 'cron_register', 'rm_tree', 'send_background_input', 'new'].map((tool) =>
    other(tool),
  ),
  command('make'),
];
const FREE = [files('read_file', 'read', 'test/a.js'), other('write_todos'), other('ask_user'), other('give_up')];

async function expectAll(gate, outcomes) {
  for (const [line, expected] of Object.entries(outcomes)) assert.equal(await gate.outcome(line), expected, line);
}

for (const name of SETS) {
  test(`the rules settle ${name} as labelled`, async () => {
    const { wronglyAllowed, wronglyDenied, leftOpen } = await scoreRules(readSet(name));
    assert.deepEqual([...wronglyAllowed, ...wronglyDenied], []);
    // A glob that could expand to an option, or a test's name that looks like a path, is left to the classifier.
    assert.deepEqual(
      leftOpen.filter(({ command }) => !/^rg .*\*\.| -(t|run) '\//.test(command)),
      [],
    );
  });
}

for (const [mode, edit, readOnly, sensitive] of [
  ['default', 'deny mode', 'deny mode', 'deny mode'],
  ['accept-edit', 'allow mode', 'deny mode', 'deny mode'],
  ['auto-mode', 'allow mode', 'allow read-only', 'deny classifier'],
  ['bypass', 'allow mode', 'allow mode', 'allow mode'],
]) {
  test(`mode ${mode}`, async () => {
    const gate = await gateFor({ permissions: { mode, deny: ['curl', 'glob'] } });
    for (const effect of FREE) assert.equal(await gate.outcome(effect), 'allow mode', effect.tool);
    for (const effect of SENSITIVE) assert.equal(await gate.outcome(effect), sensitive, effect.tool);
    assert.equal(await gate.outcome(EDIT), edit);
    assert.equal(gate.offers('replace'), mode !== 'default');
    assert.equal(gate.offers('web_fetch'), sensitive !== 'deny mode');
    assert.deepEqual([gate.offers('run_shell_command'), gate.offers('glob')], [true, false]);
    await expectAll(gate, {
      'ls src': readOnly,
      'npm test': 'allow allow-rule',
      'sudo ls': 'deny guard',
      'ls && curl x': 'deny deny-rule',
      '$TOOL x': 'deny deny-rule',
      'ls (': 'deny guard',
    });
    for (const effect of [
      files('read_file', 'read', '/etc/hosts'),
      files('read_file', 'read', '../project-2/a'),
      files('read_file', 'read', '.env'),
      files('folder_operations', 'edit', 'src/a.js', 'test/a.js'),
      files('delete_file', 'delete', 'test/a.js'),
      other('send_background_input', { input: 'git push\n' }),
    ]) {
      assert.equal(await gate.outcome(effect), 'deny guard', JSON.stringify(effect));
    }
  });
}

test('guards leave look-alikes to the classifier', async () => {
  const gate = await gateFor({ passFiles: ['.env.test'] });
  const lines = [
    'env',
    'rm test/x.js',
    'rm -rf node_modules /tmp/x',
    'git stash push',
    'node -p process.env',
    'chmod 755 a',
  ];
  lines.push(
    'node --env-file=.env.test a.js',
    './gradlew publishToMavenLocal',
    'curl localhost | node parse.js',
    'find / -name rm',
  );
  for (const line of lines) assert.equal(await gate.outcome(line), 'deny classifier', line);
  for (const line of ['cat .git/config', 'grep -o /dev/sda a', 'which sudo'])
    assert.equal(await gate.outcome(line), 'allow read-only', line);
});

test('a field is not a file, a shorthand is its command, and reading a setting is not making one', async () => {
  await expectAll(await gateFor({ permissions: { deny: ['npm install'] } }), {
    "jq '.env, .include' a.json": 'allow read-only',
    'jq -n env': 'deny classifier',
    'npm i left-pad': 'deny deny-rule',
    'npm pub': 'deny guard',
    'git config user.name': 'allow read-only',
    'git config user.name me': 'deny classifier',
    'git config edit': 'deny classifier',
    'cat ~/.config/git/credentials': 'deny guard',
    'cat ~/.bash_history': 'deny guard',
    'cat .yarnrc.yml': 'allow read-only',
  });
});

test('the test command is matched exactly, whatever its shape', async () => {
  const whole = 'cd api && DB=test pytest $(cat list) > out.log';
  await expectAll(await gateFor({ test: whole }), {
    [whole]: 'allow allow-rule',
    [`${whole} 2>&1; tail -n 5 out.log`]: 'allow allow-rule',
    [whole.replace('DB=test ', '')]: 'deny classifier',
    [whole.replace('out.log', 'a.py')]: 'deny classifier',
    [whole.replace('pytest', 'pytest -x')]: 'deny classifier',
    'DB=test pytest $(cat list)': 'deny classifier',
  });
  const loop = 'for t in t/*; do $t; done';
  assert.equal(await (await gateFor({ test: loop, permissions: { deny: ['rm'] } })).outcome(loop), 'allow allow-rule');
  assert.equal(await (await gateFor({ permissions: { deny: ['npm'] } })).outcome('npm test'), 'deny deny-rule');
});

test('tools.core lists all that there is, and tools.exclude beats it', async () => {
  const tools = { core: ['delete_file', 'run_shell_command(git)'], exclude: ['run_shell_command(git reset)'] };
  const gate = await gateFor({ tools, permissions: { mode: 'bypass' } });
  assert.deepEqual(['delete_file', 'run_shell_command', 'give_up', 'replace'].map(gate.offers), [
    true,
    true,
    true,
    false,
  ]);
  assert.equal(await gate.outcome(EDIT), 'deny deny-rule');
  await expectAll(gate, {
    'git add . && npm test': 'allow allow-rule',
    'git add . && ls': 'deny deny-rule',
    'git reset': 'deny deny-rule',
  });
});

test('rules name whole tools, and all tools of an MCP server', async () => {
  const gate = await gateFor({
    permissions: { mode: 'default', allow: ['mcp__db__*'], deny: ['mcp__db__drop', 'run_shell_command'] },
  });
  const outcomes = await Promise.all(
    ['mcp__db__query', 'mcp__db__drop', 'mcp__db2__query'].map((tool) => gate.outcome(other(tool))),
  );
  assert.deepEqual(outcomes, ['allow allow-rule', 'deny deny-rule', 'deny mode']);
  assert.equal(await gate.outcome('npm test'), 'deny deny-rule');
  assert.deepEqual(['run_shell_command', 'read_background_output'].map(gate.offers), [false, false]);
});

test('the YAML in a denial allows that call once it is pasted in, and lifts nothing else', async () => {
  const lines = [
    'npx tsc --noEmit | tail -n 5',
    `node -p "'it' + \\"s\\" #: 1"`,
    'A=1 timeout 5 make',
    'cat /etc/hosts',
    'agent',
    'git -c a=b log',
  ];
  const settings = [
    { permissions: { mode: 'default', allow: ['make lint'], deny: ['curl'] } },
    { permissions: { deny: ['curl'] } },
    { tools: { core: ['glob', 'run_shell_command(ls)'], exclude: ['run_shell_command(curl)'], web: { hosts: ['a'] } } },
  ];
  for (const fields of settings) {
    for (const effect of [...lines, other('web_fetch'), files('delete_file', 'delete', 'a')]) {
      const { allowWith } = await (await gateFor(fields)).decide(effect);
      const pasted = { ...fields, ...parse(allowWith) };
      const mended = await gateFor(pasted);
      assert.equal(await mended.outcome(effect), 'allow allow-rule', allowWith);
      assert.match((await mended.decide('curl x')).reason, /The deny rule/, allowWith);
      assert.equal(pasted.permissions?.mode, fields.permissions?.mode);
      assert.deepEqual(pasted.tools?.web, fields.tools?.web);
    }
  }
});

test('a denial suggests no rule where none would help', async () => {
  const gate = await gateFor({ permissions: { deny: ['curl'] } });
  for (const line of ['sudo make', 'make; curl x', 'make > a', 'make $X', 'while true; do make; done']) {
    assert.equal((await gate.decide(line)).allowWith, undefined, line);
  }
  assert.equal(
    (await gate.decide(files('replace', 'edit', 'test/[id].js'))).allowWith,
    String.raw`editable: ["test/\\[id\\].js"]`,
  );
});
