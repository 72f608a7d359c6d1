import type { Message } from '../../transcript/format.ts';
import type { ModelRequest } from '../model.ts';

const HOW_TO_CALL = `To call tools, answer in exactly this format:
<tool_call>[{"name": "tool_name", "arguments": {"argument": "value"}}]</tool_call>`;

/** The same request for a chat template that knows only text. `text-calls.ts` reads the answer. */
export function withToolsAsText({ tools, ...request }: ModelRequest): ModelRequest {
  if (!tools?.length) return request;
  const system = `${request.system}\n\nYou have these tools:\n<tools>${JSON.stringify(tools)}</tools>\n\n${HOW_TO_CALL}`;
  return { ...request, system, messages: request.messages.map(asText) };
}

function asText(message: Message): Message {
  if (message.role === 'tool') {
    const responses = message.results.map(
      ({ output, isError }) => `<tool_response>${isError ? 'Error: ' : ''}${output}</tool_response>`,
    );
    return { role: 'user', text: responses.join('\n') };
  }
  if (message.role === 'user' || message.calls.length === 0) return message;
  const calls = message.calls.map(({ name, args }) => ({ name, arguments: args }));
  return { role: 'model', text: `${message.text}<tool_call>${JSON.stringify(calls)}</tool_call>`, calls: [] };
}
