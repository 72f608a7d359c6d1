import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { type Dispatcher, fetch, Pool } from 'undici';
import { createHttpClient } from '../../http/client.ts';
import type { Environment } from '../../task/task.ts';
import { addressRefusal, bareHost, isListed, parseUrl } from './address.ts';

const MAX_REDIRECTS = 5;
const MAX_BYTES = 2 * 1024 * 1024;

export interface Download {
  url: URL;
  status: number;
  contentType: string;
  body: Buffer;
  complete: boolean;
}

/** GETs a URL from the host. Each redirect is checked as the first URL was. `hosts` may have a private address. */
export async function download(url: URL, hosts: string[], env: Environment, signal: AbortSignal): Promise<Download> {
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const dispatcher = isListed(url, hosts) ? createHttpClient(env) : pinnedClient(env, await checked(url, signal));
    try {
      const options = { dispatcher, signal, redirect: 'manual', headers: { 'user-agent': 'agent-run' } } as const;
      const { status, headers, body } = await fetch(url, options);
      const location = status >= 300 && status < 400 && headers.get('location');
      if (!location) return { url, status, contentType: headers.get('content-type') ?? '', ...(await readBody(body)) };
      url = parseUrl(location, url);
    } finally {
      await dispatcher.destroy();
    }
  }
  throw new Error(`It redirects more than ${MAX_REDIRECTS} times.`);
}

/** The host's addresses, if all of them are public. */
async function checked(url: URL, signal: AbortSignal): Promise<LookupAddress[]> {
  const aborted = once(signal, 'abort').then(() => Promise.reject(signal.reason as Error));
  const addresses = await Promise.race([lookup(bareHost(url), { all: true }), aborted]);
  const refusal = addresses.map(({ address }) => addressRefusal(address)).find(Boolean);
  if (!refusal) return addresses;
  throw new Error(`${url.hostname} has a non-public address (${refusal}), and tools.web.hosts does not list it.`);
}

/**
 * Connects only to the addresses that were checked, so that no second DNS answer can change them. A proxy would look
 * the name up itself, so it is asked for a tunnel to an address.
 */
export function pinnedClient(env: Environment, addresses: LookupAddress[]): Dispatcher {
  const host = addresses.find(({ family }) => family === 4)?.address ?? `[${addresses[0]?.address}]`;
  const toAddress: Dispatcher.DispatcherComposeInterceptor = (dispatch) => (request, handler) => {
    const path = request.path.replace(/.*(?=:\d+$)/, host);
    const headers = { ...request.headers, host: path } as Record<string, string>;
    return dispatch({ ...request, path, headers }, handler);
  };
  return createHttpClient(env, {
    autoSelectFamily: true,
    connect: { lookup: (_host, _options, done) => done(null, addresses) },
    proxyTunnel: true,
    clientFactory: (proxy, options) => new Pool(proxy, options).compose(toAddress),
  });
}

async function readBody(body: AsyncIterable<Uint8Array> | null): Promise<Pick<Download, 'body' | 'complete'>> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    if ((bytes += chunk.length) > MAX_BYTES) break;
  }
  return { body: Buffer.concat(chunks), complete: bytes <= MAX_BYTES };
}
