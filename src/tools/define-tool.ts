import * as z from 'zod';
import type { Effect, Tool, ToolContext, ToolOutput } from './tool.ts';

type Unnamed<Each> = Each extends unknown ? Omit<Each, 'tool'> : never;
export interface PlannedCall {
  effect: Unnamed<Effect>;
  run: (id: string) => ToolOutput | Promise<ToolOutput>;
}

interface Declaration<Shape extends z.ZodRawShape> {
  name: string;
  /** It is sent in every request, so every word has to earn its place. */
  description: string;
  parameters: Shape;
}

type Arguments<Shape extends z.ZodRawShape> = z.infer<z.ZodObject<Shape>>;
export type ToolMaker = (context: ToolContext) => Tool;

/** A tool whose declaration and argument check come from one schema. */
export function defineTool<Shape extends z.ZodRawShape>(
  definition: Declaration<Shape> & {
    prepare: (args: Arguments<Shape>, context: ToolContext) => PlannedCall | Promise<PlannedCall>;
  },
): ToolMaker {
  const { name, description } = definition;
  const schema = z.object(definition.parameters);
  return (context) => {
    const { $schema: _, ...parameters } = z.toJSONSchema(schema, { io: 'input' });
    const prepare: Tool['prepare'] = async (args) => {
      const parsed = schema.safeParse(forgive(args, parameters.properties), { reportInput: true });
      if (!parsed.success) {
        const names = Object.keys(schema.shape).map((key) => (parameters.required?.includes(key) ? key : `${key}?`));
        throw new Error(`${parsed.error.issues.map(describe).join('; ')}. Call ${name}(${names.join(', ')}) again.`);
      }
      const { effect, run } = await definition.prepare(parsed.data, context);
      return { effect: { tool: name, ...effect }, run: async (id) => run(id) };
    };
    return { name, description, parameters, prepare };
  };
}

/** A tool that the gate judges by its arguments alone. */
export function definePlainTool<Shape extends z.ZodRawShape>(
  definition: Declaration<Shape> & {
    run: (args: Arguments<Shape>, context: ToolContext, callId: string) => ToolOutput | Promise<ToolOutput>;
  },
): ToolMaker {
  return defineTool({
    ...definition,
    prepare: (args, context) => ({ effect: { kind: 'other', args }, run: (id) => definition.run(args, context, id) }),
  });
}

/** Small models send null for "not given", and put quotes around numbers and booleans. */
function forgive(args: Record<string, unknown>, properties: Record<string, unknown> = {}): Record<string, unknown> {
  const entries = Object.entries(args).map(([key, value]): [string, unknown] => {
    const type = (properties[key] as { type?: string } | undefined)?.type;
    if (typeof value !== 'string') return [key, value ?? undefined];
    if (type === 'number' && /^-?\d+$/.test(value)) return [key, Number(value)];
    if (type === 'boolean' && /^(true|false)$/i.test(value)) return [key, value.toLowerCase() === 'true'];
    return [key, value];
  });
  return Object.fromEntries(entries);
}

function describe(issue: z.core.$ZodIssue): string {
  const name = issue.path.join('.');
  if (issue.input === undefined) return `${name} is missing`;
  if (issue.code === 'invalid_type') return `${name} must be of type ${issue.expected}`;
  if (issue.code === 'invalid_value') return `${name} must be one of ${issue.values.join(', ')}`;
  return `${name}: ${issue.message}`;
}
