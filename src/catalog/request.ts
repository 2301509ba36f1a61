import { asArray, asObject, asText, type JsonObject } from '../base/values.js';
import { measureLazily, type Size } from '../tokens/size.js';

/** What a request to the Claude API says besides its tools. It applies under the `api` client alone. */
export interface RequestFacts {
  readonly model?: string;
  readonly systemText?: Size;
  readonly isDeferring: boolean;
  /** The kind of the provider's search tool that it lists. */
  readonly search?: string;
}

/** Undefined for another vendor's request, and for a list that defers nothing and has no search tool. */
export function requestFactsIn(root: JsonObject, isDeferring: boolean): RequestFacts | undefined {
  const model = /claude/i.test(asText(root.model) ?? '') ? asText(root.model) : undefined;
  const types = asArray(root.tools).map((tool) => asText(asObject(tool).type) ?? '');
  const search = types.map((type) => /^tool_search_tool_(regex|bm25)/.exec(type)?.[1]).find(Boolean);
  const isDeferringList = isDeferring && root.model === undefined;
  if (model === undefined && search === undefined && !isDeferringList) return undefined;
  const texts = [root.system].flat().flatMap((block) => asText(block) ?? asText(asObject(block).text) ?? []);
  return { model, systemText: texts.length > 0 ? measureLazily(texts) : undefined, isDeferring, search };
}
