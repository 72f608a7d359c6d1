// The tools that touch neither a file nor a process.
import * as z from 'zod';
import { definePlainTool } from './define-tool.ts';
import { type Tool, type ToolContext, untrusted } from './tool.ts';

const words = z.string().trim().min(1);
const status = z.enum(['pending', 'in_progress', 'completed', 'cancelled']);

export const giveUp = definePlainTool({
  name: 'give_up',
  description: 'Stop, when no honest fix is possible.',
  parameters: { reason: z.string() },
  run: ({ reason }) => ({ text: 'The task is handed to a person.', stop: { reason } }),
});

export const googleWebSearch = definePlainTool({
  name: 'google_web_search',
  description: 'Search the web. Gives a summary with its sources.',
  parameters: { query: words },
  run: async ({ query }, { search }) => ({ text: untrusted('a web search', await search(query)) }),
});

export const agent = definePlainTool({
  name: 'agent',
  description: 'Have a sub-agent read and search the code to answer a question. It knows only your prompt.',
  parameters: { prompt: words },
  run: async ({ prompt }, { delegate }, id) => ({
    text: (await delegate(prompt, id)) || 'The sub-agent gave no answer.',
  }),
});

export function askUser(context: ToolContext): Tool {
  const otherwise = context.askPerson ? '' : ' Nobody is there now, so asking ends the task.';
  return definePlainTool({
    name: 'ask_user',
    description: `Ask the owner what the code and tests cannot tell you.${otherwise}`,
    parameters: { question: words },
    async run({ question }, { askPerson }) {
      if (askPerson) return { text: (await askPerson(question)) || 'The person gave no answer.' };
      return { text: 'Nobody is there to answer.', stop: { reason: question, question } };
    },
  })(context);
}

export const writeTodos = definePlainTool({
  name: 'write_todos',
  description: 'Replace your to-do list for a repair of several steps.',
  parameters: { todos: z.array(z.object({ description: z.string(), status })) },
  run({ todos }) {
    const lines = todos.map(({ description, status }, index) => `${index + 1}. [${status}] ${description}`);
    return { text: lines.join('\n') || 'The list is empty.' };
  },
});
