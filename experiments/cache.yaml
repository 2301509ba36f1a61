# yaml-language-server: $schema=./schema.json
# The tokens saved are the same in every case. The cache decides what they were worth.
version: 1
description: Tokens saved against dollars saved, under four kinds of cache
servers: [github, slack, sentry, grafana]
policies: [eager, lazy]
cases:
  No cache: { cache: "off" }
  5 minutes: { cache: 5m }
  1 hour: { cache: 1h }
  1 hour, always warm: { cache: 1h, warmShare: 1 }
charts:
  - { type: bars, metrics: [tokensSaved, usdSaved] }
