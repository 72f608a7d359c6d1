// Every request, and every refusal, is aimed at this test's own loopback listener.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import test from 'node:test';
import { gzipSync } from 'node:zlib';
import { fetchThrough } from '../../src/http/client.ts';
import { pinnedClient } from '../../src/tools/web/download.ts';
import { webFetch } from '../../src/tools/web/web-fetch.ts';

test('web_fetch', async (t) => {
  const hits = [];
  const server = createServer((request, response) => {
    hits.push(request.url);
    if (request.url === '/stall') return;
    const [status, headers, body] = pages[request.url] ?? [404, {}, 'Not here'];
    response.writeHead(status, headers).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const { port } = server.address();
  const html = { 'content-type': 'text/html; charset=iso-8859-1' };
  const pages = {
    '/page': [200, html, Buffer.from('<script>hidden()</script><h1>Café</h1><p>1 &lt; 2</p>', 'latin1')],
    '/deep': [200, html, `top${'<div>'.repeat(20_000)}`],
    '/moved': [302, { location: '/page' }],
    '/elsewhere': [302, { location: `http://localhost:${port}/page` }],
    '/loop': [302, { location: '/loop' }],
    '/endless': [200, { 'content-encoding': 'gzip' }, gzipSync('word '.repeat(4e6))],
    '/image': [200, { 'content-type': 'image/png' }, 'PNG'],
  };

  async function get(path, { host = '127.0.0.1', hosts = ['127.0.0.1'], command = 30_000, env = {} } = {}) {
    const context = { task: { tools: { web: { hosts } }, limits: { command } }, signal: t.signal, redact: String };
    return (await webFetch(context, env).prepare({ url: `http://${host}:${port}${path}` })).run();
  }

  await t.test('refuses a private address: given, from DNS or after a redirect', async () => {
    await assert.rejects(get('/page', { hosts: [] }), /loopback.*tools\.web\.hosts/);
    await assert.rejects(get('/page', { host: 'localhost' }), /localhost has a non-public address/);
    await assert.rejects(get('/elsewhere'), /localhost has a non-public address/);
    assert.deepEqual(hits, ['/elsewhere']);
  });

  await t.test('gives a page of a listed host as marked text', async () => {
    assert.match((await get('/moved')).text, /^\[.*untrusted.*\/page \(HTTP 200\).*\]\nCafé\n\n1 < 2$/);
    assert.match((await get('/page', { host: 'localhost', hosts: ['localhost'] })).text, /Café/);
    assert.equal((await get('/missing')).isError, true);
  });

  await t.test('goes through a proxy, which is given no name to look up unless the host is listed', async (t) => {
    const asked = [];
    const proxy = createServer(({ url }, response) => asked.push(url) && response.end('By proxy'));
    proxy.on('connect', ({ url }, socket) => {
      asked.push(url);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(connect(port, '127.0.0.1')).pipe(socket);
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    t.after(() => proxy.close().closeAllConnections());
    const env = { HTTP_PROXY: `127.0.0.1:${proxy.address().port}` };

    await assert.rejects(get('/page', { host: 'localhost', env }), /localhost has a non-public address/);
    assert.match((await get('/page', { env })).text, /By proxy/);
    for (const NO_PROXY of ['', 'localhost']) {
      const client = pinnedClient({ ...env, NO_PROXY }, [{ address: '127.0.0.1', family: 4 }]);
      assert.match(await (await fetchThrough(client)(`http://localhost:${port}/page`)).text(), /<h1>/);
      await client.destroy();
    }
    assert.deepEqual(asked, [`http://127.0.0.1:${port}/page`, `127.0.0.1:${port}`]);
  });

  await t.test('is bounded', async () => {
    const { text } = await get('/endless');
    assert.ok(text.length < 31_000 && text.endsWith('left out.]'));
    assert.match((await get('/deep')).text, /top/);
    await assert.rejects(get('/loop'), /more than 5 times/);
    await assert.rejects(get('/stall', { command: 100 }), /timed out/);
    await assert.rejects(get('/image'), /not text/);
  });
});
