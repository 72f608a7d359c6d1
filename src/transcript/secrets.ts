const SECRET_NAME = /key|token|secret|passw|pwd|credential|auth/i;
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
];

/**
 * The forms in which a variable's value could be printed, or none when it is no secret. A value that the host
 * passed is one unless it looks everyday; one that the task file declares, only if its name says so.
 */
export function secretSpellings(name: string, value: string, origin: 'passed' | 'declared'): string[] {
  const secret = value.trim();
  const isSecret = SECRET_NAME.test(name) ? secret.length >= 6 : origin === 'passed' && !isEverydayValue(secret);
  return isSecret ? spellings(secret) : [];
}

export function isEverydayValue(value: string): boolean {
  return value.length < 8 || EVERYDAY_VALUE.test(value);
}

/** Programs also print a secret escaped, encoded or a line at a time, and a URL's password by itself. */
function spellings(secret: string): string[] {
  const password = /:\/\/[^/:@]*:([^/@]+)@/.exec(secret)?.[1] ?? '';
  const parts = [password, ...secret.split(/\r?\n|^Bearer /)].filter((part) => !isEverydayValue(part));
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret), ...inBase64(secret), ...parts];
}

/** Inside a longer text, as in a Basic login, it has three forms. The characters shared with a neighbour are left off. */
function inBase64(secret: string): string[] {
  const forms = [0, 1, 2].map((offset) => {
    const bytes = Buffer.from(' '.repeat(offset) + secret);
    return bytes.toString('base64').slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
  });
  return forms.filter((form) => form.length >= 8);
}
