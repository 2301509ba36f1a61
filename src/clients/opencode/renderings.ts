// How OpenCode writes servers and tools into a request, as recorded from 1.19.6.

import type { JsonObject } from '../../base/values.js';
import { asBilledByOpenAi, EVERY_ENCODING, type OwnTexts, type Rendering, withTexts } from '../rendering.js';
import { everywhere, knownKeywords } from '../schema-changes.js';

/** Instructions go in the system text, indented, for as long as any of the server's tools is on. */
const server: OwnTexts['server'] = (name, instructions) => [
  instructions ? `  <server name="${name}">\n${instructions.replace(/^/gm, '    ')}\n  </server>\n` : '',
];

function openCodeRendering(name: string, change: (schema: JsonObject) => JsonObject): Rendering {
  return {
    name,
    sentName: (own, tool) => `${own}_${tool}`.replace(/[^\w-]/g, '_'),
    define: ({ description, inputSchema }, sentName) => ({
      name: sentName,
      description,
      input_schema: change({ ...inputSchema, properties: inputSchema.properties ?? {}, additionalProperties: false }),
    }),
  };
}

const PLAIN = openCodeRendering('opencode', (schema) => schema);
const FOR_GPT = withTexts(
  openCodeRendering('opencode-json', (schema) =>
    everywhere(schema, (own) => ({ ...knownKeywords(own), minItems: undefined })),
  ),
  { server },
);

export const OPENCODE_RENDERINGS: readonly Rendering[] = [
  withTexts(PLAIN, { server, encodings: EVERY_ENCODING, tool: (tool, name) => [PLAIN.define(tool, name)] }),
  FOR_GPT,
  asBilledByOpenAi('opencode-billed', FOR_GPT),
];
