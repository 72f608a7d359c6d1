import { dirname, join } from 'node:path';
import type { Hosting } from '../../sandbox/hosting.ts';
import { textIn } from '../../workspace/walk.ts';

export const hosting: Hosting = {
  refuse(path, { from, to }) {
    if (!/(^|\/)CMakeCache\.txt$/.test(path)) return;
    if (!textIn(join(to, path)).includes(`CMAKE_HOME_DIRECTORY:INTERNAL=${from}`)) return;
    throw new Error(
      `With \`sandbox: none\` the tests run in a copy at another path, but the CMake build folder ${dirname(path)} would go on building the original sources. Remove it and configure in \`test\`, or use a sandbox.`,
    );
  },
};
