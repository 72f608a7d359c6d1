// The forms of git that only read. As in `read-only-programs.ts`, what is not listed goes to the classifier.
import type { Usage } from './usage.ts';

const DIFF_FLAGS = `-pusbwzRMCBDWaU -0123456789 --patch --stat --shortstat --numstat --dirstat --summary --compact-summary
  --raw --name-only --name-status --cached --staged --merge-base --quiet --exit-code --check --color --color-words
  --color-moved --word-diff --unified --function-context --ignore-all-space --ignore-space-change --ignore-space-at-eol
  --ignore-cr-at-eol --ignore-blank-lines --ignore-submodules --submodule --find-renames --find-copies --minimal
  --patience --histogram --relative --binary --full-index --abbrev --text --pickaxe-regex --pickaxe-all --no-*`;
const DIFF_VALUES = '-SG --diff-filter --diff-algorithm';

const DIFF: Usage = { flags: DIFF_FLAGS, values: DIFF_VALUES };

const HISTORY: Usage = {
  flags: `${DIFF_FLAGS} -iEFPgmcrt --oneline --graph --decorate --all --branches --tags --remotes --follow --reverse
    --merges --first-parent --pretty --format --abbrev-commit --relative-date --topo-order --date-order --left-right
    --cherry-pick --ancestry-path --full-history --full-diff --parents --source --count --all-match --invert-grep
    --regexp-ignore-case --root --cc --boundary --simplify-by-decoration`,
  values: `${DIFF_VALUES} -nL --max-count --skip --since --after --until --before --author --committer --grep --date`,
};

const LISTS = '--list --contains --merged --no-merged --points-at --sort --format --color --no-color';
const onlyLists: Usage['when'] = (operands, options) =>
  operands.length === 0 || ['-l', '--list', '--contains', '--merged', '--points-at'].some((name) => options.has(name));

export const READ_ONLY_GIT: Record<string, Usage> = {
  status: {
    // -uall and -uno spell their value as letters.
    flags: '-sbvzu -alno --short --branch --porcelain --long --verbose --untracked-files --ignored --show-stash --no-*',
  },
  diff: DIFF,
  'diff-index': DIFF,
  'diff-files': DIFF,
  log: HISTORY,
  show: HISTORY,
  whatchanged: HISTORY,
  'rev-list': HISTORY,
  'diff-tree': HISTORY,
  'stash list': HISTORY,
  'stash show': HISTORY,
  'reflog show': HISTORY,
  reflog: { ...HISTORY, when: (operands) => operands.every((text) => text === 'HEAD') },
  shortlog: { flags: '-sne -0123456789 --summary --numbered --email --all --no-*', values: '--since --until' },
  blame: { flags: '-wMCelsnfptc --porcelain --line-porcelain --show-email --abbrev', values: '-L --date --since' },
  grep: {
    operands: 'pattern',
    flags: `-nilLwvcEFPGIhHopWqz -0123456789 --line-number --ignore-case --word-regexp --invert-match --count --cached
      --untracked --name-only --files-with-matches --fixed-strings --extended-regexp --perl-regexp --heading --break
      --color --full-name --show-function --and --or --not --all-match --no-color`,
    values: '-eABCm --context --max-depth --max-count',
  },
  'ls-files': {
    flags:
      '-cdmoistuvz --cached --deleted --modified --others --ignored --stage --exclude-standard --directory --full-name --eol --error-unmatch',
    values: '-x --exclude',
  },
  'ls-tree': { flags: '-rdtlz --name-only --long --full-tree --full-name --abbrev' },
  'cat-file': { flags: '-ptse' },
  'rev-parse': {
    flags:
      '-q --short --verify --quiet --abbrev-ref --symbolic-full-name --show-toplevel --show-prefix --git-dir --is-inside-work-tree --is-shallow-repository',
  },
  'merge-base': { flags: '-a --is-ancestor --fork-point' },
  'check-ignore': { flags: '-vqn' },
  'check-attr': { flags: '-a --all' },
  'count-objects': { flags: '-vH' },
  'name-rev': { flags: '--name-only --tags' },
  'show-branch': { flags: '-ar --all' },
  'for-each-ref': { values: '--format --sort --count' },
  'show-ref': { flags: '--heads --tags --head' },
  describe: { flags: '--tags --always --long --all --abbrev --contains --dirty', values: '--match' },
  branch: { flags: `-arvl --all --remotes --verbose --show-current ${LISTS}`, when: onlyLists },
  tag: { flags: `-ln -0123456789 ${LISTS}`, when: onlyLists },
  remote: { flags: '-v --verbose', when: (operands) => operands.length === 0 },
  'remote get-url': { operands: 'text' },
  'config --get': { operands: 'text' },
  // With a second operand it sets the key.
  config: {
    operands: 'text',
    flags: '--local',
    when: (operands) => /^[\w-]+\.[\w.-]+$/.test(operands.join(' ')),
  },
  'worktree list': {},
  'submodule status': {},
};
