// The services report errors much alike, so one reading serves them all.
import { parseObject } from './json.ts';
import { Fault, unusable } from './provider.ts';

export interface HttpReply {
  status: number;
  headers: Record<string, string | undefined>;
  text: string;
}

/** Names the settings to check, in the provider's terms. */
export interface Cures {
  key: string;
  model: string;
}

const BAD_KEY = /API_KEY_INVALID|API key (not valid|expired)|invalid_api_key/i;
/** Credit that is used up, or a spending cap. They come as 400, 402, 403 and 429. */
const UNPAID =
  /insufficient_quota|BILLING_DISABLED|billing_hard_limit|credit balance is too low|spend(ing)?[_ ](limit|cap)|API usage limits|budget_exceeded|Key limit exceeded/i;
const SPENT_FOR_THE_DAY = /per ?day|daily|limit: 0(?![.\d]*[1-9])/i;
const UNKNOWN_MODEL = /model_not_found|invalid model|unexpected model name|model .{0,80}(not found|does not exist)/i;
const NO_TOOLS = /--jinja|--enable-auto-tool-choice|does not support tools/;
const UNREADABLE_CALL =
  /tool_use_failed|(parse|parsing) (tool call|input at pos)|does not match the expected .*format/i;
const OVERFLOW =
  /context[ _](size|length|window)|token count.{0,40}exceeds|maximum model length|(prompt|input) is too long|exceed context limit|payload size exceeds/i;
/** A longer pause is a spent quota by another name. */
const LONGEST_RATE_LIMIT_MS = 15 * 60_000;

/** The JSON object in a successful reply. Anything else is thrown as a `Fault`. */
export function readJson(reply: HttpReply, cures: Cures): object {
  const body = parseObject(reply.text);
  const { error } = (body ?? {}) as { error?: { code?: unknown } };
  if (reply.status >= 300) throw Object.assign(httpFault(reply, cures), { status: reply.status });
  // Some gateways send their upstream's error with status 200.
  if (error) throw httpFault({ ...reply, status: Number(error.code) >= 400 ? Number(error.code) : 502 }, cures);
  if (!body) throw new Fault('outage', `The reply is not a JSON object: ${excerpt(reply.text)}`);
  return body;
}

function httpFault(reply: HttpReply, cures: Cures): Fault {
  const { status, text } = reply;
  const said = `HTTP ${status}: ${excerpt(messageIn(text))}`;
  const waitMs = advisedWaitMs(reply);

  // First, since this error quotes the model's words, in which anything may stand.
  if (UNREADABLE_CALL.test(text)) return unusable('malformed', undefined, said);
  // OpenRouter sets credit aside for each request in flight, and frees it when that ends.
  if (status === 402 && (waitMs || /in.flight/.test(text))) {
    return new Fault('rate-limit', `Other requests hold the account's credit (${said})`, { waitMs });
  }
  if (status === 402 || UNPAID.test(text)) {
    return new Fault('unpaid', `The account has no credit, or has reached its spending cap (${said})`);
  }
  if (status === 429) {
    return SPENT_FOR_THE_DAY.test(text) || (waitMs ?? 0) > LONGEST_RATE_LIMIT_MS
      ? new Fault('quota', `The daily quota is spent, or the plan has none for this model (${said})`)
      : new Fault('rate-limit', `The rate limit was reached (${said})`, { waitMs });
  }
  if (status === 401 || status === 403 || BAD_KEY.test(text))
    return misconfigured(`Access was refused (${said})`, cures.key);
  if (status < 400) return misconfigured(`Redirected to ${excerpt(reply.headers.location ?? '')}`, cures.model);
  if (status === 404 || UNKNOWN_MODEL.test(text)) return misconfigured(`No such model (${said})`, cures.model);
  if (status === 413 || OVERFLOW.test(text)) return new Fault('overflow', `The request is too long (${said})`);
  if (NO_TOOLS.test(text)) return misconfigured(`The server takes no tools (${said})`, 'Turn its tool calling on.');
  if (status === 503 || status === 529) return new Fault('overload', `The service is busy (${said})`, { waitMs });
  if (status >= 500 || status === 408 || status === 499) {
    return new Fault('outage', `The service failed (${said})`, { waitMs });
  }
  return new Fault('refused', `The request was refused (${said})`);
}

function misconfigured(problem: string, cure: string): Fault {
  return new Fault('configuration', `${problem}. ${cure}`);
}

/** From Google's `RetryInfo`, the `Retry-After` header or the message, in that order. */
function advisedWaitMs({ text, headers }: HttpReply): number | undefined {
  const header = headers['retry-after'];
  const seconds =
    /"retryDelay":\s*"([\d.]+)s"/.exec(text)?.[1] ?? header ?? /(?:retry|try again) in ([\d.]+)s/i.exec(text)?.[1];
  const ms = Number(seconds) * 1000 || Date.parse(/GMT/.test(header ?? '') ? String(header) : '') - Date.now();
  return ms > 0 ? ms : undefined;
}

function messageIn(text: string): string {
  const body = parseObject(text) as { error?: { message?: unknown }; message?: unknown; detail?: unknown } | undefined;
  const candidates = [body?.error?.message, body?.error, body?.message, body?.detail];
  return candidates.find((candidate) => typeof candidate === 'string') ?? text;
}

function excerpt(text: string): string {
  const line = text.slice(0, 2000).replace(/\s+/g, ' ').trim();
  return line.length > 400 ? `${line.slice(0, 400)}…` : line || 'no text';
}
