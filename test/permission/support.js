// Commands in these tests are only parsed. None is ever run.
import { createGate } from '../../src/permission/gate.ts';
import { resolveTask } from '../../src/task/load.ts';

export const command = (text, directory = '.') => ({
  tool: 'run_shell_command',
  kind: 'shell',
  command: text,
  directory,
});
export const files = (tool, kind, ...paths) => ({ tool, kind, paths });
export const other = (tool, args = {}) => ({ tool, kind: 'other', args });
export const answer = (decision) => JSON.stringify({ decision, reason: 'scripted' });

/** A gate whose classifier replies with `reply(request)`. `asked` gathers the requests. */
export async function gateFor(fields = {}, { reply = () => answer('unsure'), ...options } = {}) {
  const task = await resolveTask({ test: 'npm test', ...fields }, { cwd: '.', env: {}, flags: {} });
  const asked = [];
  const complete = async (request) => {
    asked.push(request);
    return { message: { role: 'model', text: await reply(request), calls: [] } };
  };
  const gate = createGate({
    task: { ...task, workdir: '.' },
    root: '/home/dev/project',
    sandboxFacts: 'no network',
    classifier: { complete },
    protection: (path) => (path.startsWith('test/') ? 'a test' : undefined),
    isLiftable: () => true,
    signal: new AbortController().signal,
    ...options,
  });
  const turn = (effects, workspace) => gate.decide(effects, { changed: [], state: '', ...workspace });
  const decide = async (effect, workspace) =>
    (await turn([typeof effect === 'string' ? command(effect) : effect], workspace))[0];
  const outcome = (effect) => decide(effect).then(({ decision, stage }) => `${decision} ${stage}`);
  return { offers: gate.offers, turn, decide, outcome, asked };
}
