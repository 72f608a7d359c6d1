// The image is made of this machine's own programs, and Podman keeps it in a folder of the test's.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import test from 'node:test';
import { findCommand } from '../../../src/sandbox/install.ts';
import { runCommand } from '../../../src/sandbox/run-command.ts';
import { checkBackend } from '../../support/sandbox-checks.js';
import { folder, sandboxesOf, sandboxOf, sh } from '../../support/sandbox.js';

const PROGRAMS =
  'bash sh cat chmod env find git grep head install ln ls mkdir mkfifo rm sed setsid sleep sort tail tee touch xargs echo';
const image = 'localhost/agent-run-test:latest';
const store = folder();
const config = folder({
  'containers.conf': `[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]\n[engine]\nruntime = "runc"\ntmp_dir = "${store}/tmp"\n`,
  'storage.conf': `[storage]\ndriver = "overlay"\ngraphroot = "${store}/graph"\nrunroot = "${store}/run"\n[storage.options.overlay]\nskip_mount_home = "true"\n`,
  // Whatever Docker this machine has is left alone.
  docker: '#!/bin/sh\nexit 1\n',
});
const env = {
  PATH: `${config}:${process.env.PATH}`,
  CONTAINERS_CONF: `${config}/containers.conf`,
  CONTAINERS_STORAGE_CONF: `${config}/storage.conf`,
};
const host = (script) => execFileSync('bash', ['-ec', script], { env, encoding: 'utf8', stdio: 'pipe' }).trim();

const programs = PROGRAMS.split(' ').map((name) => findCommand(name, { PATH: '/usr/bin:/bin' }));
host(`cd ${folder()}; mkdir -p usr/bin tmp etc; ln -s usr/bin bin; cp ${programs.join(' ')} ${process.execPath} usr/bin
  ldd usr/bin/* | grep -o '/[^ ]*\\.so[^ ]*' | sort -u | tee libraries | xargs cp --parents -t .
  mkdir -p usr/lib; xargs cp -t usr/lib <libraries # The image has no cache that knows of other folders.
  echo image >etc/made-for; tar c . | podman import -q --change 'ENV FROM_IMAGE=yes' - ${image}`);

const fields = { sandbox: { image } };
checkBackend('a Podman container', { fields, env });

test('setup has the network and may change the image; later only listed ports answer', async (t) => {
  const server = net.createServer((socket) => socket.end('hello\n'));
  const other = net.createServer((socket) => socket.end('other\n'));
  for (const each of [server, other]) {
    await once(each.listen(0, '127.0.0.1'), 'listening');
    t.after(() => each.close());
  }
  const ask = (each) => `cat </dev/tcp/127.0.0.1/${each.address().port}`;
  // On a busy machine the engine is killed before it has removed its container. This one never does.
  const podman = `#!/bin/bash\n[[ $1 == run ]] && set -- run "\${@:3}"\nexec ${findCommand('podman', env)} "$@"\n`;
  const sandboxes = await sandboxesOf(t, folder({ x: '' }), {
    fields: { ...fields, ports: [server.address().port] },
    env: { ...env, PATH: `${folder({ podman })}:${env.PATH}` },
  });
  await sandboxes.setUp((sandbox) => sh(sandbox, `${ask(other)} >/etc/installed`));
  const sandbox = await sandboxes.open();
  assert.equal(
    await sh(sandbox, `echo $FROM_IMAGE; cat /etc/{made-for,installed}; ${ask(server)}`),
    'yes\nimage\nother\nhello',
  );
  assert.match((await runCommand(sandbox, ask(other))).stderr, /refused/);
  await sandboxes.dispose();
  assert.equal(host('podman ps -aq; podman images -a --format "{{.Repository}}:{{.Tag}}"'), image);
});

test('a missing engine or image is named', async (t) => {
  const dir = folder({ x: '' });
  await assert.rejects(sandboxOf(t, dir, { fields, env: { PATH: config } }), /needs Docker or Podman running/);
  await assert.rejects(
    sandboxOf(t, dir, { fields: { sandbox: { image: 'NO-SUCH' } }, env }),
    /NO-SUCH could not start/,
  );
});
