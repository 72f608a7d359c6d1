// What lies under a step of the timeline, for the page to fold and for `show --full` to print.
import type { Event, EventOf, Message } from '../transcript/format.ts';

export interface Detail {
  title: string;
  text: string;
}

export function detailsOf(event: Event): Detail[] {
  return allDetails(event).filter(({ text }) => text !== '');
}

function allDetails(event: Event): Detail[] {
  switch (event.type) {
    case 'start':
      return [{ title: 'Task', text: JSON.stringify(event.task, null, 2) }];
    case 'command':
      return [
        { title: 'Command', text: event.command },
        { title: 'Output', text: event.output },
      ];
    case 'tests':
      return [{ title: 'Output', text: event.output }];
    case 'request':
      return requestDetails(event);
    case 'reply':
      return messageDetails(event.message);
    case 'permission':
      return [
        { title: 'Call', text: event.subject },
        { title: 'Reason', text: event.reason },
        { title: 'The rule that allows this call alone', text: event.allowWith ?? '' },
      ];
    case 'tool':
      return [
        { title: 'Arguments', text: fields(event.args) },
        { title: 'Output', text: event.output },
      ];
    case 'check':
      return [{ title: 'Finding', text: event.detail }];
    case 'patch':
      return [{ title: 'Diff', text: event.diff }];
    default:
      return [];
  }
}

function requestDetails({ system, tools, messages, continues }: EventOf<'request'>): Detail[] {
  const earlier =
    continues &&
    `The system text, the tools and the first ${continues.kept} of the messages of request ${continues.request}.`;
  return [
    { title: 'Sent again', text: earlier ?? '' },
    { title: 'System', text: system ?? '' },
    { title: 'Tools', text: tools?.length ? JSON.stringify(tools, null, 2) : '' },
    ...messages.flatMap(messageDetails),
  ];
}

function messageDetails(message: Message): Detail[] {
  if (message.role === 'user') return [{ title: 'Message', text: message.text }];
  if (message.role === 'tool') {
    return message.results.map(({ name, output, isError }) => ({
      title: `${isError ? 'Error from' : 'Result of'} ${name}`,
      text: output,
    }));
  }
  return [
    { title: 'The model said', text: message.text },
    ...message.calls.map(({ name, args, malformed }) => ({
      title: `The model called ${name}`,
      text: malformed ?? (fields(args) || '(no arguments)'),
    })),
  ];
}

/** Arguments are mostly code, which JSON's escapes would make unreadable. */
function fields(args: Record<string, unknown>): string {
  const lines = Object.entries(args).map(([name, value]) => {
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return text.includes('\n') ? `${name}:\n${text.replace(/^/gm, '  ')}` : `${name}: ${text}`;
  });
  return lines.join('\n');
}

/** A request with all that it carried over from earlier ones: what the model was really sent. */
export function wholeRequest(request: EventOf<'request'>, events: Event[]): EventOf<'request'> {
  const whole = new Map<number, EventOf<'request'>>();
  for (const event of events.filter((event) => event.type === 'request')) {
    const earlier = event.continues && whole.get(event.continues.request);
    const complete = earlier && {
      ...event,
      continues: earlier.continues,
      system: event.system ?? earlier.system,
      tools: event.tools ?? earlier.tools,
      messages: [...earlier.messages.slice(0, event.continues?.kept), ...event.messages],
    };
    if (event === request) return complete ?? event;
    whole.set(event.id, complete ?? event);
  }
  return request;
}
