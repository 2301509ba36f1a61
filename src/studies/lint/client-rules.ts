import { at } from '../../base/collections.js';
import { quote } from '../../base/error.js';
import { formatCount, listSome, plural } from '../../base/format.js';
import { type CappedSize, hasText, type Tool } from '../../catalog/catalog.js';
import { faultsOf } from '../../catalog/schema.js';
import { ALWAYS_LOAD_KEY, MAX_RESULT_KEY } from '../../catalog/tool-shapes.js';
import { wordsIn } from '../../catalog/words.js';
import { renderingOf } from '../../clients/clients.js';
import { BARE } from '../../clients/rendering.js';
import { sizeAtCap } from '../../clients/sizing.js';
import { coreToolCount } from '../../clients/toolset.js';
import { tokensIn } from '../../tokens/size.js';
import { excerpt, type Finding, type Rule, type Subject, textTools, tokensOf } from './rule.js';

/** What a cap loses of a text, or of a profile's figures for one. */
function lossAtCap(
  subject: Subject,
  content: string | CappedSize,
  cap: number,
): Pick<Finding, 'tokens' | 'message'> | undefined {
  const chars = typeof content === 'string' ? content.length : content.textChars;
  if (chars <= cap) return undefined;
  const { client, encoding } = subject.scenario.toolset;
  const cut = `${formatCount(chars)} characters, and ${client.id} cuts at ${formatCount(cap)}`;
  if (typeof content !== 'string') {
    const kept = sizeAtCap(content, content.whole, cap);
    return { tokens: Math.max(1, tokensIn(content.whole, encoding) - tokensIn(kept, encoding)), message: `${cut}.` };
  }
  const lost = content.slice(cap);
  return {
    tokens: tokensOf(subject, lost),
    message: `${cut}. That loses ${plural(wordsIn(lost).length, 'word')}, from ${excerpt(lost)}.`,
  };
}

const CUT_FIX = 'Put what matters first, "use when" and "do not use for" included';

export const cutText: Rule = (subject) => {
  const { client } = subject.scenario.toolset;
  const { caps } = client;
  if (!caps) return [];
  const { instructions } = subject.server;
  const lostInstructions = instructions === undefined ? undefined : lossAtCap(subject, instructions, caps.instructions);
  const descriptions = subject.tools.flatMap(({ name, source }) => {
    const loss = lossAtCap(
      subject,
      hasText(source) ? source.description : (source.sizes[client.naming] ?? ''),
      caps.description,
    );
    return loss
      ? {
          rule: 'description-cut',
          tool: name,
          ...loss,
          fix: `${CUT_FIX}, and move details of arguments into the schema, which is never cut.`,
        }
      : [];
  });
  return [
    ...(lostInstructions
      ? [{ rule: 'instructions-cut', tool: null, ...lostInstructions, fix: `${CUT_FIX}, and shorten the rest.` }]
      : []),
    ...descriptions,
  ];
};

const DEFINITION_FIX =
  'Give it a schema with "type": "object" and no union at its root, and a short name of its own. Keep all names to letters, digits, "_" and "-".';

export const droppedTools: Rule = (subject) => {
  const { client, encoding } = subject.scenario.toolset;
  const tools = new Map(subject.server.tools.map((tool) => [tool.name, tool]));
  return subject.dropped.map(({ name, reason }) => {
    const tool = tools.get(name) as Tool;
    return {
      rule: 'tool-dropped',
      tool: name,
      tokens: hasText(tool)
        ? tokensOf(subject, BARE.define(tool, name))
        : tokensIn(tool.sizes[BARE.name]?.whole, encoding),
      message: `${client.id} never offers it to the model: ${reason}.`,
      fix: DEFINITION_FIX,
    };
  });
};

/** Users report HTTP 400 for a name past the first length on some endpoints, and past the second on all. */
const NAME_CHARS = { safe: 64, most: 128 };

