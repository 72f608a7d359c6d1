import { type Build, isEdit, markedBy } from '../build.ts';

/** Tests run in CMake's folder, so only the objects are kept. The compiler has listed the headers of each. */
export const build: Build = {
  folders: markedBy(/CMakeFiles\/[^/]+\.dir\/|\.ninja_log$/),
  products: /^(CMakeFiles\/[^/]+\.dir\/|\.ninja_(log|deps)$)/,
  outdate: (changes) => (changes.every(isEdit) ? undefined : "find . -path './CMakeFiles/*.dir/*.o' -delete"),
};
