// What the author of a change meant, for the model and the review.
import { clip } from '../sandbox/capture.ts';
import type { Task } from '../task/task.ts';
import type { Change } from '../workspace/change.ts';
import { isCredentialFile } from '../workspace/credentials.ts';
import { makePatch } from '../workspace/patch.ts';
import { readBranch } from '../workspace/revisions.ts';
import type { Tree } from '../workspace/tree.ts';
import { beginning, fenced } from './layout.ts';
import type { Ranking } from './rank.ts';
import type { Sources } from './sources.ts';

const ROOM = { description: 2000, messages: 2500, diff: 14_000, lockfile: 600 };
const MAX_NAMED = 40;

export interface Intent {
  /** A branch under repair, or the commit that broke the tests. */
  kind: 'branch' | 'commit';
  /** The commit that it started from. */
  from: string;
  description?: string;
  messages: readonly string[];
  changes: readonly Change[];
}

const LEADS = {
  branch: [
    '# The change on this branch',
    'Its author meant it. A slip in it is to be mended, and tests or snapshots that it has outdated are to be updated. It is not to be undone.',
  ],
  commit: ['# The commit that broke the tests', 'Its message may show whether the new behaviour is meant.'],
};

export async function intentOfBranch(tree: Tree, { ref, description }: NonNullable<Task['base']>): Promise<Intent> {
  const { from, messages, changes = [] } = await readBranch(tree, ref);
  return { kind: 'branch', from, description, messages, changes };
}

/** The whole diff where it fits; otherwise the files nearest to the failure, and the names of the rest. */
export async function describeIntent(intent: Intent, sources: Sources, ranking: Ranking): Promise<string> {
  const { kind, description, messages } = intent;
  const changes = intent.changes.filter(({ path }) => !isCredentialFile(path));
  const sections =
    changes.length > 0 ? (await makePatch(sources.tree.root, changes)).toString().split(/(?<=\n)(?=diff --git )/) : [];
  const files = sections.map((text) => {
    const path = / b\/(.*)/.exec(text)?.[1] ?? '';
    const plain = text.replace(/(?<=\n)(GIT binary patch\n[^]*|index \w+\.\..*\n)/g, '');
    const room = sources.roleOf(path) === 'lockfile' ? ROOM.lockfile : ROOM.diff / Math.min(2, sections.length);
    return {
      path,
      text: `${beginning(plain, room).trimEnd()}\n`,
      nearness: ranking.nearness.get(path) ?? (sources.isCode(path) ? 0 : -1),
    };
  });
  let room = ROOM.diff;
  const shown = files
    .toSorted((a, b) => b.nearness - a.nearness)
    .filter(({ text }) => text.length <= room && (room -= text.length) >= 0);
  const others = files.filter((file) => !shown.includes(file)).map(({ path }) => path);
  const part = (title: string, text = ''): string => text && `## ${title}\n${fenced(text.trimEnd())}`;
  return [
    ...LEADS[kind],
    part('Its description', description && clip(description, ROOM.description)),
    part('Its commit messages', beginning(messages.join('\n'), ROOM.messages)),
    part('Its diff', shown.map(({ text }) => text).join('')),
    part(`${others.length} more changed files`, others.slice(0, MAX_NAMED).join('\n')),
  ]
    .filter(Boolean)
    .join('\n');
}
