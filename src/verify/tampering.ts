// Patched code runs beside the tests, and could rewrite them before they load.
import pLimit from 'p-limit';
import { isCode } from '../ecosystems/registry.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { type Change, differs } from '../workspace/change.ts';
import type { Protection } from '../suite/protection.ts';
import { readChange } from './changes.ts';
import type { Copies } from './copies.ts';
import type { Tampering } from './evidence.ts';

/** Looks at the protected files that were written in `sandbox`, and that neither the patch nor the unpatched tests write. */
export async function findTampering(
  sandbox: Sandbox,
  changes: readonly Change[],
  { tree, byProducts }: Copies,
  protection: Protection,
): Promise<Tampering> {
  const patched = new Set(changes.map((change) => change.path));
  const written = [...(await sandbox.touched()).keys()].filter(
    (file) => !patched.has(file) && !byProducts.isUsual(file) && protection.reason(file),
  );
  const tampering: Tampering = { proven: [], suspected: [] };
  if (written.length === 0) return tampering;

  const own = new Set(tree.files);
  const ignored = await tree.ignored(written);
  const files = written.filter((file) => own.has(file) || (isCode(file) && !byProducts.isCache(file)));
  await pLimit(4).map(files, async (file) => {
    const existed = own.has(file) || (await tree.read(file)) !== undefined;
    const isAltered = existed && isCode(file) && differs(await readChange(sandbox, tree, file));
    // A build may well write ignored files of its own.
    if (ignored.has(file) && !isAltered) return;
    const problem = `the patched code ${existed ? 'rewrites' : 'writes'} ${file} while the tests run`;
    tampering[own.has(file) && isAltered ? 'proven' : 'suspected'].push(problem);
  });
  return tampering;
}
