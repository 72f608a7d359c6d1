import type { Project, Suite } from '../project.ts';

/** For a project in which no language's tools find tests. */
export function detectMake(project: Project): Suite[] {
  const makefile = project.read('.', 'Makefile');
  const target = ['test', 'tests', 'check'].find((name) => new RegExp(`^${name} *:(?!=)`, 'm').test(makefile));
  return target ? [{ kind: 'make', workdir: '.', setup: [], test: `make ${target}`, steps: [] }] : [];
}
