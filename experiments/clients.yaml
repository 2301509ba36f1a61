# yaml-language-server: $schema=./schema.json
# Prices and built-ins differ between clients, so each is measured against its own eager.
version: 1
description: The same servers under Claude Code, the API and Codex
servers: [github, slack, sentry, grafana]
policies: [eager, lazy]
cases:
  Claude Code: { client: claude-code }
  Claude API: { client: api }
  Codex search: { client: codex, model: gpt-5.5 }
  Codex code mode: { client: codex, model: gpt-6.3-astra }
charts:
  - type: bars
    metrics: [tokensSaved, usdSaved]
    notes: OpenAI's billed tokens are estimated, and how a model finds a tool in code mode is assumed.
