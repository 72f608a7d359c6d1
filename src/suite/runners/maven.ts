const COMMAND = /\bmvn[wd]?\b/;

/** Bash that adds Surefire's and Failsafe's reports to `$@`. Only a Maven project pays for searching the tree. */
export function mavenReports(command: string): string {
  const isMaven = COMMAND.test(command) ? 'true' : `[[ -e pom.xml ]] || compgen -G '*/pom.xml' >/dev/null`;
  return `if ${isMaven}; then set -- "$@" **/target/{surefire,failsafe}-reports/TEST-*.xml; fi`;
}

/** When Maven skips its tests or finds none, it leaves no report to recognise it by. */
export function mavenRanNoTests(command: string, output: string): boolean {
  const quietTests = /^(\S*\/)?mvnw?( [^;&|]*)? (test|verify)\b[^;&|]*$/.test(command.trim());
  return quietTests || /INFO\S* (No tests to run|Tests are skipped|Tests run: 0,)/.test(output);
}

/** Surefire names no file, but Maven's layout does. */
export function mavenSource(report: string, className: string, stack: string): { file: string; line: number } {
  const names = className.split('$')[0]!.split('.');
  const module = report.slice(0, report.lastIndexOf('target/'));
  return {
    file: `${module}src/test/java/${names.join('/')}.java`,
    line: parseInt(stack.split(`(${names.at(-1)}.java:`)[1] ?? ''),
  };
}

/** A class whose JVM exits leaves no report, and with failures ignored Maven still succeeds. */
export function mavenCrashed(output: string): boolean {
  return output.includes('The forked VM terminated without properly saying goodbye');
}
