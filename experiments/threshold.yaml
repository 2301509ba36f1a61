# yaml-language-server: $schema=./schema.json
# auto:N is all or nothing: lazy up to one value of N, and past it eager plus a list of names.
version: 1
description: Which N should auto:N have?
servers: [github, slack, sentry, grafana]
threshold: 0..20:0.5
policies: [eager, auto, lazy]
