import { basename, dirname } from 'pathe';
import { isObject } from '../../base/values.js';
import { SetupFiles } from '../../catalog/host.js';
import type { Product } from '../product.js';
import type { Client, ClientRecord } from '../records.js';
import { CLAUDE_CODE_EDITOR } from './editor.js';
import builtinWords from './records/builtin-words.json' with { type: 'json' };
import claudeCode285 from './records/claude-code-2.1.285.json' with { type: 'json' };
import claudeCode358 from './records/claude-code-2.1.358.json' with { type: 'json' };
import { MCP } from './rendering.js';
import { ClaudeSettings } from './setup/settings.js';
import { readClaudeCode, transcriptsFolder } from './setup/setup.js';
import { TranscriptReader } from './transcript.js';

/** Many models get the same built-ins, so a bundled baseline names a set of them. The tests check the result. */
function withBuiltins({ builtinSets, baselines, ...record }: typeof claudeCode358 | typeof claudeCode285): unknown {
  const sets: Readonly<Record<string, unknown>> = builtinSets;
  return {
    ...record,
    baselines: baselines.map((baseline) => ({ ...baseline, builtinTools: sets[baseline.builtinTools] })),
  };
}

export const CLAUDE_CODE: Product = {
  id: 'claude-code',
  title: 'Claude Code',
  records: [withBuiltins(claudeCode358), withBuiltins(claudeCode285)] as ClientRecord[],
  rules: {
    providers: ['anthropic'],
    defaultPolicy: 'lazy',
    policySettings: {
      eager: 'ENABLE_TOOL_SEARCH=false',
      lazy: 'ENABLE_TOOL_SEARCH=true',
      auto: 'ENABLE_TOOL_SEARCH={policy}',
    },
    essentialTools: ['Agent', 'Bash', 'Edit', 'Read', 'Skill', 'Write'],
    subagentCache: '5m',
    subscriptionCache: '1h',
    firstLoadRewritesIn: ['2.1.112', '2.1.205'],
    builtinWords,
    builtinPurposes: {
      Workflow: 'scripted runs of many subagents',
      ScheduleWakeup: '/loop with no interval',
      ReportFindings: 'review findings as a list that an app can show',
      ListAgents: 'looking up the agents that Claude can message',
    },
    pinCost: 'Start-up then waits for that server to connect.',
  },
  renderings: [MCP],
  editor: CLAUDE_CODE_EDITOR,
  setup: {
    owns: ({ file, document }) => ['.mcp.json', '.claude.json'].includes(basename(file)) || isObject(document.projects),
    isConfigured: () => true,
    read: (files, client, named) => readClaudeCode(files, client as Client, named),
  },
  logs: {
    createReader: (counts, product) => new TranscriptReader(counts, product),
    folders(host) {
      const project = transcriptsFolder(new ClaudeSettings(new SetupFiles(host)));
      return { project, user: dirname(project) };
    },
  },
};
