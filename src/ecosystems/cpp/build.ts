import { type Build, isEdit, markedBy } from '../build.ts';

const SOURCE = /\.([ch](c|h|pp|xx)?|inl|[it]pp)$/;

/** Tests run in CMake's folder, so only the objects are kept. The compiler has listed the headers of each, but no data that it embeds. */
export const build: Build = {
  folders: markedBy(/CMakeFiles\/[^/]+\.dir\/|\.ninja_log$/),
  products: /^(CMakeFiles\/[^/]+\.dir\/|\.ninja_(log|deps)$)/,
  outdate: (changes) =>
    changes.every((change) => isEdit(change) && SOURCE.test(change.path))
      ? undefined
      : "find . -path './CMakeFiles/*.dir/*.o' -delete",
};
