import library, { type Builder, type TestSuite } from 'junit-report-builder';
import { rulesThatAllow } from '../transcript/denials.ts';
import type { Failure, Result, RunInfo, Summary } from '../transcript/format.ts';
import { hasSoundPatch, hasVerifiedPatch, isGreen, type Verdict } from '../transcript/verdict.ts';
import { allFailures, gistOfFailure, statusBefore, markOf, messagesOf, remarks, notices } from './digest.ts';
import { diagnosticChange, spend, testChange } from './figures.ts';
import { nextStep, TO_ALLOW } from './next-step.ts';
import { oneLine, shorten, visible } from './text.ts';

// Its types describe an ES module, but the package says that it is CommonJS.
const builder = library as unknown as Builder;

type JunitStatus = 'pass' | 'failure' | 'error' | 'skipped';

/** The document in pieces, a suite at a time, so that it is never all in memory. */
export function* junitXml({ run, tasks }: Summary, folder: string): Generator<string> {
  const statuses = tasks.flatMap((result) => [
    verdictStatus(result.verdict),
    ...allFailures(result).map((failure) => testStatus(result.verdict, failure)),
  ]);
  const count = (wanted: JunitStatus): number => statuses.filter((status) => status === wanted).length;
  yield '<?xml version="1.0" encoding="UTF-8"?>\n';
  // The builder's own root has a `skipped` attribute, which Jenkins's schema refuses.
  yield `<testsuites name="agent-run" tests="${statuses.length}" failures="${count('failure')}" errors="${count('error')}" time="${seconds(run.ms)}">\n`;
  for (const result of tasks) yield suiteOf(result, run, folder).build().toString({ pretty: true, offset: 1 });
  yield '</testsuites>\n';
}

function verdictStatus(verdict: Verdict): JunitStatus {
  if (verdict === 'error' || verdict === 'cancelled') return 'error';
  if (verdict === 'skipped') return 'skipped';
  return isGreen(verdict) ? 'pass' : 'failure';
}

/** Passing counts only on a verified patch: under a rejected one, the test is still red for the user. */
function testStatus(verdict: Verdict, { after }: Failure): JunitStatus {
  return isGreen(verdict) || (hasVerifiedPatch(verdict) && after === 'passed') ? 'pass' : 'failure';
}

function suiteOf(result: Result, run: RunInfo, folder: string): TestSuite {
  const { name, verdict, reason, timing } = result;
  const suite = builder.newBuilder().testSuite().name(attribute(name)).time(seconds(timing.total));
  suite.property('verdict', verdict);
  if (run.replay) suite.property('replay', attribute(run.replay));

  // Jenkins makes a package of what stands before the last dot.
  const className = `agent-run.${attribute(name).replaceAll('.', '_')}`;
  const add = (title: string, ms: number, status: JunitStatus, message: string, details: string): void => {
    const testCase = suite.testCase().className(className).name(title).time(seconds(ms));
    if (status === 'failure') testCase.failure(attribute(message), verdict).stacktrace(cdata(details));
    else if (status === 'error') testCase.error(attribute(message), verdict, cdata(details));
    else testCase.standardOutput(cdata(details));
    if (status === 'skipped') testCase.skipped();
  };

  // GitLab keeps only the first of two cases with one name.
  const uses = new Map([['verdict', 1]]);
  add('verdict', timing.total, verdictStatus(verdict), `${verdict}: ${reason}`, account(result, run, folder));
  for (const failure of allFailures(result)) {
    let title = attribute(failure.name) || 'unnamed test';
    for (let earlier = uses.get(title); earlier; earlier = uses.get(title)) {
      uses.set(title, earlier + 1);
      title = `${title} (${earlier + 1})`;
    }
    uses.set(title, 1);
    const status = testStatus(verdict, failure);
    add(title, 0, status, gistOfFailure(failure) || 'Failed', testAccount(result, failure));
  }
  return suite;
}

function account(result: Result, run: RunInfo, folder: string): string {
  const { verdict, reason, changedFiles, checks, denials } = result;
  const { advice, command = '' } = nextStep(result, folder, run) ?? {};
  const rules = rulesThatAllow(denials).join('\n');
  return [
    `${verdict}: ${reason}`,
    ...notices({ replay: run.replay }),
    ...remarks(result),
    advice && `Next: ${advice} ${command}`.trimEnd(),
    testChange(result) && `Tests: ${testChange(result)}`,
    result.diagnostics && `Checks: ${diagnosticChange(result)}`,
    changedFiles.length > 0 && `Changed: ${changedFiles.join(', ')}`,
    ...checks.map((check) => `Check ${markOf(check).word.toLowerCase()}: ${check.name} (${check.detail})`),
    ...denials.map(({ stage, tool, subject, reason }) => `Denied (${stage}): ${tool} ${subject}. ${reason}`),
    rules && `${TO_ALLOW}\n${rules}`,
    `Cost: ${spend(result.usage)}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function testAccount(result: Result, failure: Failure): string {
  const [{ verdict }, { file, line, after }] = [result, failure];
  const place = file ? `${file}${line ? `:${line}` : ''}\n` : '';
  const patch = hasSoundPatch(verdict) ? 'the patch' : 'a patch that was not accepted';
  const patched = after ? ` With ${patch}: ${after}.` : '';
  const change =
    verdict === 'flaky'
      ? 'Flaky: it failed, then passed with no change.'
      : `Before: ${statusBefore(failure, result)}.${patched}`;
  const messages = messagesOf(failure).map(({ from, text }) => (from ? `${from}:\n${text}` : text));
  return [place + change, ...messages].join('\n\n');
}

function seconds(ms: number): number {
  return Math.max(0, Math.round(ms)) / 1000;
}

function attribute(text: string): string {
  return oneLine(text, 500);
}

/** The builder splits only the first `]]>`. Jenkins and GitLab take `[[ATTACHMENT|path]]` as an order to publish a file. */
function cdata(text: string): string {
  return visible(shorten(text, 16_000)).replaceAll(']]>', ']]\\>').replaceAll('[[ATTACHMENT|', '[[ATTACHMENT\\|');
}
