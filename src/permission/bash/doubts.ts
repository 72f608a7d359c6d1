// Reasons why a part is not understood well enough for a rule to allow it.
import { isInside, place } from '../paths.ts';
import { fileArguments, pathsOf, SINK } from './files.ts';
import { programOf, type Part, type Word } from './line.ts';
import { isAssignment } from './wrappers.ts';

/** Variables that change how a program talks, and not what it runs. */
const HARMLESS_VARIABLE =
  /^(CI|TZ|LANG|LC_[A-Z]+|TERM|COLUMNS|(NO|FORCE)_COLOR|DEBUG|NODE_ENV|RUST_(BACKTRACE|LOG)|PYTHON(UNBUFFERED|DONTWRITEBYTECODE|HASHSEED))=|^(GIT_)?PAGER=cat$/;

/** Options that make a program run another one of the caller's choice. */
const RUNS_ANOTHER =
  /^(--(script-shell|node-options|pre|ext-diff|open-files-in-pager|upload-pack|exec-path|config-env|compress-program|to-command|use-compress-program)|--?(exec|toolexec|vettool))(=|$)/;

const GIT_WRITES = /^--output(=|$)/;

/** What stands in the way whatever the rule says: expansions, and redirections from or to files. */
export function doubtAboutShape(part: Part, root: string): string | undefined {
  const hidden = [...part.lead, ...part.words, ...part.reads, ...part.writes].find(({ kind }) => kind === 'unknown');
  if (hidden) return `the value of ${hidden.text} is not known`;
  if (part.words[0]?.kind === 'glob') return 'the name of its program is a glob';
  const written = part.writes.find(({ text }) => !SINK.test(text));
  if (written) return `it writes to ${written.text}`;
  if (part.words.length === 0 && part.lead.length > 0) return 'it sets a variable';
  if (!part.directories.every((directory) => isInside(place(root, directory))))
    return 'it may run outside the workspace';
  return doubtAboutFiles(part, part.reads, root);
}

export function doubtAboutLead({ lead }: Part): string | undefined {
  const set = lead.find((word) => isAssignment(word) && !HARMLESS_VARIABLE.test(word.text));
  if (set) return `it sets ${set.text.split('=')[0]}`;
  return lead.some(({ kind }) => kind === 'glob') ? 'a glob stands before its program' : undefined;
}

/** Looks at the words after the first `spelt`, which are those that an allow rule did not spell out. */
export function doubtAboutArguments(part: Part, spelt: number, root: string): string | undefined {
  const { words } = part;
  const isGit = programOf(words) === 'git';
  const isStray = ({ text }: Word, index: number): boolean =>
    RUNS_ANOTHER.test(text) ||
    (isGit && (GIT_WRITES.test(text) || (text === '-c' && isGitOption(words, spelt + index))));
  const option = words.slice(spelt).find(isStray);
  if (option) return `its option ${option.text} can run another program or write a file`;
  const approved = fileArguments(words.slice(0, spelt)).map(({ text }) => text);
  const files = fileArguments(words).filter(({ text }) => !approved.includes(text));
  return doubtAboutFiles(part, files, root);
}

/** Whether the word at `index` stands before the subcommand: `git -C api -c`, and not `git grep -c`. */
function isGitOption(words: Word[], index: number): boolean {
  return words
    .slice(1, index)
    .every(({ text }, at) => text.startsWith('-') || /^-(C|c|-git-dir|-work-tree)$/.test(words[at]?.text ?? ''));
}

export function doubtAboutFiles(part: Part, files: Word[], root: string): string | undefined {
  const isOutside = (word: Word): boolean =>
    // `.*` can match `..`, and files that hold secrets.
    (word.kind === 'glob' && /(^|\/)\.[^/]{0,2}[*?[]/.test(word.text)) ||
    pathsOf(part, word).some((file) => !isInside(place(root, file)) && !/^\/dev\/(null|stdin)$/.test(file));
  const outside = files.find(isOutside);
  return outside && `${outside.text} may lie outside the workspace`;
}
