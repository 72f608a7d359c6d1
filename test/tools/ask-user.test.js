import assert from 'node:assert/strict';
import test from 'node:test';
import { askUser } from '../../src/tools/plain-tools.ts';

test('with a person there, the answer goes to the model and the task goes on', async () => {
  const tool = askUser({ askPerson: async (question) => `${question} Yes.` });
  assert.deepEqual(await (await tool.prepare({ question: ' Count the first? ' })).run(), {
    text: 'Count the first? Yes.',
  });
  assert.doesNotMatch(tool.description, /ends the task/);
  await assert.rejects(tool.prepare({ question: ' ' }), /question/);
});
