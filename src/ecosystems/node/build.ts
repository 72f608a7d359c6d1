import { posix } from 'node:path';
import type { Build } from '../build.ts';

const BUILD_INFO = /\.tsbuildinfo$/;
const SCRIPT = /\.[cm]?[jt]sx?$/;

export const build: Build = {
  // TypeScript trusts that what it once emitted is still there, and scripts are never kept.
  folders(written) {
    const infos = written.some((path) => SCRIPT.test(path)) ? [] : written.filter((path) => BUILD_INFO.test(path));
    return infos.map((path) => posix.dirname(path));
  },
  products: BUILD_INFO,
  // `tsc -b` looks only at the times of the files that are included. With older build info, it compares all by content.
  outdate: (changes) =>
    changes.length > 0 ? "find . -maxdepth 1 -name '*.tsbuildinfo' -exec touch -t 197001020000 {} +" : undefined,
};
