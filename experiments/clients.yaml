# yaml-language-server: $schema=./schema.json
version: 1
description: What do the same servers cost in each client?
servers: [github, slack, sentry, grafana]
model: claude-sonnet-5-5
policies: [default]
cases:
  Claude Code: { client: claude-code }
  Copilot CLI: { client: copilot }
  Qwen Code: { client: qwen }
  OpenCode: { client: opencode }
  your own app: { client: api, preset: coding }
charts:
  - type: bars
    metrics: [firstRequest, usd]
    notes: Each client loads tools as it does with nothing set. All do the same work.
