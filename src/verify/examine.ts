import type { Intent } from '../brief/intent.ts';
import type { Protection } from '../suite/protection.ts';
import { isRed } from '../suite/suite-run.ts';
import { hashOf } from '../workspace/change.ts';
import type { Inspection, Patch, Run } from './evidence.ts';
import { finding } from './findings.ts';
import { authoredChanges, withFixes } from './fixes.ts';
import { inspectChanges } from './inspect/inspect.ts';
import { findSmells } from './inspect/smells.ts';
import { failingTestText } from './inspect/test-values.ts';
import type { Offer } from './offer.ts';
import { againstIntent } from './past.ts';
import type { Tester } from './tester.ts';

type Examined = Omit<Patch, 'id'>;

/** All that can be said of a patch before a test has run with it. */
export async function examine(
  offer: Offer,
  tester: Tester,
  { protection, baseline, intent }: { protection: Protection; baseline: Run; intent?: Intent },
): Promise<Examined> {
  const { task, tree, transcript } = tester;
  const { origin, unlocked = [], problem } = offer;
  const changes = await authoredChanges(offer, tester, protection);
  const inspector = { tree, protection, redactor: transcript.redactor, isForFlakes: Boolean(task.repeat && task.test) };
  const inspection = await inspectChanges(changes, origin === 'given' ? origin : unlocked, inspector, !isRed(baseline));
  const smells = findSmells(
    inspection.core ?? changes,
    await failingTestText(baseline, tree),
    (file) => protection.isEditable(file) || protection.reason(file) !== undefined,
  );
  const past = await againstIntent(changes, intent, tester, protection.roleOf);
  const decisions = [...past.decisions, ...inspection.decisions];
  const findings = problem ? [finding('Applies', [`it does not apply: ${problem}`], '')] : inspection.findings;
  const inspected = { ...offer, ...inspection, ...past, decisions, findings };
  return { ...(await withFixes(inspected, changes, tester)), smells, runs: [], controls: [], withAddedTests: [] };
}

/** Whether runs and a review of the one hold for the other. */
export function isSamePatch(a: Examined, b: Examined): boolean {
  const gist = ({ unlocked, decisions, findings, core }: Inspection): string =>
    JSON.stringify([unlocked.map(({ file }) => file), decisions, findings, core && hashOf(core)]);
  return a.origin === b.origin && a.diff.equals(b.diff) && gist(a) === gist(b);
}
