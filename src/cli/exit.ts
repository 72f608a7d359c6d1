/** An idle connection or a stuck child must not keep a finished run alive. */
export function exitOnceFlushed(): void {
  process.stdout.write('', () => process.stderr.write('', () => process.exit()));
}
