import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { type Dispatcher, fetch, Pool, type Response } from 'undici';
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

interface DownloadOptions {
  /** The hosts that may have a private address. */
  hosts: string[];
  env: Environment;
  signal: AbortSignal;
}

/** GETs a URL from the host. Each redirect is checked as the first URL was. */
export async function download(url: URL, options: DownloadOptions): Promise<Download> {
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const dispatcher = await checkedClient(url, options);
    try {
      const response = await fetch(url, {
        dispatcher,
        signal: options.signal,
        redirect: 'manual',
        headers: { 'user-agent': 'agent-run' },
      });
      const { status, headers } = response;
      const location = status >= 300 && status < 400 && headers.get('location');
      if (!location)
        return { url, status, contentType: headers.get('content-type') ?? '', ...(await readBody(response)) };
      url = parseUrl(location, url);
    } finally {
      await dispatcher.destroy();
    }
  }
  throw new Error(`It redirects more than ${MAX_REDIRECTS} times.`);
}

async function checkedClient(url: URL, { hosts, env, signal }: DownloadOptions): Promise<Dispatcher> {
  if (isListed(url, hosts)) return createHttpClient(env);
  const aborted = once(signal, 'abort').then(() => Promise.reject(signal.reason as Error));
  const addresses = await Promise.race([lookup(bareHost(url), { all: true }), aborted]);
  const refusal = addresses.map(({ address }) => addressRefusal(address)).find(Boolean);
  if (refusal) {
    throw new Error(`${url.hostname} has a non-public address (${refusal}), and tools.web.hosts does not list it.`);
  }
  return pinnedClient(env, addresses);
}

/**
 * Connects only to the addresses that were checked, so that no second DNS answer can change them. A proxy would look
 * the name up itself, so it is asked for a tunnel to an address.
 */
export function pinnedClient(env: Environment, addresses: LookupAddress[]): Dispatcher {
  const host = addresses.find(({ family }) => family === 4)?.address ?? `[${addresses[0]?.address}]`;
  const toAddress: Dispatcher.DispatcherComposeInterceptor = (dispatch) => (request, handler) => {
    const path = request.path.replace(/.*(?=:\d+$)/, host);
    return dispatch(
      { ...request, path, headers: { ...request.headers, host: path } as Record<string, string> },
      handler,
    );
  };
  return createHttpClient(env, {
    autoSelectFamily: true,
    connect: { lookup: (_host, _options, done) => done(null, addresses) },
    proxyTunnel: true,
    clientFactory: (proxy, options) => new Pool(proxy, options).compose(toAddress),
  });
}

async function readBody(response: Response): Promise<Pick<Download, 'body' | 'complete'>> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    if ((bytes += chunk.length) > MAX_BYTES) break;
  }
  return { body: Buffer.concat(chunks), complete: bytes <= MAX_BYTES };
}
