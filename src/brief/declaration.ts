export interface Declaration {
  /** A `test` is a call such as `it('title')`; its name is that title. */
  kind: 'test' | 'type' | 'function' | 'value';
  name: string;
}

const MODIFIERS = String.raw`^(?:(?:export|default|declare|pub(?:\([\w ]+\))?|public|private|protected|internal|static|final|abstract|sealed|async|unsafe|extern|const|data|open|override|local) )*`;
const NAME = String.raw`([\w$]+)`;
const KEYWORDS =
  /^(?:if|else|elif|for|while|switch|catch|return|throw|new|await|yield|assert|raise|with|match|case|try|go|defer|not|super|this|synchronized|del|import|from)\b|^let \(/;

/** What a line declares, in the C, Python and Ruby families of languages. The first that matches wins. */
const FORMS: [Declaration['kind'], RegExp][] = [
  [
    'test',
    /^(?:await )?(?:\w+\.)*(?:test|it|describe|suite|context|specify|Run)(?:\.\w+)*[( ]\s*(['"`])(.+?)(?<!\\)\1/,
  ],
  ['type', /^(?:unsafe )?impl(?:<.*?>)? (?:.+ for )?&?(?:\w+::)*(\w+)/],
  [
    'type',
    new RegExp(
      `${MODIFIERS}(?:enum class|class|struct|interface|enum|trait|record|object|namespace|module|mod|type) ${NAME}`,
    ),
  ],
  [
    'function',
    new RegExp(
      String.raw`${MODIFIERS}(?:function\*?|def|defp|fn|fun|func|sub|proc|macro_rules!) (?:\(.*?\) |self\.|\* ?)?${NAME}`,
    ),
  ],
  [
    'function',
    new RegExp(
      String.raw`${MODIFIERS}(?:let |var )?(?:[\w$]+\.)*${NAME} ?(?::[^=]*)?[:=] ?(?:async )?(?:function\b|(?:<.*>)?\(.*\)(?::.*)? =>|[\w$]+ =>|\($)`,
    ),
  ],
  [
    'function',
    /^(?:[\w$<>[\],.?:*&@]+ +)*[*&#]*(?:\w+::)*([\w$]+) ?(?:<[^(]*>)?\((?:[^'"]*\)(?:[^;=()]*\{.*)?|[^'"()]*)$/,
  ],
  ['value', new RegExp(String.raw`${MODIFIERS}(?:[\w<>[\],.?*]+ +)*(?:[\w$]+\.)*${NAME}(?: ?:[^=]+)? *=(?!=)`)],
];

/** A guess from one line, with no parser: a wrong one costs a few bytes of the brief. */
export function declarationOn(line: string): Declaration | undefined {
  const code = line.trim().slice(0, 200);
  if (KEYWORDS.test(code) && !code.startsWith('await ')) return undefined;
  for (const [kind, form] of FORMS) {
    const name = form.exec(code)?.at(-1);
    if (name) return { kind, name: kind === 'test' ? name.replace(/\\(.)/g, '$1') : name };
  }
}
