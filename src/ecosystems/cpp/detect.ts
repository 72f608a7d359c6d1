import path from 'node:path';
import { quote } from '../../sandbox/quote.ts';
import { callsAt } from '../ci.ts';
import { foldersAbove } from '../paths.ts';
import { outermost, type Project, type Suite } from '../project.ts';

/** A folder of its own, since the developer's may be configured in another way. */
const BUILD = 'build/agent-run';
const ENABLES_TESTS = /\b(enable_testing\s*\(|include\s*\(\s*CTest\s*\))/i;
const ADDS_TESTS = /\b(enable_testing|add_test|include\s*\(\s*CTest|add_subdirectory\s*\([^)]*test)/i;

/** One suite for each CMake project that CTest can test. */
export function detect(project: Project): Suite[] {
  const listsOf = (folder: string): string => project.read(folder, 'CMakeLists.txt').replace(/#.*/g, '');
  const sourceOf = (folder: string): string => {
    const adds = (above: string): boolean =>
      [...listsOf(above).matchAll(/add_subdirectory\s*\(\s*"?(?:\$\{\w+\}\/)?([^\s")]+)/gi)].some(
        ([, added]) => path.relative(path.join(above, added!), folder) === '',
      );
    const parent = foldersAbove(folder).find(adds);
    return parent ? sourceOf(parent) : folder;
  };
  const enabling = project.foldersWith('CMakeLists.txt').filter((folder) => ENABLES_TESTS.test(listsOf(folder)));

  return outermost(enabling).flatMap((tested) => {
    const source = sourceOf(tested);
    const lists = listsOf(source);
    if (!/\bproject\s*\(/i.test(lists)) return [];
    const inCi = callsAt(project.ci, source, /^cmake\b/)[0];
    const all = project.files.filter((file) => /(CMakeLists\.txt|\.cmake)$/.test(file));
    const downloads = all.some((file) => /FetchContent|CPMAddPackage/.test(project.read('.', file)));
    const options = [...switchesIn(lists), ...(downloads ? ['FETCHCONTENT_UPDATES_DISCONNECTED'] : [])];
    const build = `cmake --build ${BUILD} --parallel 4`;
    const tests = quote(path.join(BUILD, path.relative(source, tested)));
    return {
      kind: 'cmake',
      workdir: source,
      // Once built, each run compiles only what a patch changes.
      setup: [[`cmake -S . -B ${BUILD}`, ...options.map((name) => `-D${name}=ON`)].join(' '), `${build} || true`],
      test: `${build} && ctest --test-dir ${tests} --output-on-failure --no-tests=error`,
      inCi,
      steps: [],
    };
  });
}

/** The options under which the tests are built. */
function switchesIn(lists: string): string[] {
  const declared = [...lists.matchAll(/(?:option|set)\s*\(\s*(\w*test(s|ing)?)\b/gi)].map(([, name]) => name!);
  const conditions = [...lists.matchAll(/\bif\s*\((.*)\)((?:(?!endif|\belse)[^])*)/gi)]
    .filter(([, , block]) => ADDS_TESTS.test(block!))
    .flatMap(([, condition]) => condition!.replace(/NOT\s+\S+/g, '').match(/\w+/g) ?? []);
  return [...new Set(conditions)].filter((name) => name === 'BUILD_TESTING' || declared.includes(name));
}
