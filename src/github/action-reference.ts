import manifest from '../../package.json' with { type: 'json' };
import { UsageError } from '../task/errors.ts';
import { repositoryIn } from './destination.ts';

/** Underscores are not allowed in the name of a GitHub account, so nobody can register this one and be run by mistake. */
export const PLACEHOLDER = '__OWNER__/agent-run@main';

/** How a workflow names the Action: as the user says, or else as the release of this version. */
export function actionReference(given: string | undefined): string {
  if (given !== undefined) {
    if (/^[\w-]+\/[\w.-]+@\w[\w./-]*$/.test(given)) return given;
    throw new UsageError(`--action must be OWNER/REPOSITORY@REF, not ${JSON.stringify(given)}.`);
  }
  const { repository, version } = manifest as { version: string; repository?: string | { url: string } };
  const url = typeof repository === 'object' ? repository.url : repository;
  const home = url && repositoryIn(url.includes(':') ? url : `github:${url}`);
  return home ? `${home}@v${version}` : PLACEHOLDER;
}

export function taskSchemaUrl(action: string): string | undefined {
  if (action === PLACEHOLDER) return undefined;
  return `https://raw.githubusercontent.com/${action.replace('@', '/')}/docs/task.schema.json`;
}
