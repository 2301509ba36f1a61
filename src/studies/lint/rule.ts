import { hasText, type Server, type TextTool } from '../../catalog/catalog.js';
import type { DroppedTool } from '../../clients/sent-tools.js';
import type { SizedTool } from '../../clients/sized-tool.js';
import type { Scenario } from '../../policies/scenario.js';
import { countTokens } from '../../tokens/size.js';

export interface Finding {
  readonly rule: string;
  readonly server: string;
  /** Null for a finding about the whole server. */
  readonly tool: string | null;
  /** The tokens at stake. */
  readonly tokens: number;
  readonly message: string;
  readonly fix: string;
  /** For a change that breaks the cache: what one such change costs. */
  readonly usd?: number;
}

/** One server, and those of its tools that the client sends. */
export interface Subject {
  readonly scenario: Scenario;
  readonly server: Server;
  readonly tools: readonly SizedTool[];
  readonly dropped: readonly DroppedTool[];
}

export type Rule = (subject: Subject) => Omit<Finding, 'server'>[];

/** A smaller saving is not worth an author's time. */
export const FEWEST_TOKENS_WORTH_SAVING = 50;

export function textTools({ tools }: Subject): { sized: SizedTool; tool: TextTool }[] {
  return tools.flatMap((sized) => (hasText(sized.source) ? { sized, tool: sized.source } : []));
}

export function tokensOf({ scenario }: Subject, item: string | object): number {
  return countTokens(item, scenario.toolset.encoding);
}

export function excerpt(text: string, mostChars = 60): string {
  const line = text
    .slice(0, 10 * mostChars)
    .replace(/\s+/g, ' ')
    .trim();
  return `"${line.length > mostChars ? `${line.slice(0, mostChars)}…` : line}"`;
}
