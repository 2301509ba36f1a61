import * as z from 'zod/mini';
import { unknownName } from '../base/error.js';
import { checkLimit, checkNesting, LIMITS } from '../base/limits.js';
import { amount, checkVersion, typedObject, validate, wholeNumber } from '../base/validate.js';
import { asObject, findNamed } from '../base/values.js';
import { toolKey } from '../catalog/catalog.js';
import { resolveReference } from '../catalog/references.js';
import type { SizedTool } from '../clients/sized-tool.js';
import { BUILTIN, type Toolset } from '../clients/toolset.js';
import { createLabelResolver } from '../search/labelled-queries.js';
import { tokensIn } from '../tokens/size.js';
import { CORE_CALL, keptResultTokens, REPLY, type Step, type Timeline } from './timeline.js';

export interface ScriptCall {
  /** `SERVER/TOOL` or `builtin/NAME`. A call that only runs a subagent can leave it out. */
  readonly tool?: string;
  readonly argumentTokens?: number;
  readonly resultTokens?: number;
  readonly resultChars?: number;
  /** How long the call takes. */
  readonly seconds?: number;
  readonly subagent?: Script;
  /** Searches to make first, with their matches, in place of simulated ones. They apply where the tool is deferred. */
  readonly searches?: readonly { readonly matches: readonly string[] }[];
}

export interface ScriptTurn {
  readonly gapSeconds?: number;
  /** A server that reconnects before this turn. */
  readonly reconnect?: string;
  readonly promptTokens: number;
  readonly calls?: readonly ScriptCall[];
  readonly replyTokens: number;
}

/** One session's prompts, calls, sizes and pauses. It knows no policy. */
export interface Script {
  readonly turns: readonly ScriptTurn[];
}

const callSchema: z.ZodMiniType<ScriptCall> = z.lazy(() =>
  typedObject({
    tool: z.optional(z.string()),
    argumentTokens: z.optional(wholeNumber),
    resultTokens: z.optional(wholeNumber),
    resultChars: z.optional(wholeNumber),
    seconds: z.optional(amount),
    subagent: z.optional(scriptSchema),
    searches: z.optional(z.array(z.object({ matches: z.array(z.string()) }))),
  }).check(z.refine((call) => Boolean(call.tool ?? call.subagent), 'a call needs a tool or a subagent')),
);

const scriptSchema: z.ZodMiniType<Script> = z.lazy(() =>
  typedObject({
    version: z.optional(z.unknown()),
    turns: z
      .array(
        typedObject({
          gapSeconds: z.optional(amount),
          reconnect: z.optional(z.string()),
          promptTokens: wholeNumber,
          calls: z.optional(z.array(callSchema)),
          replyTokens: wholeNumber,
        }),
      )
      .check(z.minLength(1)),
  }),
);

export function parseScript(document: unknown, place = 'script'): Script {
  checkNesting(document, place);
  checkVersion(asObject(document), 'script', place);
  const script = validate(scriptSchema, document, place);
  checkLimit(place, script.turns.length, LIMITS.turns, 'turns', 'Split the session.');
  return script;
}

/** Resolves a script's names against a toolset, and applies the client's rule for oversized results. */
export function compileScript(script: Script, toolset: Toolset): Timeline {
  const resolve = createLabelResolver(toolset.tools);
  const coreTools = toolset.baseline.builtinTools.filter(({ role }) => role === 'core');
  const coreKey = ({ name }: { name: string }): string => toolKey({ server: BUILTIN, name });

  const findTool = (name: string | undefined, place: string): { sized?: SizedTool; nameTokens: number } => {
    if (name === undefined) return { nameTokens: 0 };
    const [sized, ambiguous] = resolve(name.trim());
    if (sized && !ambiguous) return { sized, nameTokens: sized.nameTokens };
    const core = findNamed(coreTools, name, coreKey);
    if (core) return { nameTokens: tokensIn(core.nameTokens, toolset.encoding) };
    // A client with no recorded built-ins has the user's own, which are always in context.
    if (coreTools.length === 0 && name.startsWith(`${BUILTIN}/`)) return { nameTokens: 0 };
    throw unknownName(place, 'tool', name, [...toolset.tools.map(toolKey).reverse(), ...coreTools.map(coreKey)]);
  };

  const stepsOf = ({ turns }: Script, place: string): Step[] =>
    turns.flatMap(({ gapSeconds = 0, reconnect, promptTokens, calls = [], replyTokens }, turn) => {
      const where = `${place}, turn ${turn + 1}`;
      const pauseBefore = (index: number): number => (index === 0 ? gapSeconds : (calls[index - 1]?.seconds ?? 0));
      return [...calls, undefined].map((call, index): Step => {
        const { sized, nameTokens } = findTool(call?.tool, `${where}, call ${index + 1}`);
        const resultTokens = call?.resultTokens ?? 0;
        const events = {
          reconnect:
            index === 0 && reconnect !== undefined ? resolveReference(toolset.catalog, reconnect, where) : undefined,
          searches: call?.searches?.map(({ matches }) =>
            matches.flatMap((name) => findTool(name.replace(`${BUILTIN}:`, `${BUILTIN}/`), where).sized?.id ?? []),
          ),
          subagent: call?.subagent && stepsOf(call.subagent, `${where}, subagent`),
        };
        return {
          turn,
          pauseSeconds: pauseBefore(index),
          promptTokens: index === 0 ? promptTokens : 0,
          tool: call ? (sized?.id ?? CORE_CALL) : REPLY,
          outputTokens: call ? nameTokens + (call.argumentTokens ?? 0) : replyTokens,
          resultTokens: sized ? keptResultTokens(toolset, sized, resultTokens, call?.resultChars) : resultTokens,
          events,
        };
      });
    });

  return { steps: stepsOf(script, 'script'), isObserved: false };
}
