# yaml-language-server: $schema=./schema.json
# Servers join one at a time. Each auto follows eager until the tools pass its threshold, and then jumps to lazy.
version: 1
description: When does auto start to save, as servers are added?
servers:
  [memory, slack, filesystem, playwright, sentry, github, supabase, grafana, atlassian-community, mongodb, notion]
serverCount: 1..11
window: [200k, 1M]
policies: [eager, "auto:5", "auto:10", lazy]
charts:
  - { type: curves }
