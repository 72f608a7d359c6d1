import { existsSync, readlinkSync } from 'node:fs';
import type { Mount } from '../workspace/copier.ts';
import { isWithin, realPath } from '../workspace/paths.ts';
import { entriesOf, statsOf } from '../workspace/walk.ts';

const SYSTEM = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc'],
  ...['/nix/store', '/run/current-system', '/opt/google', '/opt/microsoft'],
  // Runtimes size their thread pools and heaps by these.
  ...['/sys/devices/system/cpu', '/sys/fs/cgroup'],
];
/** Folders below /etc that mix public files with secret ones. */
const MIXED = ['/etc', '/etc/ssh', '/etc/ssl', '/etc/pki/tls', '/etc/apt'];
const READABLE_YET_SECRET = ['/etc/environment', '/etc/apt/auth.conf', '/etc/apt/auth.conf.d'];

export function isSystemPath(path: string): boolean {
  return SYSTEM.some((folder) => isWithin(folder, path));
}

export function systemMounts(): Mount[] {
  const mounts = SYSTEM.filter((path) => existsSync(path)).map((path): Mount => {
    if (statsOf(path)?.isSymbolicLink()) return { kind: 'link', path, source: readlinkSync(path) };
    return { kind: 'read-only', path, source: path };
  });
  const resolver = realPath('/etc/resolv.conf');
  if (!isSystemPath(resolver)) mounts.push({ kind: 'read-only', path: resolver, source: resolver });
  return mounts;
}

/** The system's secrets that the user may read. For root, who owns them all, file modes are no protection. */
export function systemSecrets(): string[] {
  const paths =
    process.getuid?.() === 0 ? MIXED.flatMap((dir) => entriesOf(dir).map(({ name }) => `${dir}/${name}`)) : [];
  return [...paths.filter((path) => ((statsOf(path)?.mode ?? 0o4) & 0o4) === 0), ...READABLE_YET_SECRET];
}

/** Mounts that cover those of the host's `paths` that would show through one of `shown`. */
export function covers(paths: readonly string[], shown: readonly string[]): Mount[] {
  return [...new Set(paths)].flatMap((path): Mount[] => {
    const stats = statsOf(path);
    if (!stats || stats.isSymbolicLink() || !shown.some((folder) => isWithin(folder, path))) return [];
    return [stats.isDirectory() ? { kind: 'empty', path } : { kind: 'read-only', path, source: '/dev/null' }];
  });
}
