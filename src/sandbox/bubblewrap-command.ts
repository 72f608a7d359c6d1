import { join } from 'node:path';
import type { Mount } from '../workspace/copier.ts';
import { lineage } from '../workspace/paths.ts';

const ISOLATION = ['--unshare-all', '--unshare-user', '--cap-drop', 'ALL', '--new-session', '--die-with-parent'];

/** The command that runs what follows it as the first process of a sandbox. Overlays need bubblewrap 0.11. */
export function bubblewrapCommand(mounts: readonly Mount[], network: boolean): string[] {
  // A mount hides what was mounted below its path before, so outer ones go first.
  const ordered = mounts.toSorted((a, b) => lineage(a.path).length - lineage(b.path).length);
  return [
    ...['bwrap', ...ISOLATION, ...(network ? ['--share-net'] : []), '--as-pid-1'],
    ...ordered.filter(({ path }) => path === '/').flatMap(mountArguments),
    ...['--proc', '/proc', '--dev', '/dev'],
    ...[...ordered.filter(({ path }) => path !== '/').flatMap(mountArguments), '--chdir', '/'],
  ];
}

function mountArguments(mount: Mount): string[] {
  if (mount.kind === 'empty') return ['--tmpfs', mount.path];
  if (mount.kind !== 'overlay') {
    const flag = { 'read-only': '--ro-bind', writable: '--bind', link: '--symlink' }[mount.kind];
    // Other binds forbid devices, and reading the covered file would fail.
    return [mount.source === '/dev/null' ? '--dev-bind' : flag, mount.source, mount.path];
  }
  const { layers, upper, path } = mount;
  return [...layers.flatMap((layer) => ['--overlay-src', layer]), '--overlay', upper.folder, upper.work, path];
}

/**
 * The same sandbox, for any bubblewrap: an outer one, which isolates nothing, mounts the overlays in `staging`. That
 * one is bubblewrap and not `unshare` because AppArmor grants user namespaces program by program.
 */
export function stagedBubblewrapCommand(
  mounts: readonly Mount[],
  network: boolean,
  { staging, uid, gid }: { staging: string; uid: number; gid: number },
): string[] {
  const outer = ['--unshare-user', '--uid', '0', '--gid', '0', '--cap-add', 'ALL', '--die-with-parent'];
  outer.push('--dev-bind', '/', '/', '--tmpfs', staging, '--chdir', staging);
  const steps: string[] = [];
  const staged = mounts.map((mount, index): Mount => {
    if (mount.kind !== 'overlay') return mount;
    // Mount options cannot hold every character that a path can, so they name links, or new folders.
    const place = (role: string, target?: string): string => {
      outer.push(...(target ? ['--symlink', target] : ['--dir']), join(staging, `${index}-${role}`));
      return `${index}-${role}`;
    };
    const lower = mount.layers.map((layer, depth) => place(`layer-${depth}`, layer)).reverse();
    const [upper, work, merged] = [
      place('upper', mount.upper.folder),
      place('work', mount.upper.work),
      place('merged'),
    ];
    const options = `userxattr,volatile,lowerdir=${lower.join(':')},upperdir=${upper},workdir=${work}`;
    steps.push(`mount -n -t overlay -o ${options} overlay ${merged}`);
    return { kind: 'writable', path: mount.path, source: join(staging, merged) };
  });
  const script = [...steps, 'exec "$@"'].join(' && ');
  const identity = ['--uid', String(uid), '--gid', String(gid)];
  return ['bwrap', ...outer, '/bin/sh', '-c', script, 'sh', ...bubblewrapCommand(staged, network), ...identity];
}
