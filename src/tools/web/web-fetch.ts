import { convert } from 'html-to-text';
import * as z from 'zod';
import { messageOf } from '../../task/errors.ts';
import type { Environment } from '../../task/task.ts';
import { defineTool } from '../define-tool.ts';
import { type Tool, type ToolContext, type ToolOutput, untrusted } from '../tool.ts';
import { withinTime } from '../within-time.ts';
import { parseUrl } from './address.ts';
import { download, type Download } from './download.ts';

const MAX_MS = 30_000;
const MAX_CONVERT_MS = 5000;
const MAX_CHARS = 30_000;

export function webFetch(context: ToolContext, env: Environment): Tool {
  return defineTool({
    name: 'web_fetch',
    description: 'Read a web page as text.',
    parameters: { url: z.string() },
    prepare(args) {
      const url = parseUrl(args.url);
      return { effect: { kind: 'other', args: { url: url.href } }, run: () => fetchPage(context, env, url) };
    },
  })(context);
}

async function fetchPage({ task, signal, redact }: ToolContext, env: Environment, url: URL): Promise<ToolOutput> {
  const timeout = AbortSignal.timeout(Math.min(MAX_MS, task.limits.command));
  const either = AbortSignal.any([signal, timeout]);
  const page = await download(url, task.tools.web.hosts, env, either).catch((error: Error) => {
    throw new Error(`Cannot fetch ${url.href}: ${timeout.aborted ? 'It timed out.' : messageOf(error.cause ?? error)}`);
  });
  const text = redact(textOf(page));
  const cut = page.complete && text.length <= MAX_CHARS ? '' : '\n[The rest of the page is left out.]';
  const source = `${page.url.href} (HTTP ${page.status})`;
  return { text: untrusted(source, text.slice(0, MAX_CHARS) + cut), isError: page.status >= 400 };
}

function textOf({ url, body, contentType }: Download): string {
  const text = decoderFor(/charset="?([\w-]+)/i.exec(contentType)?.[1]).decode(body);
  if (text.includes('\0') || /^(image\/(?!svg)|audio\/|video\/|application\/pdf)/i.test(contentType)) {
    throw new Error(`${url.href} is not text (${contentType}).`);
  }
  if (!/html/i.test(contentType)) return text;
  const skipped = ['img', 'svg', 'nav'].map((selector) => ({ selector, format: 'skip' }));
  const headings = [1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, options: { uppercase: false } }));
  const options = { wordwrap: false as const, limits: { maxDepth: 200 }, selectors: [...skipped, ...headings] };
  return withinTime(MAX_CONVERT_MS, () => convert(text, options), `${url.href} is too complex to turn into text.`);
}

function decoderFor(charset?: string): TextDecoder {
  try {
    return new TextDecoder(charset);
  } catch {
    return new TextDecoder();
  }
}
