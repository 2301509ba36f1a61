# yaml-language-server: $schema=./schema.json
# "The Context Tax, measured", part 2 (Decoding AI, 2026-09-30). Its no-server row is the only input here.
# It measured first requests of 27,184 (eager) and 9,722 (lazy), a task of 54,422 and 29,543, and 140 for the load.
version: 1
title: A published measurement, predicted from its no-server row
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
  - { type: bars, metrics: [firstRequest, inputTokens] }
