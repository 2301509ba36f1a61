// How a client that has caps cuts descriptions and instructions.

import type { Definition } from './rendering.js';

const CUT_MARKER = '… [truncated]';

function cutText(text: string, cap: number): string {
  return text.length > cap ? text.slice(0, cap) + CUT_MARKER : text;
}

export function instructionsBlock(server: string, instructions: string, cap: number): string {
  return `\n\n## ${server}\n${cutText(instructions, cap)}`;
}

export function cutDefinition(definition: Definition, cap: number): Definition {
  return { ...definition, description: cutText(definition.description, cap) };
}
