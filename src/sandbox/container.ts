import { basename } from 'node:path';
import type { Mount } from '../workspace/copier.ts';
import { realPath } from '../workspace/paths.ts';
import { plainCopier } from '../workspace/plain-copier.ts';
import { isAbandoned } from '../workspace/temp-folder.ts';
import type { Volume } from '../workspace/volumes.ts';
import { statsOf } from '../workspace/walk.ts';
import { type Backend, type Plan, RUNTIME } from './backend.ts';
import { type Engine, findEngine, relayedPipes } from './container-engine.ts';
import { CERTIFICATES, sandboxVariables } from './environment.ts';
import { homeSettings } from './settings.ts';
import { hostHome, SPARE_HOME } from './host-volumes.ts';
import { startSupervisor } from './supervisor.ts';

/** The images that hold what a task's `setup` installed. Each is tagged with that task's temporary folder. */
const SETUP_IMAGES = 'localhost/agent-run-setup';

/** The same supervisor in a container, with a plain copy of the tree at its original path. */
export async function containerBackend(plan: Plan, chosenImage: string): Promise<Backend> {
  const { task, tree, env, signal } = plan;
  const engine = await findEngine(env);
  const own: Record<string, string> = { HOME: SPARE_HOME, TAR_OPTIONS: '--no-same-owner' };
  const volumes: Volume[] = [
    ...plan.volumes,
    { kind: 'private', path: SPARE_HOME, mask: homeSettings(hostHome(env), env) },
  ];
  for (const [name, file = ''] of Object.entries(env)) {
    if (!CERTIFICATES.test(name) || !file.startsWith('/') || !statsOf(realPath(file))?.isFile()) continue;
    own[name] = `/run/certificates/${name}`;
    volumes.push({ kind: 'read-only', path: own[name], source: realPath(file) });
  }
  const copier = plainCopier(volumes, { signal });
  let image = chosenImage;

  async function keepImage(container: string): Promise<void> {
    const tags = (await engine.run('images', '--format', '{{.Tag}}', SETUP_IMAGES))?.split('\n') ?? [];
    for (const tag of tags.filter(isAbandoned)) await engine.run('rmi', `${SETUP_IMAGES}:${tag}`);
    image = `${SETUP_IMAGES}:${basename(plan.folder)}`;
    plan.onDispose(async () => void (await engine.run('rmi', '--no-prune', image)));
    if ((await engine.run('commit', container, image)) === undefined) {
      throw new Error(`What \`setup\` installed could not be saved: \`${basename(engine.file)} commit\` failed.`);
    }
  }

  return async (folder, forSetup) => {
    const copy = await copier(folder, forSetup);
    const name = `${basename(plan.folder)}-${basename(folder)}`;
    const network = forSetup || task.network;
    const supervisor = await startSupervisor({
      command: containerCommand(engine, { name, image, network, mounts: copy.mounts }),
      env: engine.env,
      pipes: RUNTIME,
      sealAt: `${RUNTIME}/supervisor`,
      signal,
    }).catch((error: Error) => {
      throw new Error(`The image ${chosenImage} could not start. It must have bash. ${error.message.slice(-1000)}`);
    });
    return {
      root: tree.root,
      scratch: `${RUNTIME}-scratch`,
      env: sandboxVariables(task, env, { network, own }),
      supervisor,
      pipes: relayedPipes(engine, name, RUNTIME),
      touched: () => copy.touched(tree.root),
      async keep() {
        await keepImage(name);
        await copy.keep(tree.root);
      },
      async close() {
        await supervisor.close();
        if (supervisor.isAlive) await engine.run('rm', '--force', name);
      },
    };
  };
}

function containerCommand(
  { file, isPodman, isRootless }: Engine,
  { name, image, network, mounts }: { name: string; image: string; network: boolean; mounts: Mount[] },
): string[] {
  const field = (text: string): string => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const binds = mounts.flatMap((mount) => {
    if (!('source' in mount)) return [];
    const fields = ['type=bind', `source=${mount.source}`, `target=${mount.path}`];
    return ['--mount', [...fields, ...(mount.kind === 'read-only' ? ['readonly'] : [])].map(field).join(',')];
  });
  // The copy must stay the user's own. In a rootless engine, root is the user.
  const user = isRootless ? '0:0' : `${process.getuid!()}:${process.getgid!()}`;
  return [
    ...[file, 'run', '--rm', '--interactive', '--name', name, '--user', user, '--log-driver', 'none'],
    ...['--cap-drop', 'ALL', '--security-opt', 'no-new-privileges', '--security-opt', 'label=disable'],
    ...['--network', network ? 'host' : 'none', ...(isPodman ? ['--http-proxy=false'] : [])],
    ...[RUNTIME, `${RUNTIME}-scratch`].flatMap((path) => ['--tmpfs', `${path}:exec,mode=1777`]),
    ...[...binds, '--workdir', '/', '--entrypoint', 'bash', '--', image],
  ];
}
