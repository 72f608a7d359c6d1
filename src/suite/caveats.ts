// What the sandbox keeps out, where it may be why a test fails. None of it is sure, so the failure is still repaired.
import { basename, join } from 'node:path';
import type { Sandboxes } from '../sandbox/sandbox.ts';
import { CROSS_DEVICE } from '../sandbox/sandboxes.ts';
import { sharesNetwork, type Task } from '../task/task.ts';
import type { Tree } from '../workspace/tree.ts';
import { statsOf, textIn } from '../workspace/walk.ts';
import { codeNear, complaintsOf } from './nearby.ts';
import type { SuiteRun } from './suite-run.ts';

/** As the resolvers of C, Node, Go, Rust, Java and curl say it. */
export const OFFLINE =
  /\b(EAI_AGAIN|ENOTFOUND|ENETUNREACH|UnknownHostException)\b|temporary failure in name resolution|could(n't| not) resolve host|network is unreachable|failed to lookup address|name or service not known|\bdial (tcp|udp):? lookup /i;
const REFUSED = /ECONNREFUSED|connection ?refused|connection to \S+ refused|(failed to|could not|can't) connect to/i;
const PORT = /(?:(?:localhost|127\.0\.0\.1|0\.0\.0\.0|::1\]?)['"]?[:,] ?|\bport[ =:]+)(\d{2,5})\b/g;
/** In a container, or for a tree under /usr, no kind of copy has the tree and /tmp on one mount. */
const APART =
  'A failed rename may come from the sandbox, where the tree and /tmp can be on two mounts. Set TMPDIR under `env` to a folder of the tree.';
const DENIED = /\b(EACCES|EPERM)\b|\[Errno 13?\]|\(os error 13?\)|: (permission denied|operation not permitted)$/m;
const POWERLESS =
  'A denied permission may come from the sandbox, in which root has none of its powers. `known` sets the test aside.';
const MAX_NAMED = 5;
const MAX_KEYS_BYTES = 256_000;

export async function caveatsOf(run: SuiteRun, task: Task, tree: Tree, { withheld }: Sandboxes): Promise<string[]> {
  const said = complaintsOf(run);
  const isAnyWithheld = withheld.files.length + withheld.variables.length > 0;
  const code = isAnyWithheld ? await codeNear(run, tree, task.workdir) : '';
  return [
    ...(sharesNetwork(task) ? [] : unreachable(said, task)),
    ...(process.getuid?.() === 0 && task.sandbox !== 'none' && DENIED.test(said) ? [POWERLESS] : []),
    ...(CROSS_DEVICE.test(said) ? [APART] : []),
    ...describeWithheld(withheld, tree, [said, task.test, code].join('\n')),
  ];
}

function unreachable(said: string, { ports }: Task): string[] {
  if (OFFLINE.test(said)) {
    return [
      'A failure may come from the sandbox, which has no network. `network: true` gives it one, and `known` sets the test aside.',
    ];
  }
  const lines = said.split('\n').filter((line) => REFUSED.test(line));
  const named = [...new Set([...lines.join('\n').matchAll(PORT)].map(([, port]) => Number(port)))];
  const closed = named.filter((port) => !ports.includes(port)).slice(0, MAX_NAMED);
  if (lines.length === 0 || (named.length > 0 && closed.length === 0)) return [];
  const forward = closed.length > 0 ? `ports: [${closed.join(', ')}]` : 'ports';
  const key = closed.some((port) => port < 1024) ? 'network: true' : forward;
  return [
    `A refused connection may come from the sandbox, which cannot reach the host's services. \`${key}\` lets it, and \`known\` sets the test aside.`,
  ];
}

/** Names the withheld variables that `text` mentions, and the withheld files that it names or whose variables it does. */
export function describeWithheld({ variables, files }: Sandboxes['withheld'], { root }: Tree, text: string): string[] {
  const words = new Set([...(text.match(/[\w.-]*\w/g) ?? []), ...(text.match(/\w+/g) ?? [])]);
  const isMentioned = (name: string): boolean => name.length > 3 && words.has(name);
  const keysOf = (file: string): string[] =>
    statsOf(file)?.isFile() && statsOf(file)!.size < MAX_KEYS_BYTES
      ? (textIn(file).match(/(?<=^(?:export )?)[A-Z_]\w*(?= ?=)/gm) ?? [])
      : [];
  const mayBeRead = (file: string): boolean => [basename(file), ...keysOf(join(root, file))].some(isMentioned);
  return [
    { names: variables.filter(isMentioned), kind: 'variables', key: 'passEnv' },
    { names: files.filter(mayBeRead), kind: 'files', key: 'passFiles' },
  ]
    .filter(({ names }) => names.length > 0)
    .map(({ names, kind, key }) => {
      return `A failure may come from withheld ${kind}, which \`${key}\` lets in: ${names.slice(0, MAX_NAMED).join(', ')}.`;
    });
}
