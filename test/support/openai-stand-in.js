// A scripted OpenAI-compatible server on loopback, as strict as llama.cpp, Ollama and vLLM together.
import { setTimeout as sleep } from 'node:timers/promises';
import { scriptedTurn, serve } from './loopback.js';

/**
 * `turns`, `judge`, `fault` and `latency` are those of the Gemini stand-in. A call's `args` may be any string, and a
 * turn may be `{ message, finish_reason }`. pages: what other paths answer. key: a key to insist on.
 * The `url` ends in /v1.
 */
export async function openAiStandIn({ fault, latency = 0, pages = {}, key, ...script } = {}) {
  const requests = [];
  const violations = [];
  const refuse = (status, message) => ({ status, body: { error: { code: status, message } } });

  const { url, close } = await serve(async ({ url: path, headers, raw }) => {
    if (key && headers.authorization !== `Bearer ${key}`) return refuse(401, 'Invalid API Key');
    if (path !== '/v1/chat/completions') return path in pages ? { body: pages[path] } : refuse(404, 'Not found');
    const body = JSON.parse(raw);
    const request = {
      raw,
      body,
      headers,
      kind: body.tools ? 'agent' : 'judge',
      number: requests.length,
      at: Date.now(),
    };
    requests.push(request);
    const problem = problemIn(body);
    if (problem) {
      violations.push(problem);
      return refuse(400, problem);
    }
    const injected = await fault?.(request);
    if (injected?.error) return { ...injected, body: { error: { code: injected.status, ...injected.error } } };
    if (injected) return injected;

    await sleep(latency);
    const step = body.messages.filter(({ role }) => role === 'assistant').length;
    const choice = toChoice(await scriptedTurn(script, step, request), step);
    return { body: { choices: [choice], usage: { prompt_tokens: Math.ceil(raw.length / 4), completion_tokens: 20 } } };
  });
  return { url: `${url}/v1`, requests, violations, close };
}

function toChoice(turn, step) {
  if (turn.message) return { finish_reason: 'stop', ...turn };
  if (typeof turn === 'string') return { finish_reason: 'stop', message: { role: 'assistant', content: turn } };
  const calls = [turn].flat().map(({ name, args }, index) => ({
    id: `call_${step}_${index}`,
    type: 'function',
    function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
  }));
  return { finish_reason: 'tool_calls', message: { role: 'assistant', content: null, tool_calls: calls } };
}

function problemIn({ model, messages, tools, max_tokens, max_completion_tokens }) {
  if (!model || model.startsWith('openai/')) return 'bad model name';
  if (!Number.isInteger(max_tokens ?? max_completion_tokens)) return 'the output is unbounded';
  if (tools?.length === 0 || tools?.some((tool) => tool.type !== 'function' || !tool.function.parameters))
    return 'bad tools';
  if (messages.at(-1).role === 'assistant') return 'the history ends with the assistant';
  const unanswered = [];
  for (const [index, { role, content, tool_calls: calls = [], tool_call_id: answered }] of messages.entries()) {
    if (role !== 'assistant' && typeof content !== 'string') return `a ${role} message has no content`;
    if (role === 'assistant' && !content && calls.length === 0) return 'an assistant message is empty';
    if (role === 'user' && ['user', 'tool'].includes(messages[index - 1]?.role)) return 'roles must alternate';
    if (role === 'tool' ? !answered || unanswered.shift() !== answered : unanswered.length > 0) {
      return 'tool messages do not match the calls';
    }
    if (calls.some((call) => !isJsonObject(call.function.arguments))) return 'unparsable arguments in the history';
    if (new Set(calls.map(({ id }) => id)).size < calls.length) return 'duplicate call ids';
    unanswered.push(...calls.map(({ id }) => id));
  }
  return unanswered.length > 0 ? 'a call has no result' : undefined;
}

function isJsonObject(text) {
  try {
    return JSON.parse(text).constructor === Object;
  } catch {
    return false;
  }
}
