# yaml-language-server: $schema=./schema.json
# With few tools to defer and many to find, the searches cost more than they save. The api client has no built-ins
# to defer, so the servers' tools alone decide it.
version: 1
description: How many tools does a coding agent need before searching pays?
client: api
preset: coding
servers:
  [
    atlassian-community,
    aws-documentation,
    brave-search,
    chrome-devtools,
    circleci,
    context7,
    everything,
    figma-community,
    filesystem,
    firecrawl,
    github,
    grafana,
    memory,
    mongodb,
    notion,
    playwright,
    postgres,
    sentry,
    sequential-thinking,
    slack,
    supabase,
    terraform,
  ]
catalogSize: [20, 30, 50, 75, 100, 200, 500, 1000]
toolsNeeded: [0, 1, 2, 3, 5, 8, 12, 16, 20]
policies: [eager, lazy]
trials: 400
charts:
  - { type: map, x: catalogSize, y: toolsNeeded }
