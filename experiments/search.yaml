# yaml-language-server: $schema=./schema.json
# More matches mean fewer retries, and more unwanted definitions in context. select names its tools, so has no limit.
version: 1
description: Does it matter which search is used?
servers: [github, slack, sentry, grafana]
search: [regex, bm25, select]
limit: [3, 4, 5]
policies: [lazy]
charts:
  - { type: curves, x: limit, lines: search, metrics: [usdSaved, tokensSaved] }
