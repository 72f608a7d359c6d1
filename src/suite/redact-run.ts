import type { Redactor } from '../transcript/redactor.ts';
import type { SuiteRun, TestCase } from './suite-run.ts';

/** Comes before the run's text is cut short, since a secret that a cut has split is no longer found. */
export function redactRun(run: SuiteRun, { redact }: Redactor): SuiteRun {
  const clean = <Test extends TestCase>(test: Test): Test =>
    test.message ? { ...test, path: test.path.map((part) => redact(part)), message: redact(test.message) } : test;
  const checks = run.checks?.map((check) => {
    return { ...check, diagnostics: check.diagnostics.map(clean), output: redact(check.output) };
  });
  const [tests, diagnostics] = [run.tests?.map(clean), run.diagnostics?.map(clean)];
  const flakes = run.flakes?.map((flake) => ({ ...flake, passingOutput: redact(flake.passingOutput ?? '') }));
  return { ...run, tests, diagnostics, checks, flakes, output: redact(run.output) };
}