/** Tools that the client sends, and that the API or another client refuses. */
export const refusedTools: Rule = ({ tools, scenario: { toolset } }) =>
  tools.flatMap((tool) => {
    const { mostTools = Number.POSITIVE_INFINITY } = toolset.client;
    const { sentName, source } = tool;
    const hasNoSchema = hasText(source) && source.hasNoSchema;
    const limit = sentName.length > NAME_CHARS.most ? NAME_CHARS.most : NAME_CHARS.safe;
    const findings = [
      tool.id + coreToolCount(toolset) === mostTools && {
        rule: 'too-many-tools',
        message: `It is the first past ${mostTools} tools, with which the API refuses the whole request.`,
        fix: 'Switch off some servers or tools.',
      },
      sentName.length > limit && {
        rule: 'name-too-long',
        message: `It is sent under a name of ${sentName.length} characters. Past ${limit}, ${limit === NAME_CHARS.most ? 'the API refuses' : 'some endpoints refuse'} the whole request.`,
        fix: `Shorten the tool's or the server's name, so that the name as sent has at most ${NAME_CHARS.safe} characters.`,
      },
      hasText(source) &&
        source.isDeferredAndCached && {
          rule: 'deferred-cache-control',
          message: 'It has both defer_loading and cache_control. The API answers such a request with HTTP 400.',
          fix: 'Move cache_control to a tool that is not deferred.',
        },
      (hasNoSchema || faultsOf(source).includes('typeless-schema')) && {
        rule: 'typeless-schema',
        message: `${hasNoSchema ? 'It has no schema' : 'Its schema lacks "type": "object"'}. The API refuses such a tool, and Claude Code does not load it.`,
        fix: 'Give it at least the schema {"type": "object"}.',
      },
    ];
    return findings.flatMap((finding) => (finding ? { ...finding, tool: tool.name, tokens: tool.tokens } : []));
  });

export const rewrittenTools: Rule = ({ scenario, tools }) => {
  const { client } = scenario.toolset;
  const renamed = tools.filter(
    ({ name, sentName }) => !sentName.replaceAll('-', '_').endsWith(name.replaceAll('-', '_')),
  );
  const flattened = renderingOf(client).rewrites
    ? tools.filter(({ source }) => faultsOf(source).includes('root-union'))
    : [];
  const names = {
    rule: 'name-rewritten',
    tool: renamed.length === 1 ? at(renamed, 0).name : null,
    tokens: renamed.reduce((total, tool) => total + tool.nameTokens, 0),
    message: `${client.id} sends ${listSome(renamed.map(({ name, sentName }) => `${name} as ${sentName}`))}.`,
    fix: 'Give tools short names, of letters, digits, "_" and "-" only.',
  };
  return [
    ...(renamed.length > 0 ? [names] : []),
    ...flattened.map(({ name, tokens }) => ({
      rule: 'schema-rewritten',
      tool: name,
      tokens,
      message: `${client.id} flattens the union at its schema's root, and older versions drop the tool.`,
      fix: 'Use one object schema, and say in the description which arguments go together.',
    })),
  ];
};

export const invalidAnnotations: Rule = (subject) => {
  const limits = subject.scenario.toolset.client.results;
  if (!limits || subject.scenario.toolset.client.ignoresToolPins) return [];
  return textTools(subject).flatMap(({ tool, sized }) => {
    const [size, pin] = [tool.meta[MAX_RESULT_KEY], tool.meta[ALWAYS_LOAD_KEY]];
    const isSizeValid =
      size === undefined ||
      (Number.isInteger(size) && (size as number) > 0 && (size as number) <= limits.mostLiftedChars);
    const finding = (key: string, value: unknown, tokens: number, wanted: string): Omit<Finding, 'server'> => ({
      rule: 'invalid-annotation',
      tool: tool.name,
      tokens,
      message: `_meta["${key}"] is ${quote(value)}, which the client does not honour as written.`,
      fix: `Make it ${wanted}.`,
    });
    return [
      ...(isSizeValid
        ? []
        : [
            finding(
              MAX_RESULT_KEY,
              size,
              limits.maxTokens,
              `a whole number from 1 to ${formatCount(limits.mostLiftedChars)}`,
            ),
          ]),
      ...(pin === undefined || typeof pin === 'boolean'
        ? []
        : [finding(ALWAYS_LOAD_KEY, pin, sized.tokens, 'true or false')]),
    ];
  });
};
