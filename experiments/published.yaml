# yaml-language-server: $schema=./schema.json
# "The Context Tax, measured", part 2 (Decoding AI, 2026-09-30). Its no-server row is the only input here.
version: 1
description: Does toolsim predict a real measurement?
client: claude-code-2.1.285
model: claude-opus-5-5
tokenizer: o200k
cache: "off"
baselineEager: 17546
baselineLazy: 8756
servers: [filesystem, memory, everything, sequential-thinking, playwright]
policies: [eager, lazy]
trials: 1
script:
  turns:
    - promptTokens: 0 # the baseline already holds the prompt
      calls:
        - { tool: memory/create_entities, argumentTokens: 5, resultTokens: 1 }
      replyTokens: 1
charts:
  - type: bars
    subtitle: A task on five servers, predicted from the published size of a request with no servers.
    notes: 'Published in "The Context Tax, measured", part 2 (Decoding AI, 2026-09-30).'
    metrics: [firstRequest, inputTokens]
    published:
      eager: { firstRequest: 27184, inputTokens: 54422 }
      lazy: { firstRequest: 9722, inputTokens: 29543 }
