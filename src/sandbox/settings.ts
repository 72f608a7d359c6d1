import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../task/task.ts';
import { scrubGitConfig, withoutUrlSecrets } from '../workspace/git-config.ts';
import type { Mask } from '../workspace/mask.ts';
import { realPath } from '../workspace/paths.ts';

const SECRET_NAME = /auth|token|passw|passphrase|secret|key|credential|username|email|otp|header/i;

/** The settings of package managers and git, by their place in a home folder. */
const SETTINGS: Record<string, (text: string) => string> = {
  '.npmrc': scrubLines,
  '.yarnrc': scrubLines,
  '.yarnrc.yml': scrubLines,
  '.config/pnpm/rc': scrubLines,
  '.config/pnpm/config.yaml': scrubLines,
  '.config/pip/pip.conf': scrubLines,
  '.pip/pip.conf': scrubLines,
  '.config/uv/uv.toml': scrubLines,
  '.config/go/env': scrubLines,
  '.cargo/config.toml': scrubToml,
  '.cargo/config': scrubToml,
  '.config/mise/config.toml': scrubToml,
  '.tool-versions': scrubLines,
  '.m2/settings.xml': scrubXml,
  '.m2/toolchains.xml': scrubXml,
  '.gitconfig': scrubGitConfig,
};

const SYSTEM_SETTINGS: typeof SETTINGS = {
  'etc/gitconfig': scrubGitConfig,
  'etc/pip.conf': scrubLines,
  'etc/maven/settings.xml': scrubXml,
};

/** By their place in an installation, such as /usr/local or one of nvm's versions. */
const INSTALLED_SETTINGS: typeof SETTINGS = {
  'etc/npmrc': scrubLines,
  'pip.conf': scrubLines,
  'conf/settings.xml': scrubXml,
};

/** The files of a sandbox's home folder: the user's registries, mirrors and versions, without their tokens. */
export function homeSettings(home: string | undefined, env: Environment): Mask {
  const moved: Environment = { '.npmrc': env.NPM_CONFIG_USERCONFIG, '.config/pip/pip.conf': env.PIP_CONFIG_FILE };
  return scrubbed(SETTINGS, (path) => moved[path] || (home && join(home, path)));
}

/** The certificate files that such settings name. */
export function certificatesIn(settings: Mask): string[] {
  const text = [...settings.values()].join('\n');
  return [...text.matchAll(/^\s*(?:cafile|cert|cainfo|httpsCaFilePath)[\s=:"']+(\/[^"'\r\n]*)/gm)].map(([, file]) =>
    file!.trim(),
  );
}

/** The same for the settings of the machine and of these installations, by their real paths. */
export function systemSettings(installations: readonly string[]): Mask {
  const below = (prefix: string, table: typeof SETTINGS): [string, (text: string) => string][] =>
    Object.entries(table).map(([path, scrub]) => [join(prefix, path), scrub]);
  const installed = ['/', '/usr', '/usr/local', ...installations].flatMap((each) => below(each, INSTALLED_SETTINGS));
  const present = [...below('/', SYSTEM_SETTINGS), ...installed].filter(([file]) => existsSync(file));
  const mask = scrubbed(Object.fromEntries(present.map(([file, scrub]) => [realPath(file), scrub])), (file) => file);
  // Each costs a mount, so those with nothing to hide are left out.
  const differs = ([file, text]: [string, unknown]): boolean =>
    readFileSync(file, 'utf8').replace(/\s/g, '') !== String(text).replace(/\s/g, '');
  return new Map([...mask].filter(differs));
}

function scrubbed(settings: typeof SETTINGS, locate: (path: string) => string | undefined): Mask {
  const mask: Mask = new Map();
  for (const [path, scrub] of Object.entries(settings)) {
    const file = locate(path);
    try {
      if (file) mask.set(path, withoutUrlSecrets(scrub(readFileSync(file, 'utf8'))));
    } catch {
      // Most machines have few of these.
    }
  }
  return mask;
}

/** Drops comments, and each setting that mentions a secret, with the deeper lines that continue it. */
function scrubLines(text: string): string {
  let droppedAt = Infinity;
  const kept = text.split('\n').filter((line) => {
    const depth = line.search(/\S/);
    if (depth > droppedAt) return false;
    const isSecret =
      SECRET_NAME.test(line.replace(/\w+:\/\/[^\s"']*|^@[\w.-]+:registry/g, '')) && !/^\s*\[.*\]\s*$/.test(line);
    droppedAt = isSecret ? depth : Infinity;
    return !isSecret && !/^\s*[#;]/.test(line) && /[=:[\]]|\S\s+\S|^\s/.test(line);
  });
  return `${kept.map((line) => line.replace(/\s+#.*/, '')).join('\n')}\n`;
}

/** An `[env]` table holds variables of any name, which is what the sandbox's allowlist is there to keep out. */
function scrubToml(text: string): string {
  const tables = text.split(/^(?=[ \t]*\[)/m);
  return scrubLines(tables.filter((table) => !/^\s*\[env\b/.test(table)).join(''));
}

function scrubXml(text: string): string {
  const elements = new RegExp(`<(servers|[\\w.-]*(?:${SECRET_NAME.source})[\\w.-]*)(?:\\s[^>]*)?>.*?</\\1\\s*>`, 'gis');
  return text.replace(/<!--.*?-->/gs, '').replace(elements, '');
}
