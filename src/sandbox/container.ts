import { basename } from 'node:path';
import type { Copier, Mount } from '../workspace/copier.ts';
import { realPath } from '../workspace/paths.ts';
import { plainCopier } from '../workspace/plain-copier.ts';
import { isAbandoned } from '../workspace/temp-folder.ts';
import type { Volume } from '../workspace/volumes.ts';
import { statsOf } from '../workspace/walk.ts';
import { type Backend, type Box, type BoxOptions, type Plan, RUNTIME } from './backend.ts';
import { type Engine, findEngine, relayedPipes } from './container-engine.ts';
import { CERTIFICATES, sandboxVariables } from './environment.ts';
import { homeSettings } from './settings.ts';
import { hostHome, SPARE_HOME } from './host-volumes.ts';
import { startSupervisor } from './supervisor.ts';

/** The images that hold what a task's `setup` installed. Each has the name of its container as its tag. */
const SETUP_IMAGES = 'localhost/agent-run-setup';

/** Docker fills each of these that is not given from its own configuration, with the proxy's login. */
const NO_PROXIES = ['http', 'https', 'ftp', 'all', 'no']
  .flatMap((kind) => [`${kind}_proxy`, `${kind}_proxy`.toUpperCase()])
  .flatMap((name) => ['--env', `${name}=`]);

/** The same supervisor in a container, with a plain copy of the tree at its original path. */
export async function containerBackend(plan: Plan, chosenImage: string): Promise<Backend> {
  const { tree, env, signal } = plan;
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

  async function keepImage(container: string): Promise<string> {
    const tags = (await engine.run('images', '--format', '{{.Tag}}', SETUP_IMAGES))?.split('\n') ?? [];
    const abandoned = tags.filter((tag) => isAbandoned(tag.replace(/-sandbox-\d+$/, '')));
    for (const tag of abandoned) await engine.run('rmi', `${SETUP_IMAGES}:${tag}`);
    const image = `${SETUP_IMAGES}:${container}`;
    plan.onDispose(async () => void (await engine.run('rmi', '--no-prune', image)));
    if ((await engine.run('commit', container, image)) === undefined) {
      throw new Error(`What \`setup\` installed could not be saved: \`${basename(engine.file)} commit\` failed.`);
    }
    return image;
  }

  async function start(copier: Copier, image: string, { folder, forSetup, network }: BoxOptions): Promise<Box> {
    const copy = await copier(folder, forSetup);
    const name = `${basename(plan.folder)}-${basename(folder)}`;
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
      env: sandboxVariables(plan, { network, own }),
      supervisor,
      pipes: relayedPipes(engine, name, RUNTIME),
      touched: () => copy.touched(tree.root),
      async keep() {
        const [keptImage, kept] = [await keepImage(name), await copy.keep(tree.root)];
        return (options) => start(kept, keptImage, options);
      },
      async keepOnly(paths, home) {
        const kept = await copy.keepOnly(paths, home);
        return (options) => start(kept, image, options);
      },
      async close() {
        await supervisor.close();
        // An engine that was killed for being slow leaves its container, which would keep the image from going.
        await engine.run('rm', '--force', name);
      },
    };
  }
  return (options) => start(plainCopier(volumes, { signal }), chosenImage, options);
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
    ...['--network', network ? 'host' : 'none', ...(isPodman ? ['--http-proxy=false'] : NO_PROXIES)],
    ...[RUNTIME, `${RUNTIME}-scratch`].flatMap((path) => ['--tmpfs', `${path}:exec,mode=1777`]),
    ...[...binds, '--workdir', '/', '--entrypoint', 'bash', '--', image],
  ];
}
