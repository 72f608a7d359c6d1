import path from 'node:path';
import { quote } from '../../sandbox/quote.ts';
import { callsAt } from '../ci.ts';
import { foldersAbove } from '../paths.ts';
import { outermost, type Project, type Suite } from '../project.ts';

/** A folder of its own, since the developer's may be configured in another way. */
const BUILD = 'build/agent-run';
const ENABLES_TESTS = /\b(enable_testing\s*\(|include\s*\(\s*CTest\s*\))/i;
const ADDS_TESTS =
  /\b(enable_testing|add_test|add_executable\s*\(\s*\S*test|include\s*\(\s*CTest|add_subdirectory\s*\([^)]*test)/i;

/** One suite for each CMake project with tests: those of CTest, or else its programs that are named like tests. */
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
  const programsOf = (folder: string): string[] =>
    listsOf(folder).match(/(?<=add_executable ?\( ?)([\w-]*[_-]|unit)?tests?(?=\s)/gi) ?? [];
  const folders = project.foldersWith('CMakeLists.txt');
  const enabling = folders.filter((folder) => ENABLES_TESTS.test(listsOf(folder)));
  const testing = enabling.length > 0 ? enabling : folders.filter((folder) => programsOf(folder).length > 0);

  return outermost(testing).flatMap((tested) => {
    const source = sourceOf(tested);
    const lists = listsOf(source);
    if (!/\bproject\s*\(/i.test(lists)) return [];
    const inCi = callsAt(project.ci, source, /^cmake\b/)[0];
    const all = project.files.filter((file) => /(CMakeLists\.txt|\.cmake)$/.test(file));
    const downloads = all.some((file) => /FetchContent|CPMAddPackage/.test(project.read('.', file)));
    const options = [...switchesIn(lists), ...(downloads ? ['FETCHCONTENT_UPDATES_DISCONNECTED'] : [])];
    const build = `cmake --build ${BUILD} --parallel 4`;
    const ctest = `ctest --test-dir ${quote(path.join(BUILD, path.relative(source, tested)))} --output-on-failure --no-tests=error`;
    // A project may have its programs written anywhere in the build's folder.
    const programs = programsOf(tested).map((name) => `"$(find ${BUILD} -type f -name ${name} | head -n 1)"`);
    return {
      kind: 'cmake',
      workdir: source,
      // Once built, each run compiles only what a patch changes.
      setup: [[`cmake -S . -B ${BUILD}`, ...options.map((name) => `-D${name}=ON`)].join(' '), `${build} || true`],
      test: [build, ...(enabling.length > 0 ? [ctest] : new Set(programs))].join(' && '),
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
