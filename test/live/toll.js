// Stands between an agent and an OpenAI-compatible server, so that every agent is counted and limited alike.
import { serve } from '../support/loopback.js';

export async function startToll(upstream, { turns, outputTokens }) {
  const usage = { requests: 0, inputTokens: 0, outputTokens: 0 };
  let turnsTaken = 0;
  const closed = new AbortController();
  const { url, close } = await serve(async ({ method, url: path, raw }) => {
    const asked = path.endsWith('/chat/completions') && JSON.parse(raw);
    if (asked.tools && ++turnsTaken > turns) return { status: 400, body: { error: { message: 'No turns are left.' } } };
    const body = asked ? JSON.stringify({ ...asked, max_tokens: outputTokens, max_completion_tokens: undefined }) : raw;
    const headers = { 'content-type': 'application/json' };
    try {
      const reply = await fetch(new URL(path, upstream), {
        method,
        headers,
        body: body || undefined,
        signal: closed.signal,
      });
      const text = await reply.text();
      if (asked) {
        usage.requests++;
        usage.inputTokens += Number(/"prompt_tokens":\s*(\d+)/.exec(text)?.[1] ?? 0);
        usage.outputTokens += Number(/"completion_tokens":\s*(\d+)/.exec(text)?.[1] ?? 0);
      }
      return { status: reply.status, headers: { 'content-type': reply.headers.get('content-type') }, body: text };
    } catch {
      return 'drop';
    }
  });
  return { url: `${url}/v1`, usage, close: () => (closed.abort(), close()) };
}
