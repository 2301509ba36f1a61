// The parsers that most runs never need. They are built into a file of their own, which is loaded on first use.
export * as jsonc from 'jsonc-parser';
export { default as picomatch } from 'picomatch/posix.js';
export * as toml from 'smol-toml';
export { parse as parseYaml, parseDocument as parseYamlDocument, stringify as stringifyYaml } from 'yaml';
