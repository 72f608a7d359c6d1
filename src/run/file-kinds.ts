import { isCode } from '../ecosystems/registry.ts';
import { isOfTests, roleByPath } from '../ecosystems/roles.ts';
import type { FileKinds } from '../workspace/find-secrets.ts';

export const FILE_KINDS: FileKinds = {
  isCode,
  isOfTests: (path) => isOfTests(roleByPath(path)),
  hasRole: (path) => roleByPath(path) !== undefined,
};
