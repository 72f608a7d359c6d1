// Text from tests and from the model is shown, never obeyed. The page's script uses this file too.

/** Controls, format characters and non-characters, but for tabs, line ends and the joiners inside an emoji. */
export const HIDDEN =
  /(?![\t\n]|\r\n|(?<=\p{Emoji})\ufe0f|(?<=[\p{ExtPict}\p{EMod}]\ufe0f?)\u200d\p{ExtPict})[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{DI}\p{NChar}]/gu;

export function spellOut(character: string): string {
  if (character === '\r') return '\\r';
  const code = character.codePointAt(0) ?? 0;
  return code < 0x100 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u{${code.toString(16)}}`;
}

/** Spells out terminal codes and invisible characters: `\x1b[2K`, `\u{202e}`. */
export function visible(text: string): string {
  return /[^\t\n -~]/.test(text) ? text.replace(HIDDEN, spellOut).replaceAll('\r\n', '\n') : text;
}

export function shorten(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : `${text.slice(0, maxChars - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function oneLine(text: string, maxChars = 200): string {
  const start = visible(shorten(text.trim(), maxChars * 8));
  return shorten(start.replace(/\s+/g, ' '), maxChars);
}

/** A failure's message up to its stack trace. */
export function withoutStack(message: string): string {
  return message.split(/\n[ \t]+at /, 1)[0] ?? '';
}

/** Reasons put commands between backticks. Every second part is one. */
export function splitAtCode(text: string): string[] {
  return text.split(/`([^`]+)`/);
}

/** CI runners obey a line that starts with `::`, and `##[`, `##vso[` or `##teamcity[` anywhere in one. */
export function withoutLogCommands(text: string): string {
  return text.replace(/^([^\S\n]*):(?=:)/gm, '$1:\\').replace(/##(\w*)\[/g, '##$1\\[');
}

/** One word of a command that a person will copy into a shell. */
export function shellWord(word: string): string {
  const plain = word.startsWith('-') ? `./${word}` : word;
  return /^[\p{L}\p{N}_./:@+-]+$/u.test(plain) ? plain : `'${plain.replaceAll("'", "'\\''")}'`;
}
