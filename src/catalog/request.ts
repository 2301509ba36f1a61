import { asArray, asObject, asText, type JsonObject, textOf } from '../base/values.js';
import { measureLazily, type Size } from '../tokens/size.js';
import type { Server, Tool } from './catalog.js';
import { parseConfig } from './config.js';
import { catalogFromConfig } from './match.js';

/** What a request to a model's API says besides its tools. It applies only where the client is the user's own app. */
export interface RequestFacts {
  readonly model?: string;
  readonly systemText?: Size;
  readonly isDeferring: boolean;
  /** The kind of the provider's search tool that it lists. */
  readonly search?: string;
  /** The longest lifetime that its cache markers ask for. */
  readonly cache?: string;
}

const toolsOf = (root: JsonObject): JsonObject[] => asArray(root.tools).map(asObject);

/** Whether a request defers the tools of a server that the provider fetches. */
export function defersHostedServer(root: JsonObject): boolean {
  return toolsOf(root).some(
    (tool) =>
      isHostedServer(tool) && [tool, tool.default_config, ...Object.values(asObject(tool.configs))].some(isDeferred),
  );
}

export const isHostedServer = ({ type }: JsonObject): boolean => type === 'mcp' || type === 'mcp_toolset';
const isDeferred = (config: unknown): boolean => asObject(config).defer_loading === true;

/** Undefined for a list that names no model, defers nothing and has no search tool. */
export function requestFactsIn(root: JsonObject, isDeferring: boolean): RequestFacts | undefined {
  const model = asText(root.model);
  const search = toolsOf(root)
    .map(({ type }) => /^tool_search_tool_(regex|bm25)/.exec(asText(type) ?? '')?.[1])
    .find(Boolean);
  if (model === undefined && search === undefined && !isDeferring) return undefined;
  // OpenAI's requests can also give the system prompt as messages.
  const messages = [root.messages, root.input].flatMap(asArray).map(asObject);
  const leading = messages.flatMap(({ role, content }) => (role === 'system' || role === 'developer' ? content : []));
  const system = [root.system, root.instructions, leading].flat();
  const texts = system.flatMap((block) => asText(block) ?? asText(asObject(block).text) ?? []);
  const marked = [
    root,
    ...toolsOf(root),
    ...system,
    ...asArray(root.messages).flatMap((message) => asObject(message).content),
  ];
  const asksForHour = marked.some((block) => asObject(asObject(block).cache_control).ttl === '1h');
  return {
    model,
    systemText: texts.length > 0 ? measureLazily(texts) : undefined,
    isDeferring,
    search,
    cache: asksForHour ? '1h' : undefined,
  };
}

/** The servers that a request has the provider fetch, matched to bundled profiles by their URLs. */
export function hostedServersIn(root: JsonObject, isDeferring: boolean, bundled: readonly Server[]): Server[] {
  return toolsOf(root)
    .filter(isHostedServer)
    .flatMap((toolset) => {
      const name = textOf(toolset.server_label ?? toolset.mcp_server_name ?? toolset.type);
      const url =
        toolset.server_url ??
        asArray(root.mcp_servers)
          .map(asObject)
          .find((server) => server.name === name)?.url;
      const entries = parseConfig(
        { mcpServers: { [name]: { url, tools: toolset.allowed_tools } } },
        { file: '', workspace: '' },
      );
      const configOf = (tool: Tool): JsonObject => ({
        ...toolset,
        ...asObject(toolset.default_config),
        ...asObject(asObject(toolset.configs)[tool.name]),
      });
      return catalogFromConfig({ entries, warnings: [] }, bundled).servers.map((server) => ({
        ...server,
        place: undefined,
        tools: server.tools
          .filter((tool) => configOf(tool).enabled !== false)
          .map((tool) => ({ ...tool, alwaysLoad: (isDeferring && !isDeferred(configOf(tool))) || undefined })),
      }));
    });
}
