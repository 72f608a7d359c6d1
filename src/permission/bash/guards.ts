// What no mode and no rule allows. Each guard looks at one part of a line.
import { asHome } from '../paths.ts';
import { likelyFiles, pathsOf } from './files.ts';
import { literal, type Part, programOf, textsOf, type Word } from './line.ts';
import { hasOption, resembles } from './prefix.ts';
import { onlyReads } from './read-only.ts';
import { innerCommands, SHELLS, withoutVersion } from './wrappers.ts';

const commands = (list: string): string[][] => list.split(/,\s*/).map((command) => command.split(' '));

const ESCALATING = commands('sudo, sudoedit, su, doas, pkexec, runuser, run0, gosu, nsenter, setcap, visudo');
const PUSHING = commands(`git push, git send-pack, git http-push, git subtree push, git lfs push, git svn dcommit,
  hg push, svn commit, jj git push, gh pr create, gh pr merge, gh repo sync`);
const PUBLISHING = commands(`npm publish, npm unpublish, npm deprecate, pnpm publish, yarn publish, yarn npm publish,
  bun publish, deno publish, jsr publish, lerna publish, changeset publish, semantic-release, vsce publish, cargo publish,
  cargo yank, twine upload, poetry publish, uv publish, flit publish, hatch publish, pdm publish, maturin publish,
  gem push, gem yank, dotnet nuget push, nuget push, mix hex.publish, dart pub publish, flutter pub publish,
  pod trunk push, helm push, docker push, docker image push, docker compose push, docker buildx build --push,
  docker build --push, podman push, buildah push, goreleaser release, gh release create, gh release upload`);
/** Build tools take several goals in any order. */
const PUBLISHING_GOALS: [program: RegExp, goal: RegExp][] = [
  [/^mvnw?$/, /^(deploy(:.*)?|release:perform)$/],
  [/^(gradlew?|sbt)$/, /(^|:)(publish(?!.*Local)\w*|uploadArchives)$/],
  [/^yarn$/, /^publish$/],
  [/^(python|setup\.py)$/, /^upload$/],
];

const VITAL = /^(~|\/|\/(bin|boot|dev|etc|home|lib|lib64|opt|sbin|usr|var|Users))$/;
const DEVICE = /^\/dev\/(?!(null|zero|full|stdin|stdout|stderr|tty|shm)$|(fd|shm|tcp|udp)\/)/;
const FORMATTERS = /^(mkfs(\..+)?|mke2fs|mkswap|wipefs|blkdiscard|fdisk|sfdisk|sgdisk|parted)$/;
const DOWNLOADERS = ['curl', 'wget', 'fetch', 'http', 'https', 'aria2c', 'nc', 'ncat'];
const INTERPRETERS = ['python', 'node', 'perl', 'ruby', 'php'];

const GUARDS: [what: string, applies: (part: Part) => boolean][] = [
  ['gaining privileges', (part) => isOneOf(part, ESCALATING) || setsUserId(part)],
  ['pushing', (part) => isOneOf(part, PUSHING)],
  ['publishing', (part) => isOneOf(part, PUBLISHING) || hasPublishingGoal(part)],
  ['wiping the root, a system folder or the home folder', wipes],
  ['writing to a device', writesToDevice],
  ['running a download as a script', runsDownload],
];

/** What the part would do that is never allowed, if anything. */
export function guardAgainst(part: Part, isSecret: (file: string) => boolean): string | undefined {
  // The arguments of `grep -o /dev/sda notes` are no threat. Its redirections may be.
  const acting = onlyReads(part.words) ? { ...part, words: [] } : part;
  const guarded = GUARDS.find(([, applies]) => applies(acting));
  if (guarded) return guarded[0];
  // A glob is also tried with its stars matching nothing, as `.env*` would.
  const namesSecret = (word: Word): boolean =>
    pathsOf(part, word).some((file) => isSecret(file) || (word.kind === 'glob' && isSecret(file.replaceAll('*', ''))));
  const secret = [...likelyFiles(part.words), ...part.reads, ...part.writes].find(namesSecret);
  return secret && `using the credential file ${secret.text}`;
}

