import type { Build } from '../build.ts';

const BUILD_INFO = /\.tsbuildinfo$/;

/** TypeScript trusts that what it once emitted is still there. Scripts are never kept, so its build info is only if it wrote none. */
export const build: Build = {
  folders: (written) =>
    written.some((path) => BUILD_INFO.test(path)) && !written.some((path) => /\.[cm]?[jt]sx?$/.test(path)) ? ['.'] : [],
  products: BUILD_INFO,
};
