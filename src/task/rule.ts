import { UsageError } from './errors.ts';
import { nearest } from './nearest.ts';
import { SHELL_TOOL, TOOL_NAMES } from './tool-names.ts';

/** One entry of `permissions.allow`, `permissions.deny`, `tools.core` or `tools.exclude`. */
export interface Rule {
  /** As the user wrote it. */
  text: string;
  /** A tool's name, or `mcp__<server>__*`. */
  tool: string;
  /** The first words of the commands that it covers. Without them it covers the whole tool. */
  words?: string[];
}

const MCP_TOOL = /^mcp__[\w.-]+__(?:[\w.-]+|\*)$/;
const WITH_ARGUMENT = /^(\w+)\((.*)\)$/s;
/** A rule is a list of words, with bash's quotes and nothing else of bash. */
const PIECE = /(\s+)|'([^']*)'|"([^"$`\\]*)"|\\(.)|([^\s'"\\;&|<>()$`*?]+)/gsy;

/** Gemini CLI's spelling: `read_file`, `run_shell_command(git status)`. Throws a UsageError for anything else. */
export function parseToolRule(text: string): Rule {
  const [, tool = text, prefix] = WITH_ARGUMENT.exec(text) ?? [];
  if (!isTool(tool)) {
    if (tool.startsWith('mcp_')) throw new UsageError('must be mcp__<server>__<tool> or mcp__<server>__*');
    const meant = nearest(tool, TOOL_NAMES, Math.floor(tool.length / 3));
    const hint = meant ? `Did you mean "${meant}"?` : `A command is written ${SHELL_TOOL}(git status).`;
    throw new UsageError(`names no tool. ${hint}`);
  }
  if (prefix === undefined) return { text, tool };
  if (tool !== SHELL_TOOL) throw new UsageError(`is malformed: only ${SHELL_TOOL} takes a command in brackets`);
  return { text, tool, words: splitWords(prefix) };
}

/** Either spelling: a tool as above, or the first words of a command. */
export function parseRule(text: string): Rule {
  // Read as a command, a misspelt tool would make a deny rule that silently denies nothing.
  const looksLikeTool = /^mcp__\S*$/.test(text) || (/^\w+_\w+$/.test(text) && nearest(text, TOOL_NAMES, 2));
  if (isTool(text) || looksLikeTool || WITH_ARGUMENT.test(text)) return parseToolRule(text);
  return { text, tool: SHELL_TOOL, words: splitWords(text) };
}

/** The rule that covers commands which start with `words`. */
export function ruleFor(words: readonly string[]): string {
  const text = words.map((word) => (/^[\w@%+=:./-]+$/.test(word) ? word : quoted(word))).join(' ');
  return isTool(text) || /^\w*_\S*$/.test(text) ? `${SHELL_TOOL}(${text})` : text;
}

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;
const isTool = (name: string): boolean => TOOL_NAMES.includes(name) || MCP_TOOL.test(name);

function splitWords(prefix: string): string[] {
  const text = prefix.trim();
  if (!text) throw new UsageError('is malformed: it has no command');
  const words = [''];
  let read = 0;
  for (const [piece, space, single, double, escaped, bare] of text.matchAll(PIECE)) {
    if (space?.includes('\n') || (bare?.endsWith(',') && text[read + piece.length] === ' ')) {
      throw new UsageError('holds several rules. Write a list: [curl, wget]');
    }
    if (space) words.push('');
    else words[words.length - 1] += single ?? double ?? escaped ?? bare ?? '';
    read += piece.length;
  }
  if (read < text.length) throw new UsageError(`is malformed: ${whyNot(text.charAt(read))}`);
  return words;
}

function whyNot(character: string): string {
  if ('*?'.includes(character)) return 'rules have no wildcards. "npm run" covers every command that starts so';
  if (`'"\\`.includes(character)) return 'a quote is not closed, or holds an expansion';
  return `a rule is the first words of one command, so it cannot hold an unquoted ${character}`;
}
