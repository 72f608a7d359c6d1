// Results come from a job that ran the project's code, so the job with the write token believes none of them.
import { createHash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { messageOf } from '../task/errors.ts';
import type { Result } from '../transcript/format.ts';
import { taskFile } from '../transcript/read-file.ts';
import { readTranscript, transcriptFile } from '../transcript/read.ts';
import { patchName } from '../transcript/verdict.ts';
import { hashOfPatch, pathsInPatch } from '../workspace/patch.ts';
import { lineage } from '../workspace/paths.ts';
import type { ScratchGit } from './scratch-git.ts';
import { asText } from './signed-in-git.ts';

const SUBMODULE = '160000';
const MAX_PATCH_MB = 16;
const PLAIN_FILE_OR_DELETED = ['100644', '100755', '000000'];

const FORBIDDEN: [RegExp, string][] = [
  [/^\/|^[a-z]:\/|(^|\/)\.\.(\/|$)/i, 'is outside the repository'],
  [/(^|\/)(\.git[. ]*|git~1|\.gitmodules)(\/|$)/i, "is git's own data"],
  [/^(\.\/)*(\.github|\.gitlab-ci\.yml)(\/|$)/i, 'configures workflows or the repository'],
];

export class RefusedPatch extends Error {}

export interface Patch {
  bytes: Buffer;
  /** Old and new names. */
  paths: string[];
}

export async function readPatch(results: string, result: Result): Promise<Patch> {
  const name = patchName(result.verdict);
  const file = taskFile(results, result.name, name);
  if (!file) throw new RefusedPatch(`Its ${name} is missing from the results, or is not a plain file.`);
  const { size } = await stat(file);
  if (size > MAX_PATCH_MB * 2 ** 20) throw new RefusedPatch(`Its ${name} is larger than ${MAX_PATCH_MB} MB.`);

  const bytes = await readFile(file);
  const paths = await pathsInPatch(bytes).catch((error: unknown) => {
    throw new RefusedPatch(`Its ${name} cannot be read: ${messageOf(error)}`);
  });
  paths.forEach(checkPath);
  if (isVerified(bytes, results, result)) return { bytes, paths };
  throw new RefusedPatch(
    `Its ${name} is not the patch that was verified. Run the task again, or judge that file with agent-run verify.`,
  );
}

/** The results of version 0.1.0 have no hash, but their transcript shows the patch. */
function isVerified(patch: Buffer, results: string, { name, patchHash }: Result): boolean {
  if (patchHash) return patchHash === hashOfPatch(patch);
  const file = transcriptFile(results, name);
  const events = file ? readTranscript(file).events : [];
  return events.findLast((event) => event.type === 'patch')?.diff === patch.toString();
}

function checkPath(file: string): void {
  const why = FORBIDDEN.find(([pattern]) => pattern.test(file.replaceAll('\\', '/')))?.[1];
  if (why) throw new RefusedPatch(`The patch touches ${JSON.stringify(file)}, which ${why}.`);
}

/** What a patch does to a commit, as git tells it: nothing here is taken from the results, which are untrusted. */
export interface AppliedPatch {
  tree: string;
  files: { path: string; mode: string }[];
  /** Equal only for the same change to the same versions of the files. */
  identity: string;
  /** Equal for the same lines taken out and put in, also after the code around them has changed. */
  fingerprint: string;
}

/** `before` is a commit or a tree. Undefined when the patch does not apply to it, or changes nothing. */
export async function applyTo(git: ScratchGit, before: string, patch: Patch): Promise<AppliedPatch | undefined> {
  const tree = await patchedTree(git, before, patch);
  if (!tree) return undefined;
  const compare = (...options: string[]): Promise<string> => git(['diff-tree', '-r', ...options, before, tree]);
  const [identity, diff] = await Promise.all([compare('-z'), compare('-p')]);
  if (!identity) return undefined;

  const entries = [...asText(identity).matchAll(/:\d+ (\d+) [^\0]+\0([^\0]+)\0/g)];
  const files = entries.map(([, mode = '', path = '']) => ({ path, mode }));
  // The paths are checked again, now as git applied them and not as the patch names them.
  for (const file of files) {
    checkPath(file.path);
    if (!PLAIN_FILE_OR_DELETED.includes(file.mode))
      throw new RefusedPatch(`The patch makes ${JSON.stringify(file.path)} a symbolic link or a submodule.`);
  }
  const changedLines = diff.split('\n').filter((line) => /^([-+]|diff --git )/.test(line));
  const fingerprint = createHash('sha256').update(changedLines.join('\n')).digest('hex').slice(0, 16);
  return { tree, files, identity, fingerprint };
}

/**
 * A patch is made from checked-out files, whose line ends or encoding may not be the stored ones. So its files are
 * checked out, patched and added again, under the project's attributes.
 */
async function patchedTree(scratch: ScratchGit, before: string, { bytes, paths }: Patch): Promise<string | undefined> {
  const git = scratch.withWorkTree();
  await git(['read-tree', before]);
  const rows = asText(await git(['ls-files', '--stage', '-z'])).matchAll(/(\d+) [^\t]+\t([^\0]+)\0/g);
  const modes = new Map([...rows].map(([, mode, file = '']) => [file, mode]));

  const submodule = paths.flatMap(lineage).find((each) => modes.get(each) === SUBMODULE);
  if (submodule) {
    throw new RefusedPatch(
      `The patch changes the submodule ${JSON.stringify(submodule)}, which is another repository. Apply it in a checkout, and commit it there.`,
    );
  }
  const touched = new Set(paths);
  const needed = [...modes.keys()].filter((file) => touched.has(file) || path.basename(file) === '.gitattributes');
  await git(['checkout-index', '-z', '--stdin'], needed.map((file) => `${file}\0`).join(''));
  const apply = git(['apply', '--whitespace=nowarn', '--no-ignore-whitespace'], bytes);
  if ((await apply.catch(() => undefined)) === undefined) return undefined;

  const pathspecs = paths.map((file) => `:(literal)${file}\0`).join('');
  await git(['add', '--all', '--force', '--pathspec-from-file=-', '--pathspec-file-nul'], pathspecs);
  return git(['write-tree']);
}
