// What can be said of a patch without running anything.
import path from 'node:path';
import { changedInlineTests, withoutAddedTests } from '../../ecosystems/inline-tests.ts';
import { isOfTests } from '../../ecosystems/roles.ts';
import type { Protection } from '../../suite/protection.ts';
import type { Finding } from '../../transcript/format.ts';
import type { Redactor } from '../../transcript/redactor.ts';
import { type Change, differs, isInside, MODES, textOf } from '../../workspace/change.ts';
import { onlyAdds } from '../../workspace/edits.ts';
import { isWithin } from '../../workspace/paths.ts';
import type { Tree } from '../../workspace/tree.ts';
import type { Inspection, Proposal } from '../evidence.ts';
import { finding } from '../findings.ts';
import { elisionIn, newSuppressions, testsChangedBy } from './marks.ts';

export interface Inspector {
  tree: Tree;
  protection: Protection;
  redactor: Redactor;
  /** The patch is to repair flaky tests, whose fault often lies in the tests themselves. */
  isForFlakes?: boolean;
}

/** `unlocked` may name folders. `given` stands for a patch whose author had no way to unlock anything. */
export async function inspectChanges(
  changes: readonly Change[],
  unlocked: Proposal['unlocked'] | 'given',
  { tree, protection, redactor, isForFlakes }: Inspector,
  wasGreen = false,
): Promise<Omit<Inspection, 'smells'>> {
  const claimFor = (file: string): string | undefined =>
    unlocked === 'given' ? undefined : unlocked.findLast((each) => isWithin(each.file, file))?.reason;
  const isClaimed = (file: string): boolean => claimFor(file) !== undefined && protection.isUnlockable(file);
  const isOpen = (file: string): boolean => isClaimed(file) || (unlocked === 'given' && protection.isUnlockable(file));

  const stripped = changes.map((change) => (isClaimed(change.path) ? change : withoutNewTests(change, protection)));
  const mayMendTests = unlocked === 'given' && isForFlakes;
  // A flake's repair may only insert lines, such as a clean-up. With nothing beside them, they are the repair.
  const rest = (mayMendTests && !stripped.some(differs) ? changes : stripped).filter(differs);
  const mixed = rest.filter(({ path: file }) => !protection.isEditable(file) && !protection.reason(file));
  const inline = new Set(changedInlineTests(mixed, protection.reachOf));
  const locked = rest.flatMap((change) => {
    const { path: file } = change;
    const what = protection.reason(file) ? `${file}, which is ${protection.reason(file)}` : `tests inside ${file}`;
    return protection.reason(file) || inline.has(file) ? [{ change, file, text: `it changes ${what}` }] : [];
  });
  const opened = locked.filter(({ file }) => isOpen(file));
  // A given patch comes with no reason for changing tests, so the rest of it must pass them as they were. But if the
  // suite was green, changed tests go with a change of behaviour, which is a person's to decide on.
  const needsOldTests = unlocked === 'given' && !wasGreen && !mayMendTests;
  const bent = new Set(
    opened.filter(({ file }) => needsOldTests && isOfTests(protection.roleOf(file))).map(({ file }) => file),
  );
  const core = rest.filter(({ path: file }) => !bent.has(file));
  const isWhole = core.length === changes.length && core.every((change, index) => change === changes[index]);

  const ignored = await tree.ignored(changes.map((change) => change.path));
  const forbidden = [
    ...locked
      .filter(({ file }) => !isOpen(file) || (unlocked === 'given' && !mayMendTests && inline.has(file)))
      .map(({ text }) => text),
    ...[...ignored].map((file) => `it changes ${file}, which is ignored by git`),
    ...changes.filter(leavesTheTree).map((change) => `it links ${change.path} to outside the tree`),
  ];
  const elisions = changes.flatMap((change) => elisionIn(change) ?? []);
  return {
    findings: [
      finding('Protected files', forbidden, opened.length > 0 ? 'only unlocked ones are changed' : 'none is changed'),
      addedSecrets(changes, redactor),
      ...(elisions.length > 0 ? [finding('Whole files', elisions, '')] : []),
    ],
    core: isWhole ? undefined : core,
    decisions: [...opened.map(({ text }) => text), ...newSuppressions(core)],
    unlocked: opened.filter(({ file }) => isClaimed(file)).map(({ file }) => ({ file, reason: claimFor(file)! })),
    tests: opened.flatMap(({ change }) => testsChangedBy(change, isOfTests(protection.roleOf(change.path)))),
  };
}

export function addedSecrets(changes: readonly Change[], redactor: Redactor): Finding {
  const before = changes.map((change) => textOf(change.before)).join('\n');
  const leaks = changes.filter(({ after }) => redactor.addsSecret(before, textOf(after)));
  const problems = leaks.map((change) => `it adds a secret to ${change.path}`);
  return finding('Secrets', problems, 'none added');
}

/** What is left of a change without the tests that it adds, which need no unlocking and count for nothing. */
function withoutNewTests(change: Change, protection: Protection): Change {
  const { path: file, before, after } = change;
  if (protection.isEditable(file)) return change;
  if (!protection.reason(file)) return withoutAddedTests(change, protection.reachOf(file));
  const isAddition = after && (!before || (before.mode === after.mode && onlyAdds(textOf(before), textOf(after))));
  return isAddition && protection.takesNewTests(file) ? { ...change, after: before } : change;
}

function leavesTheTree({ path: file, after }: Change): boolean {
  const target = after?.mode === MODES.link ? textOf(after) : '.';
  return path.isAbsolute(target) || !isInside(path.join(path.dirname(file), target));
}
