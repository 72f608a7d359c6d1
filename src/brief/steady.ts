import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { ECOSYSTEMS } from '../ecosystems/registry.ts';

/** Only the forms that runners print. A time or a duration inside an assertion is a clue, and stays. */
const UNSTEADY = ECOSYSTEMS.flatMap(({ unsteady }) => unsteady ?? []);
/** Where the tree is for a run with `sandbox: none`. */
const PLAIN_COPY = /(?<![\w.-])\/\w[\w./-]{0,300}?\/sandbox-\d+\/copy-\d+\/[^/\s]+(?=\/)/g;

/**
 * Test output without what differs from one run to the next, so that the same failure makes the same
 * request, which the model's service can cache. Paths in the tree become relative to the workdir.
 */
export function steady(output: string, root: string, workdir: string): string {
  let text = stripVTControlCharacters(output).replace(PLAIN_COPY, () => root);
  for (const [folder, prefix] of [
    [posix.join(root, workdir), ''],
    [root, `${posix.relative(posix.join(root, workdir), root)}/`],
  ] as const) {
    const escaped = RegExp.escape(folder);
    text = text.replace(new RegExp(String.raw`(?:file://|(?<![\w./-]))${escaped}/`, 'g'), prefix);
  }
  return UNSTEADY.reduce((result, [pattern, replacement]) => result.replace(pattern, replacement), text);
}
