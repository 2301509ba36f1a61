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
