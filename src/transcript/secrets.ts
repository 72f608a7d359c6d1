// Which values are secret. The test is loose in a file of credentials or a passed variable, and strict in any other file.
import { unescape } from 'node:querystring';
import { parseEnv } from 'node:util';
import { type Field, fieldsIn, leavesIn, urlPasswordsIn } from './fields.ts';

const SECRET_NAME = /key|token|secret|passw|passphrase|pwd|credential|auth(?!or(?!i[sz]))|(^|[_.-])(pass|pw)($|[_.-])/i;
/** A name that ends thus is that of the secret itself, unlike `token_type` or `passport`. */
const NAMES_A_SECRET =
  /(pass(word|wd|phrase)|(^|[_.-])(pass|pwd?|auth|sig)|secret|token|credential|authident|(api|access|account|secret|private|signing|encryption|master|license|auth|app|client)[_.-]?key([_.-]?(base|data))?)s?\d?$/i;
/** References, templates, version ranges and masks, which stand where a secret would. */
const STAND_IN = /^[$%<(^*#]|\$[{(]|\{\{|^[<>=v]*\d+\.[\dx]+(\.|$)|^(workspace|npm|file|env):|x{6}|\*{3}|\.{3}/i;
/** Switches, numbers, versions, single words and local addresses, which source code is full of. */
const EVERYDAY_VALUE =
  /^([a-z]{0,15}|[\d.:-]{0,15}|[a-z]{2}_[a-z]{2}\.utf-?8|(\w+:\/\/)?(localhost|127\.0\.0\.1)(:\d+)?\/?)$/i;

/** Tokens that can be told by their shape alone. */
export const TOKEN_SHAPES = [
  /\bAIza[\w-]{35}/,
  /\bgh[pousr]_[A-Za-z\d]{36,255}/,
  /\bgithub_pat_\w{40,255}/,
  /\bglpat-[\w-]{20,255}/,
  /\bnpm_[A-Za-z\d]{36}/,
  /\bpypi-AgE[\w-]{50,500}/,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /\bsk-(?:(?:proj|ant)-[\w-]{32,255}|[A-Za-z\d]{32,255})/,
  /\b[rs]k_live_[A-Za-z\d]{20,255}/,
  /\bxox[abprs]-[A-Za-z\d-]{20,255}/,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=\\:,-]{60,8000}?-----END [A-Z ]{0,20}PRIVATE KEY-----/,
  // A key whose end was cut off.
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:(?:\s|\\n){1,20}[A-Za-z\d+/=]{40,80}){1,200}/,
];

/**
 * The secrets in a variable. A value that the host passed is one unless it looks everyday; one that the task file
 * declares, only if its name says so. Either may hold more: a URL's password, or a field of JSON.
 */
export function secretsInVariable(name: string, value: string, origin: 'passed' | 'declared'): string[] {
  const secret = value.trim();
  const isSecret = SECRET_NAME.test(name) ? secret.length >= 6 : origin === 'passed' && !isEverydayValue(secret);
  const lines = secret.split(/\r?\n|^Bearer /).filter((line) => isSecret && isOpaque(line));
  return [...(isSecret ? [secret] : []), ...lines, ...secretFields(secret)];
}

/** The secrets in a file that is there to hold them, whatever its format. */
export function secretsInCredentials(text: string): string[] {
  const isDotenv = /^\s*(export )?\w+\s*=/m.test(text) && !/^\s*[{<]/.test(text);
  const variables = Object.entries(isDotenv ? (parseEnv(text) as Record<string, string>) : {});
  // A key, or a line of one, may stand alone. So may the password at the end of a line of .pgpass.
  const bare = [...text.matchAll(/^(?:(?:[^\s:]+:){4}(\S+)|([^\s:=]+=*))\r?$/gm)].map(
    ([, last, whole]) => (last ?? whole)!,
  );
  const unnamed = [...bare, ...leavesIn(text).map(({ value }) => value)].filter(looksChosen);
  return [
    ...variables.flatMap(([name, value]) => secretsInVariable(name, value, 'passed')),
    ...secretFields(text),
    ...unnamed,
  ];
}

/** The secrets in a file that may be anything. Both the name and the value must speak for one. */
export function secretsInAnyFile(text: string, isCode: boolean): string[] {
  const fields = fieldsIn(text).filter(({ name, isLiteral }) => NAMES_A_SECRET.test(name) && (isLiteral || !isCode));
  return [...fields.map(({ value }) => value), ...urlPasswordsIn(text)].filter(looksChosen);
}

function secretFields(text: string): string[] {
  const isSecret = ({ name, value }: Field): boolean =>
    NAMES_A_SECRET.test(name)
      ? value.length >= 6 && !/^\$\{?\w+\}?$|^[{[]/.test(value)
      : SECRET_NAME.test(name) && looksChosen(value);
  const values = [...fieldsIn(text), ...leavesIn(text)].filter(isSecret).map(({ value }) => value);
  // A password such as `postgres` is hidden only where it stands in its URL.
  const passwords = urlPasswordsIn(text).flatMap((each) =>
    isEverydayValue(each) ? `:${each}@` : [each, unescape(each)],
  );
  return [...values, ...values.flatMap((value) => value.split(/\r?\n/).filter(isOpaque)), ...passwords];
}

export function isEverydayValue(value: string): boolean {
  return value.length < 8 || (EVERYDAY_VALUE.test(value) && !looksRandom(value));
}

/** Whether it keeps changing between small letters, capitals and digits, as no word or name does. */
export function looksRandom(value: string): boolean {
  const changes = value.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
  return changes >= Math.max(3, Math.min(value.length, 40) / 6);
}

/** One piece with no parts that mean anything by themselves, unlike a URL, a path or a sentence. */
export function isOpaque(value: string): boolean {
  const isPath = /^[/~.]/.test(value) && !(/^[A-Za-z\d+/=]+$/.test(value) && looksRandom(value));
  return !isEverydayValue(value) && !isPath && !/\s|:\/\/|^[{[]|=.*;/.test(value);
}

/** A password or token, and not a word, a dotted name or a stand-in. */
function looksChosen(value: string): boolean {
  const isMixed = /[a-z]/i.test(value) && /\d|[a-z][!@#$%^&*]/i.test(value);
  return isOpaque(value) && !STAND_IN.test(value) && !/[()<>`]/.test(value) && (isMixed || looksRandom(value));
}

/** Programs also print a secret escaped or encoded. */
export function encodings(secret: string): string[] {
  return [JSON.stringify(secret).slice(1, -1), encodeURIComponent(Buffer.from(secret).toString()), ...inBase64(secret)];
}

/** Inside a longer text, as in a Basic login, it has three forms. The characters shared with a neighbour are left off. */
function inBase64(secret: string): string[] {
  const forms = [0, 1, 2].map((offset) => {
    const bytes = Buffer.from(' '.repeat(offset) + secret);
    return bytes.toString('base64').slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
  });
  return forms.filter((form) => form.length >= 8);
}
