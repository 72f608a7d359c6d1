import { callsAt, type CiCall } from '../ci.ts';
import { owners, type Project, type Suite } from '../project.ts';

/** Rust's tests may be in any file, so a crate counts when one of its files holds a test. */
export function detect(project: Project): Suite[] {
  const crates = project
    .foldersWith('Cargo.toml')
    .filter((folder) => /^\[package\]/m.test(project.read(folder, 'Cargo.toml')));
  const files = project.files.filter(
    (file) => file.endsWith('.rs') && /#\[[\w:]*test\b|^\s*\/\/[/!] ```/m.test(project.read('.', file)),
  );
  return owners({ ...project, files }, crates, /\.rs$/).map((workdir) => {
    const { inCi, features } = testedFeatures(project, workdir);
    const test = `cargo test --offline --no-fail-fast${features}`;
    return { kind: 'rust', workdir, setup: ['cargo fetch'], test, inCi, steps: [] };
  });
}

/** All features if CI tests them together on stable Rust, or else the default ones, or else the first that it names. */
function testedFeatures(project: Project, folder: string): Pick<Suite, 'inCi'> & { features: string } {
  const stable = project.ci.filter((job) => {
    const toolchains = [...job.actions, ...job.inputs('toolchain')].join();
    return !toolchains.includes('nightly') || toolchains.includes('stable');
  });
  const callsIn = (at: string): CiCall[] =>
    callsAt(stable, at, /^cargo (\+stable )?(test|nextest run)\b(?!.* --target\b)/);
  const all = [folder, '.'].flatMap(callsIn).find(({ text }) => text.includes(' --all-features'));
  if (all) return { inCi: all, features: ' --all-features' };
  const calls = callsIn(folder).filter(({ text }) => !/ (--no-default-features|-p|--package)\b/.test(text));
  const inCi = calls.find(({ text }) => !text.includes(' --features')) ?? calls[0];
  return { inCi, features: / --features[ =]([\w,/-]+(?= |$)|"[\w, /-]+")/.exec(inCi?.text ?? '')?.[0] ?? '' };
}
