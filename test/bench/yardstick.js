// The plain way to count a catalog, against which every time is measured.
import { readFileSync } from 'node:fs';
import { Tiktoken } from 'js-tiktoken/lite';
import ranks from 'js-tiktoken/ranks/o200k_base';

const document = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const encoder = new Tiktoken(ranks);
let tokens = 0;
for (const { tools } of document.servers ?? [document].flat()) {
  for (const { name, description, inputSchema } of tools)
    tokens += encoder.encode(JSON.stringify({ name, description, input_schema: inputSchema }), [], []).length;
}
console.log(tokens);
