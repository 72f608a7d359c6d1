import { join } from 'node:path';
import type { Mount } from '../workspace/copier.ts';
import { quote } from './quote.ts';

const ISOLATION = ['--unshare-all', '--unshare-user', '--cap-drop', 'ALL', '--new-session', '--die-with-parent'];

/** The command that runs what follows it as the first process of a sandbox. Overlays need bubblewrap 0.11. */
export function bubblewrapCommand(mounts: readonly Mount[], network: boolean): string[] {
  // A mount hides what was mounted below its path before, so outer ones go first.
  const ordered = mounts.toSorted((a, b) => a.path.split('/').length - b.path.split('/').length);
  return [
    ...['bwrap', ...ISOLATION, ...(network ? ['--share-net'] : []), '--as-pid-1'],
    ...['--proc', '/proc', '--dev', '/dev', '--dir', '/var/tmp', ...ordered.flatMap(mountArguments), '--chdir', '/'],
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
  const top = upper ? ['--overlay', upper.folder, upper.work, path] : ['--tmp-overlay', path];
  return [...layers.flatMap((layer) => ['--overlay-src', layer]), ...top];
}

/** The same sandbox with an older bubblewrap: an outer namespace mounts the overlays in `staging`, an empty folder. */
export function stagedBubblewrapCommand(
  mounts: readonly Mount[],
  network: boolean,
  { staging, uid, gid }: { staging: string; uid: number; gid: number },
): string[] {
  const steps = [quote('mount', '-t', 'tmpfs', 'tmpfs', staging), quote('cd', staging)];
  const staged = mounts.map((mount, index): Mount => {
    if (mount.kind !== 'overlay') return mount;
    // Mount options cannot hold every character that a path can, so they name links.
    const [upper, work, merged] = [`upper-${index}`, `work-${index}`, `merged-${index}`];
    const layers = mount.layers.map((_, depth) => `layer-${index}-${depth}`);
    const targets = [...mount.layers, ...(mount.upper ? [mount.upper.folder, mount.upper.work] : [])];
    const options = `userxattr,lowerdir=${layers.toReversed().join(':')},upperdir=${upper},workdir=${work}`;
    steps.push(
      quote('mkdir', merged, ...(mount.upper ? [] : [upper, work])),
      ...targets.map((target, at) => quote('ln', '-s', target, [...layers, upper, work][at]!)),
      quote('mount', '-t', 'overlay', '-o', options, 'overlay', merged),
    );
    return { kind: 'writable', path: mount.path, source: join(staging, merged) };
  });
  const script = [...steps, 'exec "$@"'].join(' && ');
  const identity = ['--uid', String(uid), '--gid', String(gid)];
  return ['unshare', '-Urm', '/bin/sh', '-c', script, 'sh', ...bubblewrapCommand(staged, network), ...identity];
}
