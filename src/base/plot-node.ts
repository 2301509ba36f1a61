// Built into a file of its own, which is loaded only to draw.
import { parseHTML } from 'linkedom';

export * as Plot from './plot-library.js';
export const document: Document = parseHTML('<html></html>').document;
