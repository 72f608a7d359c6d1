import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { cli, folder, REPOSITORY, write } from '../support/harness.js';

const cwd = write(folder(), { 'agent-run.yaml': 'test: npm test\n', 'empty.patch': '' });
fs.cpSync(`${REPOSITORY}/test/transcript/samples/version-1`, `${cwd}/agent-run-results`, { recursive: true });

for (const [line, message] of Object.entries({
  '': /such as agent-run\.yaml/,
  doctr: /--help` lists the commands/,
  '--test npm test': /needs quotes/,
  '--test npm -- test': /Only explain takes words after --/,
  '--shard': /^--shard needs a value/,
  'validate --max-cost 1': /^Unknown argument: max-cost\./,
  'verify agent-run.yaml': /^--patch is required/,
  'verify agent-run.yaml --patch empty.patch': /it is empty/,
  'verify agent-run.yaml --patch agent-run-results/cart/fix.patch': /would replace .* another --out/,
  'replay agent-run-results/cart/transcript.json': /would replace .* another --out/,
  publish: /^A path is missing/,
})) {
  test(`\`agent-run ${line}\` says what is wrong`, async () => {
    const { code, stderr } = await cli(line.split(' ').filter(Boolean), { cwd });
    assert.equal(code, 2);
    assert.match(stderr, message);
  });
}

test('explain takes several arguments as the words of one command', async () => {
  const decide = async (...words) => JSON.parse((await cli(['explain', '--json', ...words])).stdout).decision;
  assert.equal(await decide('grep', 'a|sudo b', 'notes'), 'allow');
  assert.equal(await decide('--', 'A=b c', 'git', 'push', '--force'), 'deny');
});
