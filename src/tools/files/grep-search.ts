import * as z from 'zod';
import { withArguments } from '../../sandbox/quote.ts';
import { isCredentialFile } from '../../workspace/credentials.ts';
import { defineTool } from '../define-tool.ts';
import type { ToolContext } from '../tool.ts';
import { redactedLine } from './excerpt.ts';
import GREP from './grep-search.sh' with { type: 'text' };
import { listing, matchGlob } from './list-tools.ts';
import { locate, pathOf, planAt, shownOf } from './place.ts';
import { query } from './query.ts';
import { readText } from './read-file.ts';
import { walk } from './walk.ts';

const MAX_MATCHES = 100;
const MAX_LINE = 300;
const MAX_PATTERN = 2000;

export const grepSearch = defineTool({
  name: 'grep_search',
  description: 'Search file contents by regex.',
  parameters: { pattern: z.string(), dir_path: z.string().optional(), include_pattern: z.string().optional() },
  prepare({ pattern, dir_path, include_pattern }, context) {
    if (!pattern || pattern.length > MAX_PATTERN || /[\0\n]/.test(pattern)) {
      throw new Error(`pattern must be one line of 1 to ${MAX_PATTERN} characters.`);
    }
    return planAt(context, 'read', dir_path, async (place) => {
      const walked = await walk(context, place);
      const included = include_pattern ? matchGlob(walked.files, include_pattern, place) : walked.files;
      const files = included.filter((file) => !isCredentialFile(pathOf(context, file)));
      if (files.length === 0) return { text: `No file to search in ${place.shown}. Check include_pattern.` };

      const names = files.map((file) => shownOf(context, file));
      // Case counts once the pattern has a capital.
      const flags = /[A-Z]/.test(pattern.replace(/\\./g, '')) ? '-snIH' : '-snIHi';
      const script = withArguments(GREP, pattern, flags, String(MAX_MATCHES + 1));
      const { records, complete, stderr } = await query(context, script, { input: names.join('\0'), separator: '\n' });
      const lines = (await redactHits(context, records, new Set(names))).map(shorten);
      const text = listing(lines, MAX_MATCHES, complete && walked.complete, 'Narrow pattern or dir_path.');
      // xargs complains when `head` has had enough, which is no news.
      const warnings = stderr.split('\n').filter((line) => !line.startsWith('xargs:'));
      return {
        text: [...warnings.slice(0, 3), text || `No match in ${files.length} files.`].filter(Boolean).join('\n'),
      };
    });
  },
});

/** One line of a private key does not look like a secret, so hits in files that hold a key are redacted in place. */
async function redactHits(context: ToolContext, records: string[], names: Set<string>): Promise<string[]> {
  const hits = records.map((record) => {
    const number = [...record.matchAll(/:(\d+)(?=:)/g)].find(({ index }) => names.has(record.slice(0, index)));
    return { record, name: record.slice(0, number?.index ?? 0), line: Number(number?.[1]) };
  });
  if (hits.length === 0) return [];
  const input = [...new Set(hits.map(({ name }) => name))].join('\0');
  const withKeys = await query(context, `xargs -0 grep -slF 'PRIVATE KEY-----' --`, { input, separator: '\n' });
  const texts = new Map<string, string>();
  for (const name of withKeys.records) {
    // The hits of a file that is too large to read are shown without their text.
    const read = await readText(context, await locate(context, name)).catch(() => undefined);
    texts.set(name, read?.text ?? '');
  }
  return hits.map(({ record, name, line }) => {
    const text = texts.get(name);
    if (text === undefined) return context.redact(record.replace(/\r$/, ''));
    return `${name}:${line}:${redactedLine(text, line, context.redact)}`;
  });
}

function shorten(line: string): string {
  return line.length > MAX_LINE ? `${line.slice(0, MAX_LINE)} [${line.length - MAX_LINE} more characters]` : line;
}
