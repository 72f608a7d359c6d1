import type { ModelRequest } from '../model.ts';

/**
 * A small model often finds the fix, says so in prose, and cannot put it in the form of a call. So after a reply with
 * no call, each must be one, which `text-calls.ts` reads. `tool_choice` would still let the model write prose first.
 */
export function withCallRequired(request: ModelRequest): ModelRequest {
  const hasStrayed = request.messages.some((message) => message.role === 'model' && message.calls.length === 0);
  if (!request.tools?.length || !hasStrayed) return request;
  const anyOf = request.tools.map(({ name, parameters }) => ({
    type: 'object',
    properties: { name: { const: name }, arguments: parameters },
    required: ['name', 'arguments'],
  }));
  return { ...request, schema: { anyOf } };
}