function isOneOf({ words }: Part, prefixes: string[][]): boolean {
  const program = programOf(words);
  return prefixes.some((prefix) => prefix[0] === program && resembles(words, prefix) === 'yes');
}

const operandsOf = ({ words }: Part): Word[] => words.slice(1).filter(({ text }) => !text.startsWith('-'));

function setsUserId(part: Part): boolean {
  return programOf(part.words) === 'chmod' && /[+=][rwxXt]*s|^0?[2-7][0-7]{3}$/.test(operandsOf(part)[0]?.text ?? '');
}

function hasPublishingGoal(part: Part): boolean {
  const program = withoutVersion(programOf(part.words));
  const goals = textsOf(operandsOf(part));
  if (program === 'python' && goals[0] !== 'setup.py') return false;
  if (program === 'yarn' && !goals[0]?.startsWith('workspace')) return false;
  return PUBLISHING_GOALS.some(([name, goal]) => name.test(program) && goals.some((text) => goal.test(text)));
}

function wipes(part: Part): boolean {
  const isVital = (word: Word): boolean =>
    pathsOf(part, word).some((file) => VITAL.test(asHome(file.replace(/\/(\.?\*+|\.\[[!^]\.\]\*)$/, '') || '/')));
  return wiped(part).some(isVital);
}

function wiped(part: Part): Word[] {
  const { words } = part;
  const operands = operandsOf(part);
  const has = (...options: string[]): boolean => options.some((option) => hasOption(words, option));
  switch (programOf(words)) {
    case 'rm':
    case 'rimraf':
    case 'shred':
      return operands;
    case 'chmod':
    case 'chown':
    case 'chgrp':
      return has('-R', '--recursive') ? operands : [];
    case 'mv':
      return operands.slice(0, -1);
    case 'rsync':
      return has('--delete') ? operands.slice(-1) : [];
    case 'find': {
      const removes =
        has('-delete') || innerCommands(words).some(({ runs }) => Array.isArray(runs) && programOf(runs) === 'rm');
      const firstTest = words.findIndex(({ text }) => /^(-\w\w|[(!])/.test(text));
      const roots = words.slice(1, firstTest);
      return removes ? (roots.length > 0 ? roots : [literal('.')]) : [];
    }
    default:
      return [];
  }
}

function writesToDevice(part: Part): boolean {
  const program = programOf(part.words);
  if (FORMATTERS.test(program)) return true;
  const operands = operandsOf(part);
  const targets = [...part.writes];
  if (['tee', 'shred', 'truncate', 'rm', 'badblocks', 'hdparm'].includes(program)) targets.push(...operands);
  if (['cp', 'mv', 'install', 'rsync'].includes(program)) targets.push(...operands.slice(-1));
  part.words.forEach((word, index) => {
    if (/^(of|--output)=/.test(word.text)) targets.push({ ...word, text: word.text.replace(/^.*?=/, '') });
    if (/^(-[oO]|--output)$/.test(part.words[index - 1]?.text ?? '')) targets.push(word);
  });
  return targets.some((word) => pathsOf(part, word).some((file) => DEVICE.test(file)));
}

function runsDownload(part: Part): boolean {
  const downloads = (parts: Part[]): boolean => parts.some(({ words }) => DOWNLOADERS.includes(programOf(words)));
  const isPiped = downloads(part.piped);
  if (!isPiped && !downloads(part.substituted)) return false;
  const program = withoutVersion(programOf(part.words));
  const [first] = operandsOf(part);
  if (part.words[0]?.kind === 'unknown') return !isPiped;
  if ([...SHELLS, 'eval'].includes(program)) {
    return innerCommands(part.words).some(
      ({ runs }) => runs === 'stdin' || ('script' in runs && runs.script.kind === 'unknown'),
    );
  }
  if (![...INTERPRETERS, 'source', '.'].includes(program)) return false;
  // `curl … | python -m json.tool` reads data. With no program of its own, an interpreter runs its input.
  const readsInput = !first || part.words[1]?.text === '-' || first.text === '/dev/stdin';
  return isPiped ? readsInput : /^([$<]\(|`)/.test(first?.text ?? '');
}
