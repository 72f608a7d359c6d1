import ipaddr from 'ipaddr.js';

/** Why `web_fetch` may not connect to an IP address, such as `loopback`; undefined for a public one. */
export function addressRefusal(address: string): string | undefined {
  // `process` turns an IPv4-mapped address into the IPv4 one that it reaches.
  const parsed = ipaddr.process(address);
  const range = parsed.range();
  if (range !== 'unicast') return range.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  // Public IPv6 addresses are all in this block. Outside it are forms that embed an IPv4 address.
  return parsed.kind() === 'ipv6' && !parsed.match(ipaddr.parseCIDR('2000::/3')) ? 'reserved' : undefined;
}

/** Entries of `tools.web.hosts` are a host, or a host and a port. */
export function isListed(url: URL, hosts: string[]): boolean {
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const names = [url.hostname, bareHost(url), `${url.hostname}:${port}`];
  return hosts.some((host) => names.includes(host.toLowerCase()));
}

export function bareHost(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

export function parseUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol)) throw new Error(`${text} is not an http or https URL.`);
  if (url.username || url.password) throw new Error('A URL may not hold a user name or password.');
  return url;
}
