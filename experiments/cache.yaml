# yaml-language-server: $schema=./schema.json
# The tokens saved are the same in every case. The cache decides what they were worth.
version: 1
description: Does caching take away the saving?
servers: [github, slack, sentry, grafana]
policies: [eager, lazy]
cases:
  no cache: { cache: "off" }
  a 5-minute cache: { cache: 5m }
  a 1-hour cache: { cache: 1h }
  a cache that is always warm: { cache: 1h, warmShare: 1 }
charts:
  - { type: bars, metrics: [tokensSaved, usdSaved] }
