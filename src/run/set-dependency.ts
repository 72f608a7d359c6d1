import { about } from '../dependencies/admission.ts';
import { describeMove, movesIn } from '../dependencies/moves.ts';
import { type Target, textIn } from '../dependencies/projects.ts';
import type { Dependency } from '../ecosystems/package-manager.ts';
import { atMost } from '../task/maps.ts';
import { diskOf } from '../verify/changes.ts';
import type { Tester } from '../verify/tester.ts';
import { type Change, differs, MODES, textOf } from '../workspace/change.ts';
import { writeChanges } from '../workspace/write-changes.ts';
import type { InstallPermit } from './install-permit.ts';
import type { Locks } from './locks.ts';
import type { WorkingCopy } from './working-copy.ts';

const MAX_MOVES = 20;

/**
 * Adds a dependency to the model's patch, and moves the model to a copy in which it is installed. Nothing changes
 * unless all of that works.
 */
export async function setDependency(
  { installer, tree }: Tester,
  copy: WorkingCopy,
  locks: Locks,
  permit: InstallPermit,
  { project, manifest }: Target,
  dependency: Dependency,
): Promise<string> {
  const readWith = (changes: readonly Change[]) => async (file: string) => {
    const change = changes.find(({ path }) => path === file);
    return change ? textOf(change.after) : textIn(tree, file);
  };
  const amended = (changes: readonly Change[], texts: Map<string, string>): Change[] => [
    ...changes.filter(({ path }) => !texts.has(path)),
    ...[...texts].map(([path, text]) => {
      const before = tree.stateOf(path);
      return { path, before, after: { mode: before?.mode ?? MODES.file, content: Buffer.from(text) } };
    }),
  ];

  const closed = [manifest, ...(project.lockfile ? [project.lockfile] : [])].find((file) =>
    locks.reason(file, 'unlock'),
  );
  if (closed) throw new Error(`${closed} is protected (${locks.reason(closed, 'unlock')}).`);
  await copy.refresh();
  const refusal = await permit.refusal(copy.changes);
  if (refusal) throw new Error(refusal);
  const old = await readWith(copy.changes)(manifest);
  const declared = new Map([[manifest, about(manifest, () => project.manager.declare(old, dependency))]]);
  const texts = new Map([
    ...declared,
    ...(await installer.lock(project, amended(copy.changes, declared), dependency.name)),
  ]);
  if (texts.get(manifest) === old) texts.delete(manifest);
  if (texts.size === 0) return `${manifest} already has that version, and nothing changed.`;
  const changes = amended(copy.changes, texts).filter(differs);
  await permit.grant(changes);
  await installer.forgetFailures();
  const layer = await installer.layerFor(changes);
  const moves = await movesIn(project, readWith(copy.changes), readWith(changes));

  for (const file of texts.keys())
    locks.unlock(file, `Set the dependency ${dependency.name} to ${dependency.version}.`);
  await copy.before({ tool: 'set_dependency', kind: 'edit', paths: [...texts.keys()] });
  await copy.stopServices();
  copy.sandbox.moveTo(await layer.openToEdit());
  await writeChanges(diskOf(copy.sandbox), changes);
  const done = `Changed ${[...texts.keys()].join(' and ')}, and installed with no install scripts.`;
  return [done, ...atMost(MAX_MOVES, moves.map(describeMove))].join('\n');
}
