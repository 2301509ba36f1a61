// The usual name under which a server's tool is sent to a model: `mcp__SERVER__TOOL`.

export function safeName(name: string): string {
  return name.replace(/[^a-zA-Z0-9_-]/g, '_');
}

export function mcpName(server: string, tool: string): string {
  return `mcp__${safeName(server)}__${safeName(tool)}`;
}

/** Splits `mcp__SERVER__TOOL`. */
export function splitSentName(sentName: string): { server: string; name: string } | undefined {
  const [, server, name] = /^mcp__(.+?)__(.+)$/s.exec(sentName) ?? [];
  return server && name ? { server, name } : undefined;
}

/** Clients differ on whether a hyphen stays in a name. */
export const folded = (name: string): string => name.replace(/\W/g, '_');

/** A server's name without what a plugin, a connector or habit adds to it. */
export function plainName(name: string): string {
  const lower = folded(name.replace(/^plugin:.*:/, '')).toLowerCase();
  // A plugin's only server is often called just "mcp", and then the plugin's name is the telling one.
  const own = lower.replace(/^plugin_(?=[^_]+_(mcp|server)$)|^(plugin_[^_]+|claude_ai|mcp)_/, '');
  return own.replace(/(_mcp)?(_server)?$/, '').replaceAll('_', '-');
}
