import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import axe from 'axe-core';
import puppeteer from 'puppeteer-core';

const BROWSERS = {
  chromium: { browser: 'chrome', args: ['--no-sandbox', '--disable-gpu', '--disable-quic'] },
  'firefox-esr': {
    browser: 'firefox',
    extraPrefsFirefox: { 'dom.events.testing.asyncClipboard': true, 'browser.chrome.site_icons': false },
  },
};
export const BROWSER_NAMES = Object.keys(BROWSERS);

export function launch(name) {
  const executablePath = execFileSync('which', [name], { encoding: 'utf8' }).trim();
  return puppeteer.launch({ ...BROWSERS[name], executablePath, timeout: 120_000 });
}

/** The test fails if the page throws, breaks its policy or asks for anything. */
export async function openPage(t, browser, url, viewport = { width: 1280, height: 720 }) {
  const page = await browser.newPage();
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => problems.push(message.text()));
  page.on('dialog', (dialog) => problems.push(dialog.message()));
  // Firefox draws a summary's arrow from a font of its own, at a data: address.
  page.on(
    'request',
    (request) => request.isNavigationRequest() || request.url().startsWith('data:') || problems.push(request.url()),
  );
  t.after(() => page.close().then(() => assert.deepEqual(problems, [])));
  await page.setViewport(viewport);
  await page.goto(url);
  return page;
}

/** Serves a folder until the test ends, and returns its address. */
export async function serve(t, dir) {
  const server = http.createServer(({ url }, response) => {
    const file = path.join(dir, decodeURIComponent(url));
    response.writeHead(fs.existsSync(file) ? 200 : 404).end(fs.existsSync(file) ? fs.readFileSync(file) : '');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** The text of each match that is on show. */
export const texts = (page, selector) =>
  page.$$eval(selector, (all) => all.filter((each) => each.checkVisibility()).map((each) => each.textContent));

/** Waits until something that matches `selector` shows `text`, and returns it. */
export const showing = (page, selector, text = '') =>
  page.waitForFunction(
    `[...document.querySelectorAll(${JSON.stringify(selector)})]
      .find((each) => each.checkVisibility() && each.textContent.includes(${JSON.stringify(text)}))`,
    { polling: 50 },
  );

export const click = async (page, selector, text) => (await showing(page, selector, text)).click();

/** Presses `c` on a served page, and returns what is then on the clipboard. */
export async function copy(page) {
  if (page.browser().protocol === 'cdp') {
    const permissions = ['clipboard-read', 'clipboard-sanitized-write'];
    await page.browserContext().overridePermissions(new URL(page.url()).origin, permissions);
  }
  await page.keyboard.press('c');
  await showing(page, '.copy', 'Copied');
  return page.evaluate('navigator.clipboard.readText()');
}

export async function assertAccessible(page) {
  await page.evaluate(`${axe.source}; undefined`);
  const found = await page.evaluate(`axe.run({ preload: false }).then(({ violations }) =>
    violations.map(({ id, nodes }) => id + ': ' + nodes[0].html + nodes[0].failureSummary))`);
  assert.deepEqual(found, []);
}
