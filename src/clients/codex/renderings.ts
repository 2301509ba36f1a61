// How Codex writes servers and tools into a request, in each of its two modes.

import type { TextTool } from '../../catalog/catalog.js';
import {
  BILLED_NOTE,
  BILLED_SHARE,
  billedFunction,
  billedNamespace,
  typeOf,
  UNKNOWN,
} from '../../providers/openai/typescript.js';
import type { OwnTexts, Rendering } from '../rendering.js';
import { parametersOf } from './schema.js';

const LISTED_CHARS = 250;

export const codexSafe = (name: string): string => name.replace(/\W/g, '_');
const namespaceOf = (server: string): string => `mcp__${codexSafe(server)}`;
const describeServer = (server: string, instructions = ''): string =>
  instructions || `Tools in the ${namespaceOf(server)} namespace.`;

const COMMON: Omit<Rendering, 'name'> = {
  rewrites: true,
  sentName: (server, tool) => `${namespaceOf(server)}__${codexSafe(tool)}`,
  define: ({ description, inputSchema }, name) => ({ name, description, input_schema: parametersOf(inputSchema) }),
};

/** A server's line in the list of what is deferred. */
function listLine(server: string, instructions = ''): string {
  const first = (instructions.trim().split('\n')[0] as string).trim();
  const shown = first.length > LISTED_CHARS ? `${first.slice(0, LISTED_CHARS - 3)}...` : first;
  return `- ${namespaceOf(server)}${shown && `: ${shown}`}\n`;
}

/** The request's JSON, in which tools are grouped by server. */
const AS_JSON: OwnTexts = {
  tool({ name, description, inputSchema }) {
    const head = { type: 'function', name: codexSafe(name), description, strict: false };
    const parameters = parametersOf(inputSchema);
    return [JSON.stringify({ ...head, parameters }), JSON.stringify({ ...head, defer_loading: true, parameters })];
  },
  server(server, instructions) {
    const description = describeServer(server, instructions);
    const frame = JSON.stringify({ type: 'namespace', name: namespaceOf(server), description, tools: [] });
    return [frame, frame, listLine(server, instructions)];
  },
};

const AS_FUNCTIONS: OwnTexts = {
  tool({ name, description, inputSchema }) {
    return [billedFunction(codexSafe(name), description, parametersOf(inputSchema))];
  },
  server(server, instructions) {
    const frame = billedNamespace(namespaceOf(server), describeServer(server, instructions));
    return [frame, frame, listLine(server, instructions)];
  },
};

function declaration({ description, inputSchema, outputSchema }: TextTool, sentName: string): string {
  const output = outputSchema ? typeOf(outputSchema) : UNKNOWN;
  const result = `CallToolResult${output === UNKNOWN ? '' : `<${output}>`}`;
  const code = `declare const tools: { ${sentName}(args: ${typeOf(parametersOf(inputSchema))}): Promise<${result}>; };`;
  return `${description}\n\nexec tool declaration:\n\`\`\`ts\n${code}\n\`\`\``;
}

const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);

/** Code mode. Tools up front are text in one tool's description, and a found one is printed as JSON. */
function asCode(inDescription: (text: string) => string): OwnTexts {
  return {
    repeatsServer: true,
    tool(tool, sentName) {
      const description = declaration(tool, sentName);
      return [
        inDescription(`### \`${sentName}\`\n${description}\n\n`),
        JSON.stringify({ name: sentName, description }),
      ];
    },
    server: (server, instructions = '') => [
      instructions && inDescription(`## ${namespaceOf(server)}\n${instructions}\n\n`),
      instructions && escaped(`${instructions}\n\n`),
      listLine(server, instructions),
    ],
  };
}

export const CODEX_RENDERINGS: readonly Rendering[] = [
  { ...COMMON, name: 'json', texts: AS_JSON },
  { ...COMMON, name: 'functions', texts: AS_FUNCTIONS, builtinShare: BILLED_SHARE, note: BILLED_NOTE },
  { ...COMMON, name: 'escaped-code', texts: asCode(escaped) },
  { ...COMMON, name: 'code', texts: asCode(String), builtinShare: 1 / 1.08, note: BILLED_NOTE },
];
