/**
 * A transcript of our own, as Claude Code writes one.
 * @param requests Each `{ usage: [uncached, written, read, output], calls, loads, seconds, extra }`. `extra` joins its usage.
 */
export function transcript(id, requests, { listed = [], model = 'claude-opus-5', cwd = '/a', padding = '' } = {}) {
  const base = { sessionId: id, version: '2.1.358', cwd };
  const user = (index, content) => ({
    ...base,
    type: 'user',
    timestamp: new Date(1e12 + 1000 * (requests[index]?.seconds ?? 10 * index)).toISOString(),
    message: { content },
  });
  const lines = [
    user(0, 'PRIVATE prompt'),
    { ...base, type: 'attachment', attachment: { type: 'deferred_tools_delta', addedNames: listed } },
  ];
  for (const [index, { usage, calls = [], loads = [], extra }] of requests.entries()) {
    const [input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens] = usage;
    const counts = { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, ...extra };
    const said = (content, output) => ({
      ...base,
      type: 'assistant',
      requestId: `${id}-${index}`,
      message: { id: `${id}-${index}`, model, content, usage: { ...counts, output_tokens: output } },
    });
    const uses = calls.map((name) => ({ type: 'tool_use', id: `${id}-${index}`, name, input: { q: 'PRIVATE' } }));
    const content = [{ type: 'text', text: `PRIVATE ${padding}` }];
    for (const tool_name of loads) content.push({ type: 'tool_reference', tool_name });
    lines.push(said([{ type: 'text', text: 'PRIVATE answer' }], 1), said(uses, output_tokens));
    lines.push(user(index + 1, [{ type: 'tool_result', tool_use_id: `${id}-${index}`, content }]));
  }
  return `${lines.map((line) => JSON.stringify(line)).join('\n')}\n`;
}
