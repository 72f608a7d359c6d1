import type { Environment } from '../../task/task.ts';
import { Fault } from '../provider.ts';
import { setting } from '../settings.ts';

/** The proxy that the usual variables choose for `url`, as curl reads them. */
export function proxyFor(url: URL, env: Environment): URL | undefined {
  const read = (name: string): string | undefined => setting(env, name.toLowerCase()) ?? setting(env, name);
  const name = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const value = read(name);
  if (!value || (read('NO_PROXY') ?? '').split(/[\s,]+/).some((entry) => covers(entry.toLowerCase(), url))) return;
  const proxy = value.includes('://') ? value : `http://${value}`;
  if (!/^https?:/i.test(proxy) || !URL.canParse(proxy)) {
    throw new Fault('configuration', `${name} must be an http:// or https:// URL.`);
  }
  return new URL(proxy);
}

function covers(entry: string, url: URL): boolean {
  if (entry === '*') return true;
  const domain = entry.replace(/^\*?\./, '');
  const port = url.port || (url.protocol === 'https:' ? 443 : 80);
  const names = [url.hostname.replace(/^\[|\]$/g, ''), url.hostname, `${url.hostname}:${port}`];
  return domain !== '' && names.some((name) => name === domain || name.endsWith(`.${domain}`));
}
