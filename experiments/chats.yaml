# yaml-language-server: $schema=./schema.json
# A busy service reads its tools from the cache at a tenth of the price or less, so searching pays only for many tools.
version: 1
description: When does searching pay for a busy chat service?
client: api
model: claude-sonnet-5-6
servers: [atlassian-community, chrome-devtools, firecrawl, github, grafana, mongodb, playwright, supabase]
catalogSize: [10, 20, 50, 100, 200, 500, 1000]
toolsNeeded: [0, 1, 2, 3, 4, 6, 8]
policies: [eager, lazy]
trials: 1000
charts:
  - type: map
    x: catalogSize
    y: toolsNeeded
