// Changes cross the sandbox's wall only through its own commands, so no link can lead the host astray.
import path from 'node:path';
import { quote } from '../sandbox/quote.ts';
import { runCommand } from '../sandbox/run-command.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import {
  type Change,
  type FileState,
  MAX_PATCH_BYTES,
  MODES,
  PatchError,
  stateOf,
  tooLarge,
} from '../workspace/change.ts';
import type { Tree } from '../workspace/tree.ts';

/** How a file in the sandbox stands against the user's tree. */
export async function readChange(sandbox: Sandbox, tree: Tree, file: string): Promise<Change> {
  const chunks: Buffer[] = [];
  const script = `f=${quote(`./${file}`)}
    if [ -L "$f" ]; then printf ${MODES.link}; readlink -n "$f"
    elif [ -f "$f" ]; then
      if [ -x "$f" ]; then printf ${MODES.executable}; else printf ${MODES.file}; fi
      exec head -c ${MAX_PATCH_BYTES + 1} "$f"
    fi`;
  const { code } = await sandbox.spawn(script, { cwd: '.', timeout: 30_000, onStdout: (chunk) => chunks.push(chunk) })
    .exited;
  if (code !== 0) throw new PatchError(`${file} cannot be read.`);
  const output = Buffer.concat(chunks);
  const mode = Object.values(MODES).find((each) => each === output.toString('latin1', 0, each.length));
  const after: FileState | undefined = mode && { mode, content: output.subarray(mode.length) };
  if (after && after.content.length > MAX_PATCH_BYTES) throw tooLarge(file);
  return { path: file, before: tree.isHidden(file) ? undefined : stateOf(tree.root, file), after };
}

export async function writeChanges(sandbox: Sandbox, changes: readonly Change[]): Promise<void> {
  const run = async (command: string): Promise<void> => {
    const { code, output } = await runCommand(sandbox, command, { cwd: '.' });
    if (code !== 0) throw new PatchError(output.trim());
  };
  const isRewrite = ({ before, after }: Change): boolean => before?.mode === after?.mode && after?.mode !== MODES.link;

  for (const { path: file } of changes.filter((change) => change.before && !isRewrite(change))) {
    // Like `git apply`, this leaves no empty folder behind.
    await run(`${quote('rm', '-f', '--', file)} && { ${quote('rmdir', '-p', '--', path.dirname(file))} 2>&- || :; }`);
  }
  for (const change of changes) {
    const { path: file, after } = change;
    if (!after) continue;
    await sandbox.write(file, after.content);
    if (after.mode === MODES.link) await run(quote('ln', '-sfn', '--', after.content.toString(), file));
    if (after.mode === MODES.executable && !isRewrite(change)) await run(quote('chmod', '+x', `./${file}`));
  }
}
