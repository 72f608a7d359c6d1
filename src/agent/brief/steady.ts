import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

const DURATION = String.raw`\d+(?:\.\d+)? ?(?:ms|s|sec|seconds)`;

/** Only the forms that runners print. A time or a duration inside an assertion is evidence, and stays. */
const UNSTEADY: [RegExp, string][] = [
  [/^[ \t#ℹ]*(?:duration_ms:? [\d.]+|(?:Time:|Duration|Start at|\[INFO\] (?:Total time|Finished at):) +\d.*)\n?/gm, ''],
  [new RegExp(String.raw` \(${DURATION}\)$`, 'gm'), ''],
  [
    new RegExp(
      String.raw`(?<=passed|failed|errors?|skipped|warnings?|tests?|finished|target\(s\)|FAILED) in ${DURATION}`,
      'g',
    ),
    '',
  ],
  [new RegExp(String.raw`,? (?:-- )?Time elapsed: ${DURATION}`, 'g'), ''],
  [new RegExp(String.raw`(?<=^(?:ok  |FAIL)\t\S{1,200})\t${DURATION}`, 'gm'), ''],
  [/^\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d[\d.,]*Z?\]? (?=\[?[A-Za-z])/gm, ''],
  [/(?<=^thread '.{1,200}') \(\d+\)/gm, ''],
  [/^\(node:\d+\)/gm, '(node)'],
  [/(?<= at |\)\()0x[\da-f]{8,}(?=[>)])/g, '0x…'],
  [/(?<![\w./-])\/tmp\/(?:pytest-of-[\w.-]+\/)?[\w.-]+/g, '/tmp/…'],
];

/**
 * Test output without what differs from one run to the next, so that the same failure makes the same
 * request, which the model's service can cache. Paths in the tree become relative to the workdir.
 */
export function steady(output: string, root: string, workdir: string): string {
  let text = stripVTControlCharacters(output);
  for (const [folder, prefix] of [
    [posix.join(root, workdir), ''],
    [root, `${posix.relative(posix.join(root, workdir), root)}/`],
  ] as const) {
    const escaped = folder.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
    text = text.replace(new RegExp(String.raw`(?:file://|(?<![\w./-]))${escaped}/`, 'g'), prefix);
  }
  return UNSTEADY.reduce((result, [pattern, replacement]) => result.replace(pattern, replacement), text);
}
