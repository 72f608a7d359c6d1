import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';

export function canRun(peer) {
  return process.versions.node.localeCompare(peer.node, 'en', { numeric: true }) >= 0;
}

/** Installs a peer's newest release into a folder of its own, unless one is there already. */
export async function installPeer(peer, peers) {
  const folder = path.join(peers, peer.name);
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
