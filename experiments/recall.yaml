# yaml-language-server: $schema=./schema.json
# More matches find more tools, and load more that are not wanted. A search that misses is paid for, and tried again.
version: 1
description: Do more matches per search pay for themselves?
client: api
model: claude-sonnet-5-6
servers: [atlassian-community, chrome-devtools, firecrawl, github, grafana, mongodb, playwright, supabase]
search: [regex, bm25]
limit: 1..10
policies: [lazy]
trials: 2000
charts:
  - { type: curves, x: limit, across: recall, lines: search, metrics: [usd] }
