import { type Build, isEdit, markedBy } from '../build.ts';

const HASH = '?'.repeat(16);
/** As Cargo lays them out now, and as older releases do. */
const fingerprintsOf = (name: string): string => `{build/${name}/${HASH}/fingerprint,.fingerprint/${name}-${HASH}}`;

export const build: Build = {
  folders: markedBy(/\.cargo-lock$/),
  products: /^(deps|build|incremental|\.fingerprint)\//,
  // A build script or a macro may read files that it does not declare. So the project's own scripts always run again,
  // and its own crates are rebuilt for any change but an edit of Rust code. Its dependencies never are.
  async outdate(changes, sources) {
    const isVendored = (path: string): boolean => sources.has(path.replace(/Cargo\.toml$/, '.cargo-checksum.json'));
    const own = sources.endingWith('Cargo.toml').filter((path) => !isVendored(path));
    const manifests = await Promise.all(own.map((path) => sources.text(path)));
    const names = manifests.flatMap((text) => text.match(/(?<=^\s*name\s*=\s*["'])[\w-]+/gm) ?? []);
    const stale = changes.every((change) => isEdit(change) && change.path.endsWith('.rs')) ? 'run-build-script-*' : '*';
    return `rm -f ${[...new Set(names)].map((name) => `${fingerprintsOf(name)}/${stale}`).join(' ')}`;
  },
};
