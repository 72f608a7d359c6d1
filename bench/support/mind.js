// The one policy behind every agent. It knows the fix, but may make it only on lines that it has been shown.
import { structuredPatch } from 'diff';

/** The smallest replacements that mend a file, each with enough context to match in one place. */
export function hunksOf({ broken, fixed }, context = 2) {
  const side = (lines, without) =>
    lines
      .filter((line) => line[0] !== without && line[0] !== '\\')
      .map((line) => line.slice(1))
      .join('\n');
  const hunks = structuredPatch('', '', broken, fixed, '', '', { context }).hunks.map(({ lines }) => ({
    lines: lines.filter((line) => line[0] !== '\\'),
    before: side(lines, '+'),
    after: side(lines, '-'),
  }));
  const isUnique = ({ before }) => broken.indexOf(before) === broken.lastIndexOf(before);
  return hunks.every(isUnique) ? hunks : hunksOf({ broken, fixed }, context + 1);
}

/** Shows in a peer's last request that its last run was waited for, and passed. */
const PROOF = ' && echo green-$((6 * 7))';
export const PROVEN = 'green-42';

function isShown(file, request) {
  const lines = hunksOf(file).flatMap(({ before }) => before.split('\n').map((line) => line.trim()));
  return lines.every((line) => request.includes(JSON.stringify(line).slice(1, -1)));
}

/**
 * Gives a function from a request's text to the next batch of steps, which is empty when all is done.
 * It sees the failure, reads just the faulty files, edits and retests in one batch, and stops.
 * `runsTests` is for an agent that shows the failure and retests by itself, and says so in its prompt.
 */
export function createMind(bug, { runsTests }) {
  const test = runsTests ? [] : [{ do: 'run', command: `${bug.test}${bug.isShaped ? PROOF : ''}` }];
  const done = new Set(runsTests ? ['run'] : []);
  const once = (step) => !done.has(step) && done.add(step);
  return (request) => {
    if (bug.fix)
      return once('run') ? test : once('fix') ? [{ do: 'run', command: `${bug.fix} && ${test[0].command}` }] : [];
    const unseen = bug.files.filter((file) => !isShown(file, request));
    if (unseen.length > 0 && once('run')) return test;
    if (unseen.length > 0 && once('read')) return unseen.map(({ path }) => ({ do: 'read', path }));
    if (once('edit'))
      return [...bug.files.map((file) => ({ do: 'edit', path: file.path, hunks: hunksOf(file) })), ...test];
    return [];
  };
}
