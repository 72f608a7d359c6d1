import type { Build } from '../build.ts';

/** Go's cache goes by content, and knows every input but the C files that cgo takes from other folders. */
export const build: Build = {
  folders: (_, sources) => (sources.endingWith('go.mod').length > 0 ? [sources.workdir] : []),
  caches: 'go clean -testcache && go env GOCACHE',
  async outdate(changes, sources) {
    const isOnlyGo = changes.every(({ path }) => /(\.go|go\.(mod|sum))$/.test(path));
    const usesCgo = async (): Promise<boolean> =>
      Boolean(await sources.tree.git(['grep', '--untracked', '-l', '^import "C"', '--', '*.go']));
    // A task for another language of the repository may well have no Go.
    return !isOnlyGo && (await usesCgo()) ? '! command -v go || go clean -cache' : '';
  },
};
