import { existsSync, readFileSync } from 'node:fs';
import { execa } from 'execa';
import type { Environment } from '../task/task.ts';
import { bubblewrapCommand } from './bubblewrap-command.ts';
import { quote } from './quote.ts';
import { SYSTEM_PATH } from './system-path.ts';
import { systemFolders } from './system-mounts.ts';

const STEP_LIMIT_MS = 180_000;
const APPARMOR_SWITCH = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';
const WAYS_OUT =
  'Or use `sandbox: { image: ... }` with Docker or Podman, or `--sandbox none` to run commands without isolation.';

/** For each package manager, the commands that install bubblewrap. */
const INSTALLERS: Record<string, string> = {
  'apt-get': `export DEBIAN_FRONTEND=noninteractive; apt-get -o DPkg::Lock::Timeout=60 install -y bubblewrap || { apt-get update && apt-get install -y bubblewrap; }`,
  dnf: 'dnf install -y bubblewrap',
  zypper: 'zypper --non-interactive install bubblewrap',
  pacman: 'pacman -S --noconfirm --needed bubblewrap',
  apk: 'apk add bubblewrap bash',
};

/** Lets bubblewrap, and what it starts, use user namespaces. The restriction stays on for other programs. */
const APPARMOR_PROFILE = `abi <abi/4.0>,
include <tunables/global>
profile agent-run-bwrap /usr/bin/bwrap flags=(unconfined) {
  userns,
}
`;
const PROFILE_FILE = '/etc/apparmor.d/agent-run-bwrap';
/** Ubuntu has its own from 25.04. Two profiles for one program would conflict, and neither would apply. */
const UBUNTU_PROFILE_FILE = '/etc/apparmor.d/bwrap-userns-restrict';

type Fault = { kind: 'platform' | 'missing' } | { kind: 'apparmor' | 'refused'; message: string };

/** Why bubblewrap cannot start here, with the cure; undefined when it can. */
export async function sandboxProblem(env: Environment): Promise<string | undefined> {
  const fault = await findFault(env);
  switch (fault?.kind) {
    case undefined:
      return undefined;
    case 'platform':
      return `The bubblewrap sandbox needs Linux. ${WAYS_OUT.replace('Or use', 'Use')}`;
    case 'missing':
      return `The sandbox needs bubblewrap (bwrap), which is not installed. Run \`agent-run doctor --install\`. ${WAYS_OUT}`;
    case 'apparmor':
      return `AppArmor keeps bubblewrap from making a user namespace (${fault.message}). Run \`agent-run doctor --install\`, which loads a profile for bubblewrap alone. ${WAYS_OUT}`;
    case 'refused':
      return `The bubblewrap sandbox cannot start here (${fault.message}). It needs user namespaces: on a host, set the sysctl user.max_user_namespaces above 0 (and kernel.unprivileged_userns_clone to 1, where it exists); a Docker container needs \`--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined\`. \`agent-run doctor\` checks again. ${WAYS_OUT}`;
  }
}

/** Installs bubblewrap and its AppArmor profile where they are needed. Rejects when the sandbox still cannot start. */
export async function installSandbox(env: Environment, log: (line: string) => void): Promise<void> {
  let fault = await findFault(env);
  if (fault?.kind === 'missing') {
    const manager = Object.keys(INSTALLERS).find((name) => findCommand(name, env));
    if (!manager) throw new Error('No known package manager was found. Install the package "bubblewrap" yourself.');
    await asRoot(INSTALLERS[manager]!, env, log);
    fault = await findFault(env);
  }
  if (fault?.kind === 'apparmor') {
    const ours = `printf %s ${quote(APPARMOR_PROFILE)} >${PROFILE_FILE} && apparmor_parser -r ${PROFILE_FILE}`;
    await asRoot(existsSync(UBUNTU_PROFILE_FILE) ? `apparmor_parser -r ${UBUNTU_PROFILE_FILE}` : ours, env, log);
  }
  const problem = fault && (await sandboxProblem(env));
  if (problem) throw new Error(problem);
}

export function findCommand(name: string, { PATH = '' }: Environment): string | undefined {
  const candidates = PATH.split(':').filter((folder) => folder.startsWith('/'));
  return candidates.map((folder) => `${folder}/${name}`).find((file) => existsSync(file));
}

async function findFault(env: Environment): Promise<Fault | undefined> {
  if (process.platform !== 'linux') return { kind: 'platform' };
  const bwrap = findCommand('bwrap', env);
  if (!bwrap) return { kind: 'missing' };
  const args = [...bubblewrapCommand(systemFolders(), false).slice(1), 'bash', '--norc', '-c', ':'];
  const options = { env: { PATH: SYSTEM_PATH }, extendEnv: false, timeout: 10_000, reject: false };
  const { failed, stderr, exitCode } = await execa(bwrap, args, options);
  if (!failed) return undefined;
  const isRestricted = existsSync(APPARMOR_SWITCH) && readFileSync(APPARMOR_SWITCH, 'utf8').trim() === '1';
  const kind = isRestricted || /RTM_NEWADDR/.test(stderr) ? 'apparmor' : 'refused';
  return { kind, message: stderr.trim() || `exit code ${exitCode}` };
}

async function asRoot(script: string, env: Environment, log: (line: string) => void): Promise<void> {
  const needed = Object.entries(env).filter(([name]) => /^(PATH|TERM|LANG|\w+_proxy)$/i.test(name));
  // sudo drops the proxies, and the one of Ubuntu 26.04 keeps only variables that are named.
  const proxies = needed.map(([name]) => name).filter((name) => /_proxy$/i.test(name));
  const keeping = proxies.length > 0 ? [`--preserve-env=${proxies.join(',')}`] : [];
  // Without a terminal, nobody could answer sudo's question.
  const sudo = process.getuid?.() === 0 ? [] : ['sudo', ...keeping, ...(process.stdin.isTTY ? [] : ['-n'])];
  const [file, ...args] = [...sudo, '/bin/sh', '-c', script];
  log(`Running as root: ${script}`);
  const { failed, timedOut, all, originalMessage } = await execa(file, args, {
    env: Object.fromEntries(needed),
    extendEnv: false,
    stdin: 'ignore',
    all: true,
    timeout: STEP_LIMIT_MS,
    reject: false,
  });
  if (!failed) return;
  const cause = timedOut ? 'It took too long.' : all?.trim().slice(-1000) || originalMessage;
  throw new Error(`Could not set the sandbox up. ${cause}\nRun this as root: ${script}`);
}
