import assert from 'node:assert/strict';
import test from 'node:test';
import { expect, FIX, PROBE, PROBE_RAN, run } from '../support/harness.js';
import { serve } from '../support/loopback.js';
import { openAiStandIn } from '../support/openai-stand-in.js';

async function runSmallModel(t, turns, limits) {
  const server = await openAiStandIn({ turns });
  t.after(server.close);
  const done = await run({
    task: { model: 'openai/small', limits },
    env: { OPENAI_BASE_URL: server.url, GEMINI_API_KEY: '' },
  });
  assert.deepEqual([server.violations, done.requests], [[], []]);
  return { ...done, requests: server.requests };
}

test('a small model that stumbles still gets to a fix, and is its own classifier', async (t) => {
  const asText = `<tool_call>[${JSON.stringify({ name: FIX.name, arguments: FIX.args })}]</tool_call>`;
  const done = await runSmallModel(t, [{ name: 'replace', args: '{"file_path": ' }, PROBE, asText]);
  expect(done, 'fixed');
  assert.equal(done.result.usage.cost, null);
  assert.deepEqual(
    done.requests.map(({ kind }) => kind),
    ['agent', 'agent', 'judge', 'agent'],
  );
  assert.match(done.requests.at(-1).raw, PROBE_RAN);
});

test('the token limit holds for a model with no price', async (t) => {
  const done = await runSmallModel(t, [{ name: 'list_directory', args: { dir_path: '.' } }, FIX], { tokens: 100 });
  expect(done, 'not-fixed');
  assert.equal(done.requests.length, 1);
});

test('a task that ends in an error still reports the tokens that it was billed', async () => {
  const body = { candidates: [{ finishReason: 'MALFORMED_FUNCTION_CALL' }], usageMetadata: { promptTokenCount: 1000 } };
  const done = await run({ fault: () => ({ body }) });
  expect(done, 'error');
  assert.match(done.result.reason, /MALFORMED_FUNCTION_CALL/);
  assert.equal(done.result.usage.inputTokens, 3000);
});

test('the bundle tunnels through HTTPS_PROXY', async (t) => {
  const proxy = await serve(() => 'drop');
  proxy.server.on('connect', (_, socket) => socket.end('HTTP/1.1 407 Log in\r\n\r\n'));
  t.after(proxy.close);
  const env = { GOOGLE_GEMINI_BASE_URL: proxy.url.replace('http', 'https'), https_proxy: proxy.url, no_proxy: 'none' };
  const done = await run({ env });
  expect(done, 'error');
  assert.match(done.result.reason, /proxy wants a login/);
});
