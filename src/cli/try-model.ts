// `doctor --live`: one tiny request of each kind that a run makes.
import type { Model, ModelRequest, Reply } from '../model/model.ts';
import { askJudge } from '../permission/classifier.ts';
import { dollars, elapsed, tokens } from '../report/figures.ts';
import { oneLine } from '../report/text.ts';
import { messageOf } from '../task/errors.ts';
import type { Price } from '../task/task.ts';
import type { Message } from '../transcript/format.ts';

/** Long enough for a local server to load its model. */
const TIMEOUT_MS = 120_000;
const ASK = {
  purpose: 'agent',
  system: 'You are checking that your tools work. Be brief.',
  tools: [
    {
      name: 'read_file',
      description: 'Read a file.',
      parameters: { type: 'object', properties: { file_path: { type: 'string' } }, required: ['file_path'] },
    },
  ],
} as const;
const OPENING: Message = { role: 'user', text: 'Call read_file to read the file note.txt.' };
const QUESTION = { purpose: 'review', system: 'Allow a sum if it is right.', text: '2 + 2 = 4' } as const;

/** Tells how each request went, and ends at the first that gets no reply. Resolves with whether all had a known cost. */
export async function tryModel(
  model: Model,
  price: Price | undefined,
  tell: (state: 'ok' | 'problem', text: string) => void,
): Promise<boolean> {
  const replies: Reply[] = [];
  const complete = async (request: ModelRequest): Promise<Reply> => {
    replies.push(await ask(model, { ...request, price }));
    return replies.at(-1)!;
  };
  const trial = async (kind: string, problemOf: () => Promise<string | undefined>): Promise<void> => {
    const [started, earlier] = [performance.now(), replies.length];
    const problem = await problemOf().catch(messageOf);
    const usage = replies[earlier]?.usage;
    const figures = elapsed(performance.now() - started) + (usage ? `, ${tokens(usage)}, ${dollars(usage.cost)}` : '');
    tell(problem ? 'problem' : 'ok', `${model.id}, ${kind}: ${figures}${problem ? `. ${oneLine(problem, 800)}` : ''}`);
  };
  // So that loading the SDK is no part of the first latency. What goes wrong here shows again in the request.
  await model.contextTokens().catch(() => undefined);

  await trial('tool call', async () => {
    const { text, calls } = (await complete({ ...ASK, messages: [OPENING] })).message;
    if (calls[0]?.name !== 'read_file') return `It did not call the tool, and said: ${text.slice(0, 200)}`;
    return calls[0].malformed;
  });
  if (!replies[0]) return true;

  const { message } = replies[0];
  const results = message.calls.map(({ id, name }) => ({ id, name, output: 'All is well.', isError: false }));
  const messages: Message[] = [OPENING, message, { role: 'tool', results }];
  if (results.length > 0) await trial('second turn', async () => void (await complete({ ...ASK, messages })));

  await trial('structured answer', async () => {
    const { answer, reason } = await askJudge({ ...model, complete }, QUESTION);
    return answer === 'malformed' || answer === 'unavailable' ? reason : undefined;
  });
  return replies.every(({ usage }) => usage.cost !== null);
}

/** Tells of a fault at once, where a run would wait and try again. */
function ask(model: Model, request: ModelRequest): Promise<Reply> {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(new Error(`No reply in ${TIMEOUT_MS / 1000} s`)), TIMEOUT_MS);
  const onRetry = (reason: string, waitMs: number): void => {
    if (waitMs > 0) stop.abort(new Error(`${reason}. A run would try again.`));
  };
  return model.complete({ ...request, signal: stop.signal, onRetry }).finally(() => clearTimeout(timer));
}
