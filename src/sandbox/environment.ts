import { runnersKeys } from '../model/registry.ts';
import type { Task } from '../task/task.ts';
import { withoutUrlSecrets } from '../workspace/git-config.ts';
import type { Plan } from './backend.ts';

const names = (...lists: string[]): RegExp => new RegExp(`^(${lists.join(' ').replaceAll(' ', '|')})$`);

/** Meaningful on any machine, and so also in a container. */
const PORTABLE = names(
  'TZ CI SOURCE_DATE_EPOCH NODE_ENV RUST_(BACKTRACE|MIN_STACK) GO(DEBUG|MAXPROCS) TERM COLORTERM (NO|FORCE)_COLOR',
  'GITHUB_(ACTIONS|WORKSPACE|REPOSITORY|SHA|REF|REF_NAME|HEAD_REF|BASE_REF|EVENT_NAME) RUNNER_(OS|ARCH)',
  'PYTHON(DONTWRITEBYTECODE|UNBUFFERED|HASHSEED|UTF8|IOENCODING|WARNINGS|DEVMODE) DJANGO_SETTINGS_MODULE TOXENV',
  'GO(PROXY|SUMDB|NOSUMDB|PRIVATE|NOPROXY|INSECURE) (npm_config|NPM_CONFIG)_(registry|REGISTRY) YARN_(NPM_)?REGISTRY(_SERVER)?',
  'PIP_((EXTRA_)?INDEX_URL|TRUSTED_HOST|DEFAULT_TIMEOUT|DISABLE_PIP_VERSION_CHECK|BREAK_SYSTEM_PACKAGES) UV_(DEFAULT_INDEX|INDEX_URL)',
  'COREPACK_(NPM_REGISTRY|ENABLE_\\w+|INTEGRITY_KEYS)',
);
/** Each names a file or folder of certificates, which the sandbox is given to read. */
export const CERTIFICATES = names(
  '(NIX_)?SSL_CERT_(FILE|DIR) NODE_EXTRA_CA_CERTS (REQUESTS|CURL)_CA_BUNDLE PIP_CERT (GIT_SSL|CARGO_HTTP)_CAINFO',
);
const OF_THIS_HOST = names(
  'PATH SHELL LANG LANGUAGE LC_[A-Z]+ USER LOGNAME (LD_|DYLD_)?LIBRARY_PATH CPATH PKG_CONFIG_PATH CC CXX (C|CXX|CPP|LD)FLAGS',
  'NODE_PATH NVM_DIR VOLTA_HOME PNPM_HOME COREPACK_HOME BUN_INSTALL DENO_DIR PLAYWRIGHT_BROWSERS_PATH CHROME_BIN',
  'VIRTUAL_ENV CONDA_PREFIX PYENV_(ROOT|VERSION) PYTHON(PATH|HOME) PIP_FIND_LINKS UV_(CACHE_DIR|PYTHON_INSTALL_DIR)',
  'GO(ROOT|PATH|MODCACHE|CACHE|FLAGS|TOOLCHAIN|EXPERIMENT|WORK) GO111MODULE CGO_ENABLED',
  'CARGO_(HOME|INCREMENTAL) RUSTUP_(HOME|TOOLCHAIN|AUTO_INSTALL) RUST(DOC)?FLAGS CMAKE_PREFIX_PATH',
  'JAVA_HOME(_\\w+)? M2_HOME MAVEN_HOME GRADLE_(USER_)?HOME SDKMAN_DIR ANDROID_HOME',
  'GEM_(HOME|PATH) RBENV_(ROOT|VERSION) DOTNET_ROOT ASDF_(DATA_)?DIR MISE_DATA_DIR',
);
const PROXIES = /^(https?|all|no)_proxy$/i;
/** The CI job's secrets and controls, which not even `passEnv` lets in. */
const NEVER = names(
  'INPUT_.* ACTIONS_(RUNTIME|ID)_TOKEN.* GITHUB_(ENV|PATH|OUTPUT|STATE|STEP_SUMMARY) NODE_TEST_CONTEXT',
);
/** No test needs these, so they are not listed as withheld. */
const UNREMARKABLE = names('_ PWD OLDPWD SHLVL SHELL HOME TMPDIR LS_COLORS HOSTNAME npm_\\w+ XDG_\\w+');

/** For the model's commands. Tests do not get them, since some test what they change. */
const OF_AN_AGENT = { GEMINI_CLI: '1', TERM: 'dumb', PAGER: 'cat', GIT_PAGER: 'cat', GIT_EDITOR: 'true' };

export const agentVariables = ({ env }: Task): Record<string, string> => ({ ...OF_AN_AGENT, ...env });

const UNATTENDED = { AGENT_RUN: '1', GIT_TERMINAL_PROMPT: '0' };

type Context = Pick<Plan, 'task' | 'env' | 'hosting'>;

/** The variables of a sandbox's commands. `own` holds those that the back end decides, such as HOME. */
export function sandboxVariables(
  { task, env: host, hosting }: Context,
  { network, own }: { network: boolean; own: Record<string, string> },
): Record<string, string> {
  const allowed = [PORTABLE];
  if (typeof task.sandbox === 'string') allowed.push(OF_THIS_HOST, CERTIFICATES);
  if (network) allowed.push(PROXIES);
  const inherited: Record<string, string> = {};
  const passed: Record<string, string> = {};
  for (const [name, value] of Object.entries(host)) {
    if (value === undefined || isRunnersOwn(name, task)) continue;
    if (task.passEnv.includes(name)) passed[name] = value;
    else if (allowed.some((pattern) => pattern.test(name))) inherited[name] = withoutUrlSecrets(value);
  }
  const ofLanguages = Object.fromEntries(hosting.flatMap((each) => Object.entries(each.variables?.(network) ?? {})));
  return { ...inherited, ...UNATTENDED, ...ofLanguages, ...own, ...passed, ...task.env };
}

/** The host's variables that commands do not get, and that `passEnv` would let in. */
export function withheldVariables(context: Context): string[] {
  const { task, env: host } = context;
  const given = sandboxVariables(context, { network: task.network, own: {} });
  const isWithheld = (name: string): boolean =>
    !(name in given) && !isRunnersOwn(name, task) && !UNREMARKABLE.test(name);
  return Object.keys(host)
    .filter((name) => host[name] !== undefined && isWithheld(name))
    .sort();
}

function isRunnersOwn(name: string, task: Task): boolean {
  return NEVER.test(name) || runnersKeys(task).includes(name);
}
