import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';

/** Installs a peer, unless it is there already. npm takes the newest release that supports this Node. */
export async function installPeer(peer, peers) {
  const folder = path.join(peers, `${peer.name}-node${parseInt(process.versions.node)}`);
  const link = path.join(folder, 'node_modules/.bin', peer.name);
  if (!fs.existsSync(link)) {
    fs.mkdirSync(folder, { recursive: true });
    await execa`npm install --prefix ${folder} --no-audit --no-fund ${peer.package}`;
  }
  const { version } = JSON.parse(
    fs.readFileSync(path.join(folder, 'node_modules', peer.package, 'package.json'), 'utf8'),
  );
  return { ...peer, folder, version, bin: fs.realpathSync(link) };
}
