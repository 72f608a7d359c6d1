/** The settings that git needs to read a repository and to commit in it. No token is ever kept in one. */
const KEPT: Record<string, RegExp> = {
  core: /^(?!askpass|sshcommand|gitproxy|fsmonitor|hookspath|editor|pager|alternaterefs)/,
  extensions: /./,
  index: /./,
  init: /^defaultbranch$/,
  user: /^(name|email)$/,
  remote: /^(url|fetch|promisor|partialclonefilter)$/,
  branch: /^(remote|merge)$/,
  submodule: /^(url|active)$/,
};

/** Takes the user, the password and the query out of every URL in the text. */
export function withoutUrlSecrets(text: string): string {
  return text.replace(/(:\/\/)[^\s/"'<>]*@/g, '$1').replace(/(:\/\/[^\s?"'<>]*)\?[^\s"'<>]*/g, '$1');
}

/** A git configuration with only the known, harmless settings. A line that is not understood is dropped. */
export function scrubGitConfig(text: string): string {
  const kept: string[] = [];
  let keys: RegExp | undefined;
  for (const line of text.replace(/^\ufeff|\\\r?\n/g, '').split(/\r?\n/)) {
    const [, header, section = '', rest = ''] = /^\s*(\[([\w-]*)(?:"(?:[^"\\]|\\.)*"|[^\]"])*\]?)?\s*(.*)/s.exec(line)!;
    if (header) {
      keys = Object.hasOwn(KEPT, section.toLowerCase()) ? KEPT[section.toLowerCase()] : undefined;
      if (keys) kept.push(header);
    }
    const [setting, key] = /^([a-z][\w-]*)(?:"(?:[^"\\]|\\.)*"|[^#;"])*/i.exec(rest) ?? [];
    if (key && keys?.test(key.toLowerCase())) kept.push(`\t${setting?.trimEnd()}`);
  }
  return withoutUrlSecrets(kept.map((line) => `${line}\n`).join(''));
}
