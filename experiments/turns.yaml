# yaml-language-server: $schema=./schema.json
# Definitions are paid for on every request, but in a long session the conversation outgrows them.
version: 1
description: Does deferring still save in long sessions?
servers: [github, slack, sentry, grafana]
turns: [1, 2, 3, 5, 8, 12, 20, 30]
charts:
  - { type: curves, metrics: [usdSaved, dollarsSaved] }
