// What is known of single nodes of unbash's tree.
import type { SyntaxNode } from 'unbash';

/** Every field of unbash's tree that can hold a node, so that no command is missed wherever it hides. */
const CHILDREN = `name word wordlist pattern initialize test update clause then elif else items body commands command
  expression left right operand operands consequent alternate index operation replacement offset length value elements
  target parts script`.split(/\s+/);

/** Syntax whose effect is more than that of the commands in it. */
const DOUBTS: Partial<Record<SyntaxNode['type'], string>> = {
  For: 'a loop',
  ArithmeticFor: 'a loop',
  While: 'a loop',
  Select: 'a loop',
  Case: 'a case statement',
  Function: 'a function',
  Coproc: 'a coprocess',
  TestCommand: 'a [[ test ]]',
  ArithmeticCommand: 'arithmetic',
};

export function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const fields = CHILDREN.flatMap((key) => (node as unknown as Record<string, unknown>)[key]);
  return fields.filter((field) => field && typeof field === 'object') as SyntaxNode[];
}

/** Names what keeps a line with this node from being understood. */
export function unplainSyntax(node: SyntaxNode): string | undefined {
  if (node.type === 'Statement' && node.background) return 'a background job';
  if ('descriptor' in node && node.descriptor?.type === 'FileDescriptorVariable')
    return 'a redirection that sets a variable';
  // Shells differ on where such a document ends.
  if (node.type === 'HereDoc' && !(node.closing && /^(['"]?)\w+\1$/.test(node.delimiter?.text ?? '')))
    return 'an unusual here-document';
  const isBare = node.type === 'Literal' || (node.type === 'Word' && !node.parts);
  if (isBare && /(?<!\\)\$\[/.test(node.text)) return 'an unclosed $[';
  return DOUBTS[node.type];
}

export function syntaxError(node: SyntaxNode, source: string): string | undefined {
  if (node.type === 'Script') return node.errors?.[0]?.message;
  // unbash takes `ls (` for the start of a function, and then drops the bracket without a word.
  const isStray = node.type === 'Command' && node.name && /^[ \t]*\(/.test(source.slice(node.name.end));
  return isStray ? "unexpected token '('" : undefined;
}
