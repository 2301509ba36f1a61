// OpenAI's own tool search, in which the model names what it wants and gets it within the same response.

import type { Search } from './search.js';
import { SELECT } from './select.js';

/** The client lists the tools' names, so the model can ask for single tools. */
export const HOSTED: Search = {
  ...SELECT,
  name: 'hosted',
  isInResponse: true,
  note: "OpenAI's search is taken to load only the tools that a turn needs. It can also load a whole server.",
};

/** The model sees only each server's name and description, so it asks for a whole server. */
export const NAMESPACE: Search = {
  ...HOSTED,
  name: 'namespace',
  printsServer: true,
  note: "OpenAI's search is assumed to load a whole namespace, and each server to be one. A request's lone functions load one by one.",
};
