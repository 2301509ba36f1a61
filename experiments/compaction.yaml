# yaml-language-server: $schema=./schema.json
# On a 200k window, definitions up front leave less room, so compaction comes sooner. Each one drops what was loaded.
version: 1
description: Does deferring put off compaction?
servers: [github, slack, sentry, grafana]
window: 200k
turns: 20
toolsNeeded: 8
repeatCalls: 3
policies: [eager, lazy]
charts:
  - { type: growth }
