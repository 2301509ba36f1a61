// Built into a file of its own, which is loaded only to read or write YAML.
export { parse, parseDocument, stringify } from 'yaml';
