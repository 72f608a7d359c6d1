import { cargoSuites, goSuites, gradleSuites, mavenSuites } from './compiled.ts';
import { nodeSuites } from './node.ts';
import type { Project, Suite } from './project.ts';
import { pythonSuites } from './python.ts';

export function findSuites(project: Project): Suite[] {
  const detectors = [nodeSuites, pythonSuites, goSuites, cargoSuites, mavenSuites, gradleSuites];
  return detectors.flatMap((detect) => detect(project));
}
