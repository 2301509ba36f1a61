# yaml-language-server: $schema=./schema.json
# Each tool that a session uses costs a search, and then stays in context.
version: 1
description: Does deferring still save when sessions use many tools?
servers: [github, slack, sentry, grafana]
toolsNeeded: [0, 1, 3, 5, 10, 20, 30, 45, 60]
