import { checkBackend } from '../support/sandbox-checks.js';
import { pathRefusing } from '../support/sandbox.js';

checkBackend('bubblewrap', { fileSystem: /overlay/ });
checkBackend('a bubblewrap without overlay flags', {
  env: { PATH: pathRefusing({ bwrap: '--overlay-src' }) },
  fileSystem: /overlay/,
});
checkBackend('bubblewrap where no overlay can be mounted', {
  env: { PATH: pathRefusing({ bwrap: '--overlay-src', mount: '*' }) },
});
checkBackend('no sandbox', { fields: { sandbox: 'none' }, isolates: false });
