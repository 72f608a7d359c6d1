import type { Build } from '../build.ts';

const BUILD_INFO = /\.tsbuildinfo$/;

/** TypeScript goes by content, but trusts that what it once emitted is still there. That may be a test's work too. */
export const build: Build = {
  folders: (written) =>
    written.some((path) => BUILD_INFO.test(path)) && !written.some((path) => /\.[cm]?[jt]sx?$/.test(path)) ? ['.'] : [],
  products: BUILD_INFO,
};
